import { createRouter } from "../http/router.js";
import { adminRoutes } from "./admin-routes.js";
import { bulkRoutes } from "./bulk-routes.js";
import { commentRoutes } from "./comment-routes.js";
import { macroRoutes } from "./macro-routes.js";
import { reportRoutes } from "./report-routes.js";
import { statusRoutes } from "./status-routes.js";
import { ticketRoutes } from "./ticket-routes.js";

export const router = createRouter([
  ...statusRoutes,
  ...ticketRoutes,
  ...commentRoutes,
  ...bulkRoutes,
  ...macroRoutes,
  ...reportRoutes,
  ...adminRoutes,
]);
