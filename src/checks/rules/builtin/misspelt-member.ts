import type { Rule } from "../rule.js";
import { nearMiss, sameButForUnderscores } from "../words.js";

export const misspeltMember: Rule = {
  id: "misspelt-member",
  summary: "A member that nothing in the repository defines, on a class or object that has one with nearly that name",
  languages: ["javascript", "python"],
  category: "typo",
  severity: "high",
  silent: false,
  missing({ name, owner, at, how, file, guarded }, project) {
    if (owner.kind === "module" || owner.definition.kind === "function") return undefined;
    const isClass = owner.kind === "definition" && owner.definition.kind === "class";
    if (!file.endsWith(".py") && name in (isClass ? Function.prototype : Object.prototype)) return undefined;
    if (project.anyFile("defined", name) || project.anyFile("written", name)) return undefined;
    const { classes } = project.lineage(owner.file, owner.definition);
    const members = classes.flatMap(({ definition }) =>
      Object.keys(owner.kind === "instance" ? definition.instance : definition.members),
    );
    const meant = nearMiss(name, members);
    if (!meant) return undefined;
    const throws = !guarded && (how === "called" || file.endsWith(".py"));
    return {
      at,
      title: `\`${owner.definition.name}\` has no \`${name}\`; it has \`${meant}\``,
      what: `\`${name}\` is ${how === "called" ? "called" : "read"} here, and is not defined or assigned anywhere in the repository.`,
      why: throws ? "It throws whenever this runs." : "The value is always `undefined`.",
      fix: `Use \`${meant}\`.`,
      silent: !throws,
      // A mixin often keeps its own version of a member that its host supplies.
      // Code that tests for a member may know of one that is added from outside.
      lead: guarded || sameButForUnderscores(name, meant),
      promise: { file: owner.file, start: owner.definition.start },
    };
  },
};
