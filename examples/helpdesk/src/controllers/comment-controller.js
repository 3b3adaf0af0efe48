import { created, ok } from "../http/respond.js";
import { oneOf, text } from "../http/validate.js";
import { addComment, listComments } from "../services/comment-service.js";

export function index({ db, user, id }) {
  return ok(listComments(db, user, id));
}

export function create({ db, user, id, body }) {
  const internal = oneOf(body.internal ?? false, "internal", [true, false]);
  return created(addComment(db, user, id, { body: text(body.body, "body", 10_000), internal }));
}
