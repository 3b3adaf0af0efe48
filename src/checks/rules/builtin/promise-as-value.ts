import type { Rule } from "../rule.js";

const members = { promise: /^(then|catch|finally|constructor)$/, coroutine: /^(send|close|throw|cr_\w+|__\w+__)$/ };

export const promiseAsValue: Rule = {
  id: "promise-as-value",
  summary: "The result of an async function is tested or read without `await`",
  languages: ["javascript", "python"],
  category: "logical",
  severity: "high",
  silent: true,
  call({ target, targetFile, file, use, at }) {
    const member = typeof use === "object" && "member" in use ? use.member : undefined;
    const pending = file.endsWith(".py") ? "coroutine" : "promise";
    const isRead = typeof use === "object" ? !members[pending].test(member ?? "") : use === "operand";
    if (!target.async || (!isRead && use !== "tested")) return undefined;
    return {
      at,
      title: `The result of async \`${target.name}\` is used without \`await\``,
      what: `\`${target.name}\` returns a ${pending}, which is ${isRead ? "used as if it were the result" : "tested as a condition"}.`,
      why: isRead
        ? `A ${pending} ${member ? `has no \`${member}\`` : "is not the value that it will give"}.`
        : `A ${pending} is always truthy, so the test gives the same answer whatever \`${target.name}\` decides.`,
      fix: "Await the call.",
      promise: { file: targetFile, start: target.start },
    };
  },
};
