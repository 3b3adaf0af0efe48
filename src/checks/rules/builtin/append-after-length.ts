import { enclosingFunction, targetsOf } from "../go/source.js";
import type { Rule } from "../rule.js";
import { textOf, within } from "../source.js";
import { fieldText } from "../tree.js";

export const appendAfterLength: Rule = {
  id: "append-after-length",
  summary: "`make([]T, len(x))` is filled with `append`, which leaves zero values in front",
  languages: ["go"],
  category: "logical",
  severity: "high",
  silent: true,
  go: {
    short_var_declaration(node, source) {
      const length = /^make\(\[\][\w.*{}]+, (len\([\w.]+\))\)$/.exec(fieldText(node, "right", source))?.[1];
      const [name] = length ? targetsOf(node, source) : [];
      const scope = name && enclosingFunction(node);
      if (!scope) return undefined;
      const next = within(source.all("identifier"), { start: node.end, end: scope.end }).find(
        (id) => textOf(id, source) === name,
      );
      if (!next || !source.text.startsWith(`${name} = append(${name}, `, next.start)) return undefined;
      if (
        source.text.slice(next.start, scope.end).match(new RegExp(`\\b${name}\\[[^\\]]*\\] =(?!=)|copy\\(${name}\\b`))
      )
        return undefined;
      return {
        at: node,
        title: `\`${name}\` starts with \`${length}\` zero values, and is then appended to`,
        what: `\`make\` is given a length, not a capacity, and the next use of \`${name}\` is \`append\`.`,
        why: "The real items come after the zero values, which are never filled in.",
        fix: `Pass \`0, ${length}\` to \`make\`.`,
        promise: { start: next.start },
      };
    },
  },
};
