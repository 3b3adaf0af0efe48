import * as tickets from "../controllers/ticket-controller.js";
import { authenticate } from "../middleware/authenticate.js";
import { jsonBody } from "../middleware/json-body.js";
import { requirePermission } from "../middleware/require-permission.js";

export const ticketRoutes = [
  ["GET", "/tickets", authenticate, tickets.index],
  ["POST", "/tickets", authenticate, requirePermission("ticket:create"), jsonBody, tickets.create],
  ["GET", "/tickets/:id", authenticate, tickets.show],
  ["DELETE", "/tickets/:id", authenticate, requirePermission("ticket:purge"), tickets.destroy],
  ["POST", "/tickets/:id/actions", authenticate, jsonBody, tickets.act],
];
