import { isStaff } from "../access/policy.js";
import { badRequest } from "../http/errors.js";
import { list, object, oneOf, positiveInteger, text } from "../http/validate.js";
import { findUser } from "../repositories/user-repository.js";
import { ACTIONS, isFinal } from "./workflow.js";

export function parseStep(db, input) {
  const action = oneOf(object(input, "A step").action, "action", ACTIONS);
  if (action === "tag") return { action, tag: text(input.tag, "tag", 40) };
  if (action !== "assign") return { action };

  const assignee = findUser(db, positiveInteger(input.userId, "userId"));
  if (!assignee || !isStaff(assignee)) throw badRequest("userId must be a member of staff");
  return { action, userId: assignee.id };
}

export function parseSteps(db, input) {
  const steps = list(input, "steps", 10).map((step) => parseStep(db, step));
  const early = steps.slice(0, -1).find(isFinal);
  if (early) throw badRequest(`No step can follow ${early.action}`);
  return steps;
}
