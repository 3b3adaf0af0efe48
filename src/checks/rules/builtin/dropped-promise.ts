import { instanceStep } from "../facts.js";
import type { Rule } from "../rule.js";

export const droppedPromise: Rule = {
  id: "dropped-promise",
  summary: "An async call that is not awaited: in JavaScript, inside a `try` that is meant to catch its failure",
  languages: ["javascript", "python"],
  category: "runtime",
  severity: "high",
  silent: true,
  tags: ["error-handling"],
  call({ target, targetFile, file, use, at, tried, inAsync, callee }) {
    if (!target.async || use !== "dropped") return undefined;
    const hit = {
      at,
      title: `The call to async \`${target.name}\` is not awaited`,
      what: `\`${target.name}\` is async, and its result is thrown away.`,
      promise: { file: targetFile, start: target.start },
    };
    if (file.endsWith(".py")) {
      const why = "A coroutine does nothing until it is awaited, so its body never runs.";
      // Some libraries wrap their async methods at run time, so that plain code can call them.
      const lead = !inAsync && typeof callee !== "string" && callee.path.includes(instanceStep);
      return { ...hit, why, fix: "Await it, or hand it to `asyncio.create_task`.", lead };
    }
    if (target.catches || target.stub || (!tried && !inAsync)) return undefined;
    return {
      ...hit,
      why: tried
        ? "The `try` ends before the work does, so a failure skips its `catch` and becomes an unhandled rejection."
        : "The caller goes on before the work is done, and a failure becomes an unhandled rejection.",
      fix: "Await the call, or give it a `.catch`.",
      // Starting work and leaving it to run is often meant.
      lead: !tried,
    };
  },
};
