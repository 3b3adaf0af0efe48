export function insertTicket(db, fields) {
  return db.tickets.insert({
    ...fields,
    status: "open",
    assigneeId: null,
    tags: [],
    createdAt: db.now(),
    closedAt: null,
  });
}

export function findTicket(db, id) {
  return db.tickets.find(id);
}

export function allTickets(db) {
  return db.tickets.all();
}

export function setAssignee(db, id, assigneeId) {
  db.tickets.update(id, { assigneeId });
}

export function addTag(db, id, tag) {
  db.tickets.update(id, { tags: [...new Set([...findTicket(db, id).tags, tag])] });
}

export function setStatus(db, id, status) {
  if (findTicket(db, id).status === status) return;
  db.tickets.update(id, { status, closedAt: status === "closed" ? db.now() : null });
}

export function deleteTicket(db, id) {
  db.tickets.delete(id);
}
