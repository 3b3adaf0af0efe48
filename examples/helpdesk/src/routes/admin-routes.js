import * as admin from "../controllers/admin-controller.js";
import { authenticate } from "../middleware/authenticate.js";
import { jsonBody } from "../middleware/json-body.js";
import { requirePermission } from "../middleware/require-permission.js";

export const adminRoutes = [
  ["GET", "/admin/users", authenticate, requirePermission("user:manage"), admin.users],
  ["POST", "/admin/users", authenticate, requirePermission("user:manage"), jsonBody, admin.createUser],
  ["POST", "/admin/retention", authenticate, requirePermission("retention:run"), jsonBody, admin.retention],
  ["GET", "/admin/audit", authenticate, requirePermission("audit:read"), admin.audit],
];
