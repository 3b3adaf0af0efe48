import { digestOf, newToken } from "../access/tokens.js";
import { insertUser } from "../repositories/user-repository.js";

/** The result is the only place where the token appears. */
export function registerUser(db, { name, role }) {
  const token = newToken();
  return { ...insertUser(db, { name, role }, digestOf(token)), token };
}
