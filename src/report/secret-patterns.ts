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
const capitalName = `(?<name>${secretName.slice("(?<name>".length).toUpperCase()}`;
const colour = String.raw`\x1b\[[\d;]{0,20}m`;
/** The start of a word. The letter that ends an escape is no part of the next one. */
const wordStart = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|${colour}))`;
/** It holds another kind of quote only if it holds no space, or the code between two strings would be one. */
const literal = String.raw`\\?(?<mark>["'\x60])(?<value>[^"'\x60\n]{5,500}?[^"'\x60\n\\]|(?:(?!\k<mark>)\S){6,500}?(?<!\\))\\?\k<mark>`;

/** The `value` group is the secret. The other groups say what it must look like; see `isSecret`. */
const patterns = [
  new RegExp(`${wordStart}(?<value>${issuedTokens.map(({ source }) => source).join("|")})`, "dg"),
  /:\/\/[^\s:/@]{0,100}:(?!\d{1,5}[?#])(?<value>[^\s/"'`]{3,200})@/dg,
  /\b(?:Bearer|Basic) (?=[\w.~+/-]{0,60}\d)(?<value>[\w.~+/-]{16,}=*)/dg,
  /hooks\.slack\.com\/services\/(?<value>[\w/]{20,})/dg,
  // password = "…", "apiKey": "…", token: string = "…", secret === "…", process.env.SECRET || "…"
  new RegExp(
    `${secretName}["'\\\\\\])]{0,3}(?:: ?[\\w&]{1,12})?[ \\t]{0,40}(?:[=!]==?|:=|=>|\\|\\||\\?\\?|[:=])[ \\t]{0,40}(?:${colour})?${literal}`,
    "dgi",
  ),
  // PASSWORD=… in an env file, a URL or a connection string; password: … in YAML.
  new RegExp(`${secretName}(?:=|: )(?<bare>(?<value>[\\w+/!@#%^*.~-]{6,500}={0,2}))(?=$|[\\s&"'\`;])`, "dgi"),
  // The same in an INI file or in a printed object, where code looks much alike.
  new RegExp(`${secretName}(?: ?= ?|: )(?<loose>(?<value>[\\w+/!@#%^*.~$?-]{6,500}={0,2}))(?=$|[\\s&"'\`,)}])`, "dgi"),
  // In capitals and with no spaces it is a variable of the environment, and any word is its value.
  new RegExp(`${capitalName}=(?<variable>(?<value>(?!\\$)[^\\s"'\`&;]{5,500}[^\\s"'\`&;,)\\]\\\\]))(?!\\S)`, "dg"),
  /authorization["'\]]{0,2} ?[:=,] ?["'`]?(?:bearer|basic|token) (?<header>(?<value>[\w.~+/-]{6,}=*))/dgi,
];

/** The base64 runs of a PEM private key. A short one counts where it is padded, or is the line after a full one. */
const keyLine = /(?<!\\)[A-Za-z0-9/](?:[A-Za-z0-9+/]{31,}=*|[A-Za-z0-9+/]{1,30}=+(?=\\n|$))/gm;
const lastKeyLine =
  /(?<!\\)[A-Za-z0-9/](?<=[A-Za-z0-9+/]{32}(?:\\n|\r?\n)[-+ \t]{0,20}.)[A-Za-z0-9+/]{3,30}(?=\\n|$)/gm;

/**
 * Where the secrets in a text are. Spans may overlap or repeat, and never cross a line.
 * A fleet's stored answers name a secret by its place in this list, so a new kind goes last.
 */
export function findSecrets(text: string): Span[] {
  const spans = privateKeyLines(text, keyLine);
  for (const pattern of patterns) {
    // `matchAll` would copy the pattern, which costs more than searching a short text.
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = match.indices?.groups?.value ?? [0, 0];
      if (isSecret(match.groups ?? {})) spans.push({ start, end });
    }
  }
  return [...spans, ...privateKeyLines(text, lastKeyLine)];
}

function isSecret({ value = "", name, bare, loose, variable, header }: Partial<Record<string, string>>): boolean {
  if (isPlaceholder(value) || quotedCode.test(value) || (name && !suits(name, value))) return false;
  if (bare) return !isExpression(bare);
  if (loose) return !isExpression(loose) && !identifier.test(loose) && !technicalName.test(loose);
  if (variable) return !member.test(variable);
  return !header || !(/^[A-Z]?[a-z_-]+\.?$/.test(header) || /token/i.test(header));
}

function isPlaceholder(value: string): boolean {
  return (
    value.includes(mask) ||
    /\$[{(]|\{\{|^(?:<.*>|\{.*\}|%.*%|%(?:\(\w+\))?s|\+.*\+|\$[A-Za-z_]+|(.)\1*|[A-Z]+(?:_[A-Z]+)+)$/.test(value) ||
    /^(?:pass|secret|string|required|optional|include|undefined|example)$/i.test(value) ||
    /^(?:[a-z_]{1,20}[-_ ]|your|my|new|old|test)?password$/i.test(value) ||
    /^[A-Za-z]{1,20}Password$/.test(value)
  );
}

const member = /^[!*$]?[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]\w*)+$/;
/** `oauth2Client`, `sha256_digest`, `$hash2`. */
const identifier = /^\$\w+$|^_?[A-Za-z][a-z]*\d{0,3}(?:[A-Z_][a-z]{2,}\d{0,3})+$/;
/** `Ed25519PrivateKey`, `IERC20Metadata`, `md5hash`. */
const technicalName =
  /^(?=[*@]?[A-Za-z_]\w*$).*(?:key$|token$|_v\d$|md5|sha\d|base\d\d|utf8|25519|erc\d\d|bytes\d|pbkdf2)/i;
/** Quotes that are code's: `'"+password+"'` in an SQL statement, or `#{ENV['KEY']}`. */
const quotedCode = /^(["'`]).*\1$|[[(]["'`][\w.-]+["'`][\]),]/;

/** Unquoted, `config.token2` and `nextToken` are code. */
function isExpression(value: string): boolean {
  return /^[A-Za-z_]+\d?$/.test(value) || member.test(value) || !/\d/.test(value);
}

/** Any word can be a password, but a parser's `token = "identifier"` is no credential, and nor is a sentence. */
function suits(name: string, value: string): boolean {
  if (/^passphrase$/i.test(name)) return true;
  if (/\s/.test(value)) return false;
  if (/^pass|^secret/i.test(name)) return true;
  const mixed = /\d/.test(value) && /[A-Za-z]/.test(value);
  return (mixed && value.length >= 8) || (value.length >= 24 && /[A-Z]{2}/.test(value) && /[a-z]/.test(value));
}

/** The runs in a PEM private key, even one that is cut short, held in a string, or shown in a diff. */
function privateKeyLines(text: string, runs: RegExp): Span[] {
  const blocks = /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)(?:(?!-----)[\s\S]){1,20000}/g;
  if (!text.includes("PRIVATE KEY")) return [];
  return [...text.matchAll(blocks)].flatMap((block) =>
    [...block[0].matchAll(runs)].map((run) => ({
      start: block.index + run.index,
      end: block.index + run.index + run[0].length,
    })),
  );
}
