import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk } from "./desk.js";

test("only the health check works without a token", async (t) => {
  const stranger = (await openDesk(t)).as("unknown");
  assert.equal((await stranger("GET", "/health")).status, 200);
  assert.equal((await stranger("GET", "/tickets")).status, 401);
});

test("a customer sees only their own tickets", async (t) => {
  const { addUser, customer, ticket } = await openDesk(t);
  const other = await addUser("Olive", "customer");
  assert.deepEqual((await customer("GET", "/tickets")).body, [ticket]);
  assert.deepEqual((await other("GET", "/tickets")).body, []);
  assert.equal((await other("GET", `/tickets/${ticket.id}`)).status, 404);
});

test("internal comments are for staff", async (t) => {
  const { agent, customer, ticket } = await openDesk(t);
  const path = `/tickets/${ticket.id}/comments`;
  assert.equal((await agent("POST", path, { body: "Ask accounts.", internal: true })).status, 201);
  assert.equal((await customer("POST", path, { body: "Hello?", internal: true })).status, 403);
  assert.deepEqual((await customer("GET", path)).body, []);
});

test("an agent assigns a ticket, and a customer cannot", async (t) => {
  const { agent, customer, ticket } = await openDesk(t);
  const step = { action: "assign", userId: (await agent("GET", "/me")).body.id };
  assert.equal((await customer("POST", `/tickets/${ticket.id}/actions`, step)).status, 403);
  assert.equal((await agent("POST", `/tickets/${ticket.id}/actions`, step)).status, 200);
  const { staff, unassigned } = (await agent("GET", "/reports/workload")).body;
  assert.deepEqual([staff.map(({ open }) => open), unassigned], [[0, 1], 0]);
});

test("a bulk update with an unknown ticket changes nothing", async (t) => {
  const { agent, ticket } = await openDesk(t);
  assert.equal((await agent("POST", "/bulk", { ticketIds: [ticket.id, 99], step: { action: "close" } })).status, 404);
  assert.equal((await agent("GET", `/tickets/${ticket.id}`)).body.status, "open");
});

test("a macro applies its steps, for its owner only", async (t) => {
  const { addUser, agent, ticket } = await openDesk(t);
  const steps = [{ action: "tag", tag: "billing" }, { action: "close" }];
  const { body: macro } = await agent("POST", "/macros", { name: "Billing, done", steps });
  const colleague = await addUser("Ben", "agent");
  assert.equal((await colleague("POST", `/macros/${macro.id}/run`, { ticketId: ticket.id })).status, 404);
  assert.deepEqual((await agent("POST", `/macros/${macro.id}/run`, { ticketId: ticket.id })).body, { applied: 2 });
  const { tags, status } = (await agent("GET", `/tickets/${ticket.id}`)).body;
  assert.deepEqual({ tags, status }, { tags: ["billing"], status: "closed" });
});

test("an admin deletes a ticket, and the audit log says so", async (t) => {
  const { admin, agent, ticket } = await openDesk(t);
  assert.equal((await agent("DELETE", `/tickets/${ticket.id}`)).status, 403);
  assert.equal((await admin("DELETE", `/tickets/${ticket.id}`)).status, 200);
  assert.equal((await admin("GET", `/tickets/${ticket.id}`)).status, 404);
  const [event] = (await admin("GET", "/admin/audit")).body;
  assert.deepEqual([event.type, event.ticketId], ["ticket-purged", ticket.id]);
});

test("retention purges tickets that have been closed long enough", async (t) => {
  let time = Date.UTC(2025, 0, 1);
  const { admin, ticket } = await openDesk(t, { now: () => time });
  await admin("POST", `/tickets/${ticket.id}/actions`, { action: "close" });
  time = Date.UTC(2025, 0, 31);
  assert.deepEqual((await admin("POST", "/admin/retention", { days: 31 })).body, { purged: 0 });
  assert.deepEqual((await admin("POST", "/admin/retention", { days: 30 })).body, { purged: 1 });
});
