import type { Rule } from "../rule.js";
import { code, type Source, type SyntaxNode, textOf } from "../source.js";

export const roundingAfterDivision: Rule = {
  id: "rounding-after-division",
  summary: "`math.Ceil(float64(a / b))` or `ceil(a // b)`: the fraction is gone before it is rounded",
  languages: ["python", "go"],
  category: "formula",
  severity: "high",
  silent: true,
  invocation({ node, callee, args: [argument] }, source) {
    if (!argument || !/^(math\.)?ceil$|^math\.(Ceil|Round)$/.test(textOf(callee, source))) return undefined;
    const division = wholeDivision(argument, source);
    return (
      division && {
        at: node,
        title: "The division rounds down before the result is rounded",
        what: `${code(division, source)} is a whole-number division, so ${code(callee, source)} gets no fraction.`,
        why: "7 divided by 2 gives 3 here, not 4.",
        fix: source.language === "go" ? "Convert each operand to `float64` before dividing." : "Divide with `/`.",
      }
    );
  },
};

function wholeDivision(node: SyntaxNode, source: Source): SyntaxNode | undefined {
  if (source.language === "python") return source.binary(node)?.operator === "//" ? node : undefined;
  const conversion = source.invocation(node);
  const [inner] = conversion && textOf(conversion.callee, source) === "float64" ? conversion.args : [];
  // Only the compiler knows that a `float32` is not a whole number.
  const mayBeFloat =
    !inner ||
    /float|\d\.\d|math\.|\.(Seconds|Minutes|Hours)\(\)/.test(textOf(inner, source)) ||
    source.text.includes("float32");
  if (mayBeFloat || source.binary(inner)?.operator !== "/") return undefined;
  const names = textOf(inner, source).match(/[A-Za-z_]\w*/g) ?? [];
  const isFloat = new RegExp(`\\b(${names.join("|")})((, \\w+){0,10} +|(, \\w+){0,10} :?= )(float64|\\d+\\.\\d)`);
  return names.length > 0 && isFloat.test(source.text) ? undefined : inner;
}
