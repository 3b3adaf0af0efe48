import { paramNames, statementsOf } from "../go/source.js";
import type { Rule } from "../rule.js";
import { code, textOf, within } from "../source.js";
import { field, fieldText } from "../tree.js";

export const writeToCopy: Rule = {
  id: "write-to-copy",
  summary: "A method with a value receiver sets a field and never uses the result",
  languages: ["go"],
  category: "logical",
  severity: "high",
  silent: true,
  go: {
    method_declaration(node, source) {
      const receiver = field(node, "receiver");
      const [name] = paramNames(receiver, source);
      const body = field(node, "body");
      if (!name || !body || field(receiver?.children[0], "type")?.type === "pointer_type") return undefined;
      const last = within(source.all("identifier"), body).findLast((id) => textOf(id, source) === name);
      const write = statementsOf(body).find((each) => last && each.start <= last.start && last.end <= each.end);
      if (!write || !/^(assignment|inc|dec)_statement$/.test(write.type)) return undefined;
      const member = new RegExp(`^${name}\\.(\\w+)( [-+|*/%^&<>]{0,2}= |\\+\\+|--)`).exec(textOf(write, source))?.[1];
      // A field that is promoted from an embedded pointer is shared, so the struct must declare it itself.
      const type = fieldText(receiver?.children[0], "type", source);
      const struct = source.all("type_spec").find((spec) => fieldText(spec, "name", source) === type);
      const own = struct ? within(source.all("field_identifier"), struct).map((id) => textOf(id, source)) : [];
      if (!member || !own.includes(member) || /\b(defer|go|func)\b|&(?!\^?=)/.test(textOf(body, source)))
        return undefined;
      return {
        at: write,
        title: `\`${fieldText(node, "name", source)}\` sets \`${member}\` on a copy`,
        what: `The receiver \`${name}\` is a value, and nothing reads it after ${code(write, source)}.`,
        why: "The caller's struct is not changed.",
        fix: `Make the receiver \`*${type}\`.`,
        promise: { start: node.start },
      };
    },
  },
};
