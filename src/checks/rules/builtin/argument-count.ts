import type { Param } from "../facts.js";
import type { LinkedCall, Project } from "../project.js";
import type { Hit, Rule } from "../rule.js";
import { counted, listed } from "../words.js";

const typeScript = /\.[cm]?tsx?$/;

export const argumentCount: Rule = {
  id: "argument-count",
  summary: "A call with more arguments than the function takes, or without one that it needs",
  languages: ["javascript", "python"],
  category: "runtime",
  severity: "high",
  silent: false,
  call(call, project) {
    if (call.spread) return undefined;
    const { target, args } = call;
    const positional = target.params.filter(({ only }) => only !== "keyword");
    const passed = args.filter(({ keyword }) => !keyword).length;
    if (passed > positional.length && !target.rest) {
      const hit = tooMany(call, passed, positional.length);
      return hit && { ...hit, lead: !checkerOf(call) && buildsIndirectly(call, project), once: !checkerOf(call) };
    }
    const keywords = args.map(({ keyword }) => keyword);
    // A misspelt keyword also leaves a parameter unfilled, and is reported as what it is.
    const isKnown = (keyword?: string) =>
      !keyword || target.params.some(({ name, only }) => name === keyword && only !== "position");
    if (!target.anyKeyword && !keywords.every(isKnown)) return undefined;
    const unfilled = target.params.filter(
      (param, index) =>
        (index >= passed || param.only === "keyword") && (param.only === "position" || !keywords.includes(param.name)),
    );
    const missing = unfilled.filter((param) => (checkerOf(call) ? !param.optional : param.needed));
    return missing.length > 0 ? tooFew(call, missing) : undefined;
  },
};

/** Who refuses a wrong count. Plain JavaScript accepts any. */
function checkerOf({ file, targetFile }: LinkedCall): "python" | "typescript" | undefined {
  if (file.endsWith(".py")) return "python";
  return typeScript.test(file) && typeScript.test(targetFile) ? "typescript" : undefined;
}

/** `super(…)` and `new plugin.Class(…)` often pass the same arguments to every class of a family. */
function buildsIndirectly({ file, at }: LinkedCall, project: Project): boolean {
  return /^(super\s*\(|new [\w$]+\.)/.test(project.text(file).slice(at.start, at.end));
}

function refusal(call: LinkedCall): Pick<Hit, "why" | "category"> | undefined {
  const checker = checkerOf(call);
  if (checker === "typescript") return { why: "TypeScript rejects the call.", category: "compile" };
  return checker && { why: "Python raises `TypeError` whenever this call runs." };
}

function tooMany(call: LinkedCall, passed: number, taken: number): Hit | undefined {
  const { target, targetFile, at } = call;
  if (target.stub && !checkerOf(call)) return undefined;
  const extra = passed - taken === 1 ? "extra argument" : "extra arguments";
  return {
    at,
    title: `\`${target.name}\` is called with ${counted(passed, "argument")} but takes ${taken}`,
    what: `The call passes ${counted(passed, "positional argument")}, and \`${target.name}\` declares ${taken > 0 ? `only ${listed(target.params.slice(0, taken).map(({ name }) => name))}` : "none"}.`,
    fix: `Remove the ${extra}, or make \`${target.name}\` use what is passed.`,
    promise: { file: targetFile, start: target.start },
    ...(refusal(call) ?? {
      why: `The ${extra} can have no effect, so the caller does not get what it asks for, or is out of date.`,
      severity: "low",
      silent: true,
    }),
  };
}

function tooFew(call: LinkedCall, missing: Param[]): Hit {
  const { target, targetFile, at, args } = call;
  const names = listed(missing.map(({ name }) => name));
  return {
    at,
    title: `\`${target.name}\` is called without its argument ${names}`,
    what: `The call passes ${counted(args.length, "argument")}, and \`${target.name}\` also needs ${names}.`,
    fix: `Pass ${names}, or declare a default for it.`,
    promise: { file: targetFile, start: target.start },
    ...(refusal(call) ?? {
      why: `\`${target.name}\` uses ${names} without checking it, so it throws or calculates with \`undefined\`.`,
    }),
  };
}
