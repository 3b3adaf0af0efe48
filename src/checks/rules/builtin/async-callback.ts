import { isFunction } from "../javascript/scopes.js";
import { memberOf } from "../javascript/source.js";
import type { Rule } from "../rule.js";

export const asyncCallback: Rule = {
  id: "async-callback",
  summary: "An async callback is given to `filter`, `some`, `every`, `find` or `forEach`, which do not wait for it",
  languages: ["javascript"],
  category: "logical",
  severity: "high",
  silent: true,
  tags: ["concurrency"],
  javascript: {
    CallExpression(node, source) {
      const name = memberOf(node.callee)?.name ?? "";
      const [argument] = node.arguments;
      if (!argument || !/^(filter|some|every|find|findIndex|forEach)$/.test(name)) return undefined;
      const callback = source.initialValue(argument);
      if (!isFunction(callback) || !callback.async) return undefined;
      const isForEach = name === "forEach";
      return {
        at: { start: node.callee.end - 1, end: argument.start + 1 },
        title: `\`${name}\` does not wait for its async callback`,
        what: `The callback returns a promise, which an array's \`${name}\` does not await.`,
        why: isForEach
          ? "The code after it runs before the callbacks finish, and their failures are unhandled."
          : "A promise is always truthy, so every item passes the test.",
        fix: "Use a `for…of` loop with `await`, or await `Promise.all` of a `map`.",
        // Streams and cursors have methods of these names that do wait, and work is often left to run on purpose.
        lead: isForEach
          ? !isFollowedByUse(node.parent, source.text)
          : node.parent?.type === "AwaitExpression" ||
            source.all("Identifier").some(({ name }) => /(?<![a-z])stream|Stream|[rR]eadable/.test(name)),
      };
    },
  },
};

/** The callback fills a variable after an `await`, and the very next statement returns that variable. */
function isFollowedByUse(statement: { start: number; end: number } | null | undefined, text: string): boolean {
  if (!statement) return false;
  const returned = /^\s*(?:\/\/.*\s*)?return (\w+)\b/.exec(text.slice(statement.end, statement.end + 100))?.[1];
  const body = text.slice(statement.start, statement.end);
  return (
    returned !== undefined && /\bawait\b/.test(body) && new RegExp(`\\b${returned}(\\.push\\(| ?\\+=|\\[)`).test(body)
  );
}
