import type { LinkedCall, Project } from "../project.js";
import type { Rule } from "../rule.js";
import { everyLanguage } from "../source.js";
import { bare } from "../words.js";

/** Names for the two sides of a symmetric or reversible operation, which callers swap on purpose. */
const sides =
  /^(.{1,2}|.*\d|.*[a-z][AB]|(left|right|lhs|rhs|self|that|other|this|first|second|source|target|src|dst|dest|old|new|start|end|from|to|min|max|lo|hi|next|prev|before|after|expected|actual|got|want|local|remote|client|server)([A-Z_]\w*)?)$/;

export const swappedArguments: Rule = {
  id: "swapped-arguments",
  summary: "Two arguments that are each named after the other's parameter",
  languages: everyLanguage,
  category: "logical",
  severity: "high",
  silent: true,
  call(call, project, calls) {
    const { target, targetFile, at } = call;
    const pair = crossedPair(call);
    if (!pair) return undefined;
    const [first, second] = pair;
    if (isDeliberate(call, calls, project)) return undefined;
    return {
      at,
      title: `\`${first}\` and \`${second}\` are passed to \`${target.name}\` in the wrong order`,
      what: `\`${target.name}\` takes \`${first}\` before \`${second}\`, and this call passes them the other way round.`,
      why: "Each value is used as the other.",
      fix: "Swap the two arguments.",
      promise: { file: targetFile, start: target.start },
      // `node` and `parentNode` are two things of one kind, and change roles from call to call.
      lead: sides.test(first) || sides.test(second) || isKindOf(first, second) || isKindOf(second, first),
    };
  },
};

function isKindOf(name: string, other: string): boolean {
  return bare(name).endsWith(bare(other));
}

function crossedPair({ target, args, spread }: LinkedCall): [string, string] | undefined {
  if (spread || args.length < 2 || args.length > target.params.length) return undefined;
  const declared = target.params.map(({ name }) => bare(name));
  const passed = args.map(({ name }) => bare(name ?? ""));
  for (const [i, name] of passed.entries()) {
    const j = name.length > 1 ? declared.indexOf(name) : -1;
    if (j > i && passed[j] === declared[i]) return [target.params[i]?.name ?? "", target.params[j]?.name ?? ""];
  }
  return undefined;
}

/** Nearby code makes the same call in the other order, recurses, or says that it reverses. */
function isDeliberate({ file, at, target, targetFile }: LinkedCall, calls: LinkedCall[], project: Project): boolean {
  const [start, end] = [Math.max(0, at.start - 300), at.end + 150];
  const isNear = (other: LinkedCall) => other.target === target && start <= other.at.start && other.at.start <= end;
  return (
    (file === targetFile && target.start <= at.start && at.end <= target.end) ||
    calls.some((other) => isNear(other) && !crossedPair(other)) ||
    /swap|revers|flip|invert|inverse|rotat|transpos|opposite/i.test(project.text(file).slice(start, end))
  );
}
