export function insertUser(db, fields, tokenDigest) {
  const user = db.users.insert(fields);
  db.userIdsByDigest.set(tokenDigest, user.id);
  return user;
}

export function findUser(db, id) {
  return db.users.find(id);
}

export function findUserByDigest(db, tokenDigest) {
  const id = db.userIdsByDigest.get(tokenDigest);
  return id === undefined ? undefined : findUser(db, id);
}

export function allUsers(db) {
  return db.users.all();
}
