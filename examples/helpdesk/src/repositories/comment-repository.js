export function insertComment(db, fields) {
  return db.comments.insert({ ...fields, createdAt: db.now() });
}

export function commentsOn(db, ticketId) {
  return db.comments.where((comment) => comment.ticketId === ticketId);
}

export function deleteCommentsOn(db, ticketId) {
  for (const { id } of commentsOn(db, ticketId)) db.comments.delete(id);
}
