export function insertMacro(db, fields) {
  return db.macros.insert(fields);
}

export function findMacro(db, id) {
  return db.macros.find(id);
}

export function macrosOf(db, ownerId) {
  return db.macros.where((macro) => macro.ownerId === ownerId);
}
