import type { LinkedCall } from "../project.js";
import type { Hit, Rule } from "../rule.js";
import { listed, nearMiss } from "../words.js";

export const unknownArgument: Rule = {
  id: "unknown-argument",
  summary: "A keyword argument that the function does not take, or a misspelt key in its options",
  languages: ["javascript", "python"],
  category: "typo",
  severity: "high",
  silent: false,
  call: (call) => unknownKeyword(call) ?? misspeltOption(call),
};

function unknownKeyword({ target, targetFile, args, at }: LinkedCall): Hit | undefined {
  const names = target.params.filter(({ only }) => only !== "position").map(({ name }) => name);
  const keyword = args.find((arg) => arg.keyword && !names.includes(arg.keyword))?.keyword;
  if (!keyword || target.anyKeyword) return undefined;
  const meant = nearMiss(keyword, names);
  return {
    at,
    title: `\`${target.name}\` has no keyword parameter \`${keyword}\``,
    what: `The call passes \`${keyword}=\`, and \`${target.name}\` takes ${listed(names) || "no keywords"}.`,
    why: "Python raises `TypeError` whenever this call runs.",
    fix: meant
      ? `Pass it as \`${meant}=\`.`
      : `Use one of its parameters, or add \`${keyword}\` to \`${target.name}\`.`,
    category: meant ? "typo" : "runtime",
    promise: { file: targetFile, start: target.start },
  };
}

function misspeltOption({ target, targetFile, args, at, spread }: LinkedCall): Hit | undefined {
  if (spread || target.rest) return undefined;
  for (const [index, { keys: passed = [] }] of args.entries()) {
    const read = target.params[index]?.keys ?? [];
    const unset = read.filter((key) => !passed.includes(key));
    const key = passed.find((each) => !read.includes(each) && nearMiss(each, unset));
    if (!key) continue;
    const meant = nearMiss(key, unset);
    return {
      at,
      title: `\`${target.name}\` reads the option \`${meant}\`, not \`${key}\``,
      what: `The call sets \`${key}\`, and \`${target.name}\` reads only ${listed(read)} from that argument.`,
      why: `The value is ignored, and \`${meant}\` is left unset.`,
      fix: `Rename the key to \`${meant}\`.`,
      silent: true,
      promise: { file: targetFile, start: target.start },
    };
  }
  return undefined;
}
