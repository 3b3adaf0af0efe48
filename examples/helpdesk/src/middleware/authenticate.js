import { digestOf } from "../access/tokens.js";
import { unauthorized } from "../http/errors.js";
import { findUserByDigest } from "../repositories/user-repository.js";

export function authenticate(context) {
  const token = /^Bearer +(\S+)$/i.exec(context.request.headers.authorization ?? "")?.[1];
  const user = token && findUserByDigest(context.db, digestOf(token));
  if (!user) throw unauthorized();
  context.user = user;
}
