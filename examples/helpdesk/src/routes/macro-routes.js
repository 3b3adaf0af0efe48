import * as macros from "../controllers/macro-controller.js";
import { authenticate } from "../middleware/authenticate.js";
import { jsonBody } from "../middleware/json-body.js";
import { requirePermission } from "../middleware/require-permission.js";

const guards = [authenticate, requirePermission("macro:use")];

export const macroRoutes = [
  ["GET", "/macros", ...guards, macros.index],
  ["POST", "/macros", ...guards, jsonBody, macros.create],
  ["POST", "/macros/:id/run", ...guards, jsonBody, macros.run],
];
