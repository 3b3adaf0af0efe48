// Every repetition that can be retried from a later start is bounded, which keeps the search linear.

export interface Span {
  start: number;
  end: number;
}

export const mask = "[masked]";

const issuedTokens = [
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /(?:gh[pousr]|npm|hf)_[A-Za-z0-9]{30,}/,
  /(?:github_pat_|glpat-|pypi-AgE)[\w-]{20,}/,
  /sk-(?=[\w-]{0,60}\d)[\w-]{20,}/,
  /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}/,
  /xox[abeprs]-[\w-]{10,}/,
  /AIza[\w-]{35}/,
  /SG\.[\w-]{22}\.[\w-]{43}/,
  /eyJ[\w-]{8,500}\.eyJ[\w-]{8,4000}\.[\w-]{8,}/,
];

const secretName = "(?<name>pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|signing|account)[_-]?key)";
const literal = "\\\\?(?<mark>[\"'`])(?<value>[^\"'`\\n]{5,500}?[^\"'`\\n\\\\])\\\\?\\k<mark>";

/** The `value` group is the secret. With a `name` group, it still has to look like one. */
const patterns = [
  new RegExp(`(?<![A-Za-z0-9])(?<value>${issuedTokens.map(({ source }) => source).join("|")})`, "dg"),
  /:\/\/[^\s:/@]{0,100}:(?<value>[^\s/"'`]{3,200})@/dg,
  /\b(?:Bearer|Basic) (?=[\w.~+/-]{0,60}\d)(?<value>[\w.~+/-]{16,}=*)/dg,
  /hooks\.slack\.com\/services\/(?<value>[\w/]{20,})/dg,
  // password = "…", "apiKey": "…", token: string = "…", secret === "…", process.env.SECRET || "…"
  new RegExp(
    `${secretName}["'\\\\\\])]{0,3}(?:: ?[\\w&]{1,12})?[ \\t]{0,40}(?:[=!]==?|:=|=>|\\|\\||\\?\\?|[:=])[ \\t]{0,40}${literal}`,
    "dgi",
  ),
  // PASSWORD=… in an env file, a URL or a connection string; password: … in YAML.
  new RegExp(`${secretName}(?:=|: )(?<bare>(?<value>[\\w+/!@#%^*.~-]{6,500}={0,2}))(?=$|[\\s&"'\`;])`, "dgi"),
];

/** Where the secrets in a text are, in no order. Spans may overlap, and never cross a line. */
export function findSecrets(text: string): Span[] {
  const spans = privateKeyLines(text);
  for (const pattern of patterns) {
    for (const match of text.matchAll(pattern)) {
      const { name, value = "", bare } = match.groups ?? {};
      const [start, end] = match.indices?.groups?.value ?? [0, 0];
      if (isPlaceholder(value) || (bare && isExpression(bare)) || (name && !suits(name, value))) continue;
      spans.push({ start, end });
    }
  }
  return spans;
}

function isPlaceholder(value: string): boolean {
  return (
    value.includes(mask) ||
    /\$[{(]|\{\{|^[<{%].*[>}%s]$|^\$[A-Za-z_]+$|^(.)\1*$|^[A-Z]+(?:_[A-Z]+)+$/.test(value) ||
    /^(?:pass|(?:\w{1,20}[-_ ]?)?password|secret|string|required|optional|include|undefined|example)$/i.test(value)
  );
}

/** Unquoted, `config.token2` and `nextToken` are code. */
function isExpression(value: string): boolean {
  return /^[A-Za-z_]+\d?$|^[!*]?[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+$/.test(value) || !/\d/.test(value);
}

/** Any word can be a password, but a parser's `token = "identifier"` is no credential, and nor is a sentence. */
function suits(name: string, value: string): boolean {
  if (/^passphrase$/i.test(name)) return true;
  if (/\s/.test(value)) return false;
  if (/^pass|^secret/i.test(name)) return true;
  const mixed = /\d/.test(value) && /[A-Za-z]/.test(value);
  return (mixed && value.length >= 8) || (value.length >= 24 && /[A-Z]{2}/.test(value) && /[a-z]/.test(value));
}

/** The base64 runs of a PEM private key, even one that is cut short, held in a string, or shown in a diff. */
function privateKeyLines(text: string): Span[] {
  const blocks = /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)(?:(?!-----)[\s\S]){1,20000}/g;
  if (!text.includes("PRIVATE KEY")) return [];
  return [...text.matchAll(blocks)].flatMap((block) =>
    [...block[0].matchAll(/(?<!\\)[A-Za-z0-9/](?:[A-Za-z0-9+/]{31,}=*|[A-Za-z0-9+/]{1,30}=+(?=\\n|$))/gm)].map(
      (run) => ({ start: block.index + run.index, end: block.index + run.index + run[0].length }),
    ),
  );
}
