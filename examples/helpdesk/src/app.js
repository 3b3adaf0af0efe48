import { createServer } from "node:http";
import { sendError, sendJson } from "./http/respond.js";
import { createDatabase } from "./repositories/database.js";
import { router } from "./routes/index.js";
import { registerUser } from "./services/user-service.js";

export function createApp({ now = Date.now } = {}) {
  const db = createDatabase(now);
  const { token } = registerUser(db, { name: "Administrator", role: "admin" });

  const server = createServer(async (request, response) => {
    try {
      const { status, body } = await router.handle({ db, request });
      sendJson(response, status, body);
    } catch (error) {
      sendError(response, error);
    }
  });

  return { server, adminToken: token };
}
