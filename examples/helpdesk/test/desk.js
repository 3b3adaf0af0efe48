import { once } from "node:events";
import { createApp } from "../src/app.js";

/** Starts the app until the test ends, with one user of each role and one ticket, opened by the customer. */
export async function openDesk(t, options) {
  const { server, adminToken } = createApp(options);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });

  const as = (token) => async (method, path, body) => {
    const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };

  const admin = as(adminToken);
  const addUser = async (name, role) => as((await admin("POST", "/admin/users", { name, role })).body.token);
  const agent = await addUser("Asha", "agent");
  const customer = await addUser("Colin", "customer");
  const { body: ticket } = await customer("POST", "/tickets", { subject: "No invoice", body: "It never came." });
  return { as, addUser, admin, agent, customer, ticket };
}
