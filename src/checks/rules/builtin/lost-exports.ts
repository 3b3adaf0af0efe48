import { isOwnExports } from "../javascript/definitions.js";
import type { Rule } from "../rule.js";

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
      const misspelt = assignments.find(({ left }) => source.text.slice(left.start, left.end) === "module.export");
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
      // `exports` may be re-pointed, or kept for the file's own use.
      const mentions = source
        .all("Identifier")
        .filter((id) => isOwnExports(id, source) && id.parent?.type !== "MemberExpression");
      const kept = source.text.slice(replaced.right.start, replaced.right.end);
      for (const { left } of mentions.length > 0 ? [] : assignments) {
        const member = source.member(left);
        if (!member || source.identifier(member.object) !== "exports" || /^__/.test(member.name)) continue;
        if (kept.includes(member.name) || source.text.split(`exports.${member.name}`).length > 2) continue;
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
