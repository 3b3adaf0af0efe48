import { createApp } from "./app.js";

const { server, adminToken } = createApp();

server.listen(Number(process.env.PORT || 3000), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
  console.log(`Admin token: ${adminToken}`);
});
