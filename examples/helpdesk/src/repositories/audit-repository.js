export function recordEvent(db, event) {
  db.events.insert({ ...event, at: db.now() });
}

export function allEvents(db) {
  return db.events.all();
}
