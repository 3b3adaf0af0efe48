import type { Role } from "../../jobs/role.js";
import { context } from "./context.js";
import { hunter } from "./hunter.js";
import { prover } from "./prover.js";
import { referee } from "./referee.js";
import { skeptic } from "./skeptic.js";

export const auditRoles: Role[] = [context, hunter, skeptic, referee, prover];
