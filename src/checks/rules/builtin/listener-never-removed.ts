import { isFunction } from "../javascript/scopes.js";
import { memberOf } from "../javascript/source.js";
import type { Rule } from "../rule.js";

export const listenerNeverRemoved: Rule = {
  id: "listener-never-removed",
  summary: "A listener is removed by passing a newly made function",
  languages: ["javascript"],
  category: "logical",
  severity: "medium",
  silent: true,
  javascript: {
    CallExpression(node) {
      const name = memberOf(node.callee)?.name;
      const [, listener] = node.arguments;
      if (!listener || (name !== "removeEventListener" && name !== "removeListener")) return undefined;
      const isBound = listener.type === "CallExpression" && memberOf(listener.callee)?.name === "bind";
      if (!isBound && !isFunction(listener)) return undefined;
      return {
        at: node,
        title: `\`${name}\` is given a new function, so it removes nothing`,
        what: `${isBound ? "`bind`" : "A function expression"} makes a new function each time that it runs.`,
        why: "Listeners are matched by identity, so the one that was added stays, keeps firing and is never freed.",
        fix: "Keep the function that was added, and pass that one.",
      };
    },
  },
};
