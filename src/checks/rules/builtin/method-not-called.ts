import { certainFunction } from "../project.js";
import type { Rule } from "../rule.js";

export const methodNotCalled: Rule = {
  id: "method-not-called",
  summary: "A method is tested as a condition without being called",
  languages: ["python"],
  category: "logical",
  severity: "high",
  silent: true,
  file: (file, project, { uses }) =>
    uses.flatMap(({ reference, how, at }) => {
      const found = how === "tested" ? certainFunction(file, reference, project) : undefined;
      if (!found || found.target.constructs || found.target.params.some(({ optional }) => !optional)) return [];
      const { name, start } = found.target;
      return {
        at,
        title: `\`${name}\` is tested without being called`,
        what: `\`${name}\` is a function, not a property, and the condition has no \`()\`.`,
        why: "A function is always truthy, so the test always gives the same answer.",
        fix: `Call it: \`${name}()\`.`,
        promise: { file: found.targetFile, start },
      };
    }),
};
