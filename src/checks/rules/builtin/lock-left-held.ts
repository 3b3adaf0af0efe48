import { enclosingFunction } from "../go/source.js";
import type { Rule } from "../rule.js";
import { textOf, within } from "../source.js";
import type { TreeNode, TreeSource } from "../tree.js";

const mostReturns = 50;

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
      const returns = within(source.all("return_statement"), { start: node.end, end: release.start }).filter(
        (each) => enclosingFunction(each) === owner,
      );
      // A function that hands back something to release it with keeps the lock on purpose.
      const exit = returns
        .slice(0, mostReturns)
        .find((each) => !/unlock|release/i.test(pathTo(each, node, returns, source)));
      if (!exit) return undefined;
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

/** The code between the lock and a `return`, without the blocks that end in an earlier one. */
function pathTo(exit: TreeNode, lock: TreeNode, returns: TreeNode[], source: TreeSource): string {
  let [text, from] = ["", lock.end];
  const ended = returns.flatMap(({ parent }) => (parent && parent.end <= exit.start ? parent : []));
  for (const { start, end } of ended.sort((a, b) => a.start - b.start)) {
    text += source.text.slice(from, start);
    from = Math.max(from, end);
  }
  return text + source.text.slice(from, exit.end);
}
