import * as bulk from "../controllers/bulk-controller.js";
import { authenticate } from "../middleware/authenticate.js";
import { jsonBody } from "../middleware/json-body.js";
import { requirePermission } from "../middleware/require-permission.js";

export const bulkRoutes = [["POST", "/bulk", authenticate, requirePermission("bulk:use"), jsonBody, bulk.update]];
