import { enclosingFunction } from "../go/source.js";
import type { Rule } from "../rule.js";
import { textOf, within } from "../source.js";

export const lockLeftHeld: Rule = {
  id: "lock-left-held",
  summary: "A `return` between `Lock` and `Unlock` that does not unlock",
  languages: ["go"],
  category: "runtime",
  severity: "high",
  silent: false,
  tags: ["concurrency"],
  go: {
    expression_statement(node, source) {
      const [, mutex, shared = ""] = /^([\w.]+)\.(R?)Lock\(\)$/.exec(textOf(node, source)) ?? [];
      const owner = mutex && enclosingFunction(node);
      if (!owner) return undefined;
      const unlock = `${mutex}.${shared}Unlock()`;
      const release = node.parent?.children.find((each) => each.start > node.start && textOf(each, source) === unlock);
      if (!release || /defer.*[uU]nlock|defer func/.test(textOf(owner, source))) return undefined;
      const exit = within(source.all("return_statement"), { start: node.end, end: release.start }).find(
        (each) => enclosingFunction(each) === owner,
      );
      // A function that hands back something to release it with keeps the lock on purpose.
      if (!exit || /unlock|release/i.test(source.text.slice(node.end, exit.end))) return undefined;
      const isFailure = /[eE]rr|^return( nil| false)?$/.test(textOf(exit, source));
      return {
        at: exit,
        title: `This \`return\` leaves \`${mutex}\` locked`,
        what: `\`${mutex}\` is locked above and unlocked below, and this path leaves in between.`,
        why: "The next goroutine that needs the lock waits for ever.",
        fix: `Call \`${unlock}\` before returning, or defer it.`,
        promise: { start: node.start },
        lead: !isFailure,
      };
    },
  },
};
