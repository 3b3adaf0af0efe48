import * as reports from "../controllers/report-controller.js";
import { authenticate } from "../middleware/authenticate.js";
import { requirePermission } from "../middleware/require-permission.js";

export const reportRoutes = [
  ["GET", "/reports/workload", authenticate, requirePermission("report:read"), reports.workload],
];
