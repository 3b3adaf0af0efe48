const customer = ["ticket:create"];

const agent = [
  ...customer,
  "ticket:read-any",
  "ticket:assign",
  "ticket:tag",
  "ticket:close",
  "ticket:reopen",
  "comment:internal",
  "bulk:use",
  "macro:use",
  "report:read",
];

const admin = [...agent, "ticket:purge", "user:manage", "retention:run", "audit:read"];

export const PERMISSIONS = { customer, agent, admin };
export const ROLES = Object.keys(PERMISSIONS);
