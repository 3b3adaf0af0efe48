import type { Rule } from "../rule.js";
import { code, textOf } from "../source.js";

export const inPlaceResult: Rule = {
  id: "in-place-result",
  summary: "`items = items.sort()`: a list is replaced by the `None` that its own method returns",
  languages: ["python"],
  category: "runtime",
  severity: "high",
  silent: false,
  python: {
    assignment(node, source) {
      const { name, value } = source.assignment(node) ?? {};
      const call = value && source.invocation(value);
      const method = call && source.member(call.callee);
      if (!name || !method || !/^(sort|reverse|append|extend)$/.test(method.name)) return undefined;
      // Data frames and cursors return a value from these, so the list must be seen being made.
      const list = textOf(method.object, source);
      const above = source.text.slice(Math.max(0, node.start - 1500), node.start).split("\n");
      const made = above.findLast(
        (line) => line.trimStart().startsWith(`${list} = `) || /^\s*(async )?def /.test(line),
      );
      if (!made || !/^\s*[\w.]+ = (\[.*\]|list\([^.]*\)|sorted\(.*\)|.*\.split\([^()]*\))$/.test(made))
        return undefined;
      return {
        at: node,
        title: `\`${name}\` is set to the \`None\` that \`${method.name}\` returns`,
        what: `${code(call.node, source)} changes the list in place and returns nothing.`,
        why: `\`${name}\` is \`None\` afterwards, not the list.`,
        fix: `Call \`${method.name}\` as a statement, and go on using \`${list}\`.`,
      };
    },
  },
};
