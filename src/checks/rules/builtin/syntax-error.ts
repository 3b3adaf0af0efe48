import { boundBy } from "../javascript/scopes.js";
import type { Rule } from "../rule.js";

const flowPragma = /@(no)?flow\b/;
/** Forms that only Flow has. */
const flow =
  /^[ \t]*(import\s+typeof\b|(export\s+)?opaque\s+type\b|declare\s+(export|module|class|function|var|type)\b)|\{\||\w\??\)?: \?[\w({]|%checks/m;
/** Comments, strings and regular expressions, roughly, in text that does not parse. */
const notCode =
  /\/\/.*|\/\*[\s\S]*?(\*\/|$)|"(\\.|[^"\\\n])*"?|'(\\.|[^'\\\n])*'?|`[^`]*`?|(?<=[=(,:] ?)\/(\\.|[^/\\\n])*/g;
/** Placeholders of EJS, Handlebars, Jinja, PHP and the like, front matter, and preprocessor lines. */
const template =
  /<%|<\?(php|=)|\{%|(?<!=)\{\{[-~]?\s*[#/>.$]?[\w.]+(\s*[|\w][^{}\n:]*)?\s*[-~]?\}\}|^#\s*(if|ifdef|include|import|define)\b|^---\n/m;
const templateName = /[._-](tpl|tmpl|template)\.\w+$/;
/** Proposals that Babel accepts. */
const proposal =
  /\|>|(?<![:\w])::\w|\w::[a-z]|^\s*export\s+\w+(,\s*\{[^}]*\})?\s+from\b|[=(]\s*do\s*\{|#[{[]|(\?\?|\|\||=>|[?:=])\s*throw\b/m;
/** Complaints that depend on compiler options or the host, and that tools accept. */
const tolerated = /decorator|ambient|import\.meta|'return' statement/i;

const mostDeclarations = 20;
const cannotLoad = "The file cannot be loaded or compiled, so everything that imports it fails too.";

export const syntaxError: Rule = {
  id: "syntax-error",
  summary: "A file that does not parse",
  languages: ["javascript"],
  category: "compile",
  severity: "critical",
  silent: false,
  javascript: {
    VariableDeclarator({ id, parent }, source) {
      const isLexical = parent?.type === "VariableDeclaration" && parent.kind !== "var" && !parent.declare;
      // The two scripts of a component have a scope each.
      if (!isLexical || /\.(vue|svelte)$/.test(source.path)) return undefined;
      for (const name of boundBy(id)) {
        // A namespace, or an import that is only a type, may share a value's name.
        const values = source
          .binding(name)
          ?.declarations.slice(0, mostDeclarations)
          .filter(({ parent }) => !/^(TS|Import)/.test(parent?.type ?? ""));
        const [first, second] = values ?? [];
        if (!first || !second) continue;
        return {
          at: first === name ? second : name,
          title: `Syntax error: \`${name.name}\` has already been declared`,
          what: `\`${name.name}\` is declared twice in one scope.`,
          why: cannotLoad,
          fix: "Rename one of the two, or assign to the first.",
          promise: { start: first.start },
        };
      }
      return undefined;
    },
  },
  unparsed({ path, text }, error) {
    const line = text.slice(text.lastIndexOf("\n", error.start - 1) + 1).split("\n", 1)[0] ?? "";
    const isTyped = /\.[cm]?tsx?$/.test(path);
    // A Qt translation is XML, and its name also ends in .ts.
    const isOtherLanguage =
      /^\s*<[?!]/.test(text) || (!isTyped && (flowPragma.test(text) || flow.test(text.replace(notCode, ""))));
    const isTemplate = templateName.test(path) || template.test(line) || /^---\n/.test(text);
    if (isOtherLanguage || isTemplate || proposal.test(line)) return undefined;
    const message = error.message.replace(/\.$/, "");
    return {
      at: error,
      title: `Syntax error: ${message}`,
      what: `The parser stops here: ${message}.`,
      why: cannotLoad,
      fix: "Correct the syntax on this line. If it looks right, look above it for an unclosed bracket or string.",
      lead: tolerated.test(message),
    };
  },
};
