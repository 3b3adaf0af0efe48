/**
 * A guess from the text, for any language. Products, quotients, rounding and sums of amounts are calculations;
 * counting with `+ 1` and constants such as `60 * 1000` are not.
 */
export function doesArithmetic(text: string, language: string): boolean {
  if (language === "shell") return /\$\(\(.{0,200}[*/%]|\| *bc\b/.test(text);
  const code = (language === "rust" ? text.replace(lifetime, "") : text)
    .replace(hashCommented.has(language) ? hashProse : slashProse, codeWithin)
    .replace(constant, "0");
  const signs = [
    mathCall,
    spacedOperator,
    leadingOperator,
    tightOperator,
    sumOfAmounts,
    ...(language === "python" ? [tightNames] : []),
  ];
  return signs.some((pattern) => pattern.test(code));
}

function codeWithin(prose: string): string {
  return (prose.startsWith("`") && prose.match(/\$\{[^{}]*\}/g)?.join("")) || '""';
}

const lifetime = /'[a-z_]\w{0,40}\b(?!')/g;
// Every alternative is bounded or cannot fail once it has begun, which keeps the scan linear on any text.
const strings = String.raw`"""[^]*?(?:"""|(?![^]))|'{3}[^]*?(?:'{3}|(?![^]))|"(?:[^"\\\n]|\\.){0,2000}"?|'(?:[^'\\\n]|\\.){0,2000}'?`;
const regexLiteral = String.raw`/(?<=(?:[(=,:[!&|>]|return|^)[ \t]{0,40}/)(?![/*])(?:[^/\\\n]|\\.){1,300}/`;
const template = "`[^`]*`";
const slashProse = new RegExp(String.raw`//.*|/\*[^]*?(?:\*/|(?![^]))|${regexLiteral}|${template}|${strings}`, "gm");
const hashProse = new RegExp(`#.*|${strings}`, "g");
const hashCommented = new Set(["python", "ruby", "perl", "r", "julia", "elixir", "nim", "powershell", "text"]);
const constant = /\b\d[\d_]{0,20}(?: ?(?:\*\*?|<<) ?\d[\d_]{0,20})+/g;

const mathCall =
  /\b(Math|math|np|numpy)\.(?![mM](in|ax)\b|random\b)\w+\(|\.toFixed\(|\b(sqrt|pow|round|divmod|BigDecimal|Decimal)\(/;
const spacedOperator =
  /[\w)\]](?<!\b(?:import|export|type|yield|select|SELECT|function|char|void)) (\*\*?|\/\/?|%|[*/%]=)\s+[\w(.$-]|[\w)\]] (<<|>>>?) \d/;
const leadingOperator = /[\w)\]]\n[ \t]{1,200}[*/%] [\w(]/;
const tightOperator = /[\w)\]][*%]\d|\b\d+\*[a-z(]|\)[*/][\d(]/;
/** Elsewhere this is as likely a pointer, or a path in a template. */
const tightNames = /[\w)\]](\*\*?|\/\/?)[\w(]/;
const sumOfAmounts =
  /(total|sum|price|amount|balance|cost|tax|fee|rate|score|discount)\w{0,30}\)? [-+]=? (?!1\b)[\w(]/i;
