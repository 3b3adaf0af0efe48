import { extra, word } from "../../jobs/role.js";

const sound = ["misread", "impossible-input", "promised-behaviour", "not-promised"] as const;
/** These lower a severity at most; `weak-grounds.md` tells the model so. */
const weak = ["old", "admitted", "upstream", "no-caller"] as const;

export const groundSchema = extra(
  word([...sound, ...weak]),
  "Only when you rule against the finding: your main ground.",
);

const weakWording =
  /\b(pre-?existing|long-?standing|legacy|old (code|behaviou?r|bug)|is old|always been|for years|upstream|known (issue|limitation|bug)|documented (limitation|bug|issue)|no callers?|never called|nobody calls|nothing calls)\b/i;

/** Goes by the ground that the model named, or by its wording where it named none. */
export function isWeakGround({ ground, reason }: { ground?: string | null; reason: string }): boolean {
  return ground ? (weak as readonly string[]).includes(ground) : weakWording.test(reason);
}
