import type { Node } from "oxc-parser";
import { groupBy } from "../../../contract/lists.js";
import { isOwnExports } from "../javascript/definitions.js";
import { isWritten } from "../javascript/scopes.js";
import { memberOf } from "../javascript/source.js";
import type { Rule } from "../rule.js";
import { textOf } from "../source.js";

export const lostExports: Rule = {
  id: "lost-exports",
  summary: "`exports.x` is set in a file that replaces `module.exports`, or `module.export` is set",
  languages: ["javascript"],
  category: "inconsistency",
  severity: "high",
  silent: true,
  javascript: {
    Program(_, source) {
      const assignments = source.body.flatMap((statement) =>
        statement.type === "ExpressionStatement" && statement.expression.type === "AssignmentExpression"
          ? statement.expression
          : [],
      );
      const misspelt = assignments.find(
        ({ left }) =>
          left.type === "MemberExpression" && textOf(left, source) === "module.export" && !source.binding(left.object),
      );
      if (misspelt) {
        return {
          at: misspelt.left,
          title: "`module.export` should be `module.exports`",
          what: "The value is assigned to `module.export`, which Node does not read.",
          why: "The file exports an empty object.",
          fix: "Assign to `module.exports`.",
          category: "typo",
        };
      }
      const replaced = assignments.find(({ left }) => left.type === "MemberExpression" && isOwnExports(left, source));
      if (replaced?.right.type !== "ObjectExpression") return undefined;
      // `exports` may be re-pointed, kept for the file's own use, or copied into its replacement.
      const own = [...source.all("Identifier"), ...source.all("MemberExpression")].filter((node) =>
        isOwnExports(node, source),
      );
      const isKept = (node: Node) =>
        node.parent?.type !== "MemberExpression" &&
        (node.type === "Identifier" || node.start <= replaced.end) &&
        !(node.type === "MemberExpression" && isWritten(node));
      if (own.some(isKept)) return undefined;
      const kept = new Set(textOf(replaced.right, source).split(/[^\w$]+/));
      const mentions = groupBy(own, ({ parent }) => (parent ? memberOf(parent)?.name : undefined));
      for (const { left } of assignments) {
        const member = source.member(left);
        if (!member || source.identifier(member.object) !== "exports" || /^__/.test(member.name)) continue;
        if (kept.has(member.name) || mentions.get(member.name)?.length !== 1) continue;
        return {
          at: left,
          title: `\`exports.${member.name}\` is lost when \`module.exports\` is replaced`,
          what: `\`${member.name}\` is added to \`exports\`, but the file exports another object.`,
          why: `Whoever requires the file gets no \`${member.name}\`.`,
          fix: `Add \`${member.name}\` to the object that is assigned to \`module.exports\`.`,
          promise: { start: replaced.start },
        };
      }
      return undefined;
    },
  },
};
