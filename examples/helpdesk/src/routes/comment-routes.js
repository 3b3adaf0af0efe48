import * as comments from "../controllers/comment-controller.js";
import { authenticate } from "../middleware/authenticate.js";
import { jsonBody } from "../middleware/json-body.js";

export const commentRoutes = [
  ["GET", "/tickets/:id/comments", authenticate, comments.index],
  ["POST", "/tickets/:id/comments", authenticate, jsonBody, comments.create],
];
