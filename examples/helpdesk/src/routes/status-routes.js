import { health, me } from "../controllers/status-controller.js";
import { authenticate } from "../middleware/authenticate.js";

export const statusRoutes = [
  ["GET", "/health", health],
  ["GET", "/me", authenticate, me],
];
