import { cached, compareText, quickHash } from "./collections.js";
import { punctuation, quoted, receiverOf, type Tokens, word } from "./tokens.js";
import type { Graph, NameKind, Site } from "./types.js";

export type NameUse = [kind: NameKind, name: string, writes: number, line: number];

/** Most telling first. */
const nameKinds: NameKind[] = ["event", "table", "environment", "key", "field"];

/** Functions whose first argument, a string, is a name that they write or read. */
const verbsByKind = {
  event: {
    writes: "emit Emit $emit emitAsync publish Publish trigger fire broadcast dispatch CustomEvent",
    reads: "on On $on once addListener addEventListener subscribe Subscribe listen OnEvent",
  },
  environment: {
    writes: "setenv Setenv putenv set_var SetEnvironmentVariable",
    reads: "getenv Getenv LookupEnv var var_os GetEnvironmentVariable",
  },
  key: {
    writes: "set Set put Put insert setItem setex hset setdefault setAttribute setHeader setProperty provide",
    reads: "get Get fetch has containsKey getItem hget getAttribute getHeader getProperty inject",
  },
};
const verbs = new Map(
  Object.entries(verbsByKind).flatMap(([kind, roles]) =>
    Object.entries(roles).flatMap(([role, names]) =>
      names.split(" ").map((name) => [quickHash(name), { kind: kind as NameKind, writes: role === "writes" }] as const),
    ),
  ),
);
const hashesOf = (names: string) => new Set(names.split(" ").map((name) => quickHash(name)));
const environments = hashesOf("env environ ENV _ENV");
const stores = hashesOf("localStorage sessionStorage session cache redis cookies");
const selves = hashesOf("this $this self cls exports prototype");
const [dot, openParenthesis, openBracket, closeBracket, colon] = [...".([]:"].map((c) => c.charCodeAt(0));
const assignment = /\s*=(?![=>~])/y;
const update = /[ \t]*(?:\+\+|--|(?:\*\*|\|\||&&|\?\?|<<|>>>?|\/\/|[-+*/%&|^.])=)/y;
/** Matches at the end of `++a.b` or `--a["b"]`. */
const updatedBefore = /(?![.[(]|->)(?<=(?:\+\+|--)[\w$]{1,100}(?:(?:\.|->)[\w$]{1,100}|\[[^[\]\n]{0,100}\]){1,8})/y;

/** Two words or more. A single word, such as `name`, means different things in different files. */
const distinctive = /[a-z\d][A-Z]|[A-Za-z\d][-_:.][A-Za-z]/;
const plainName = /^[A-Za-z_][\w:.-]{1,79}$/;
const sqlStatement = /^\W*(select|insert|update|delete|replace|merge|create|alter|with)\s/i;
const sqlTable =
  /\b(?:(insert\s+(?:or\s+\w+\s+|ignore\s+)?into|(?:replace|merge)\s+into|delete\s+from|update(?=\s+\S+\s+set\b)|(?:create|alter)\s+table(?:\s+if\s+not\s+exists)?)|from|join)\s+(\\?["`[]?[a-z_]\w*(?:\\?["`\]]?\.\\?["`[]?\w+){0,3})/gi;

/** The first write and the first read of each name in a file. */
export function nameUsesOf(tokens: Tokens): NameUse[] {
  const { text, count, kinds, hashes, starts, ends, lines } = tokens;
  const uses = new Map<number, NameUse>();
  const textOf = (at: number, trim = 0) => text.slice((starts[at] as number) + trim, (ends[at] as number) - trim);
  const isIn = (names: Set<number>, at: number) => names.has(hashes[at] as number);

  function isFollowedBy(operator: RegExp, at: number) {
    operator.lastIndex = ends[at] as number;
    return operator.test(text);
  }

  /** `last` is the token that an assignment would follow. */
  function noteAccess(kind: NameKind, at: number, last: number, receiver: number) {
    note(kind, at, isFollowedBy(assignment, last), receiver);
    if (isFollowedBy(update, last) || isFollowedBy(updatedBefore, last)) note(kind, at, true, receiver);
  }

  function note(kind: NameKind, at: number, writes: boolean, receiver: number) {
    const actual = kind !== "event" && isIn(environments, receiver) ? "environment" : kind;
    const key = ((hashes[at] as number) + nameKinds.indexOf(actual) * 2 + +writes) | 0;
    if (uses.has(key)) return;
    const name = textOf(at, kinds[at] === quoted ? 1 : 0);
    const telling = actual === "event" || actual === "environment" || isIn(stores, receiver) || distinctive.test(name);
    if (telling && plainName.test(name)) uses.set(key, [actual, name, +writes, lines[at] as number]);
  }

  function noteTables(at: number) {
    const sql = textOf(at);
    if (!sqlStatement.test(sql)) return;
    for (const [, writes, table = ""] of sql.matchAll(sqlTable)) {
      const name = table.toLowerCase().replace(/[^\w.]/g, "");
      cached(uses, quickHash(`table ${name} ${!writes}`), () => ["table", name, +!!writes, lines[at]] as NameUse);
    }
  }

  for (let at = 2; at < count; at++) {
    const before = hashes[at - 1];
    if (kinds[at] === word) {
      // A field counts only when it is reached from outside its object, and is not a method being called.
      const receiver = receiverOf(tokens, at);
      if (receiver === undefined || hashes[at + 1] === openParenthesis || hashes[receiver] === dot) continue;
      const isTyped = hashes[receiver - 1] === colon && lines[receiver - 1] === lines[at];
      const isAnnotation = isTyped && /^[A-Z]/.test(textOf(at)) && isFollowedBy(assignment, at);
      if (!isIn(selves, receiver) && !isAnnotation) noteAccess("field", at, at, receiver);
    } else if (kinds[at] !== punctuation) {
      const verb = before === openParenthesis ? verbs.get(hashes[at - 2] as number) : undefined;
      if (verb) note(verb.kind, at, verb.writes, at - 4);
      else if (before === openBracket && hashes[at + 1] === closeBracket && kinds[at - 2] === word) {
        noteAccess("key", at, at + 1, at - 2);
      } else if ((ends[at] as number) - (starts[at] as number) > 14) noteTables(at);
    }
  }
  return [...uses.values()];
}

/** A name used in more files than this is common vocabulary, and not a contract between two places. */
const mostFiles: Record<NameKind, number> = { event: 24, table: 200, environment: 200, key: 16, field: 6 };

/** Names that some file reads and another writes. Events, tables, variables and keys come before fields. */
export function findSharedNames(
  files: Iterable<readonly [file: string, uses: NameUse[]]>,
): ReturnType<Graph["sharedNames"]> {
  const names = new Map<string, { name: string; kind: NameKind; writers: Site[]; readers: Site[] }>();
  for (const [file, uses] of files) {
    for (const [kind, name, writes, line] of uses) {
      const entry = cached(names, `${kind} ${name}`, () => ({ name, kind, writers: [], readers: [] }));
      (writes ? entry.writers : entry.readers).push({ file, line });
    }
  }
  return [...names.values()]
    .filter(({ kind, writers, readers }) => {
      const spread = new Set([...writers, ...readers].map(({ file }) => file)).size;
      // A field that every file which reads it also writes is each one's own.
      const fewest = kind === "field" ? writers.length + 1 : 2;
      return writers.length > 0 && readers.length > 0 && spread >= fewest && spread <= mostFiles[kind];
    })
    .sort((a, b) => nameKinds.indexOf(a.kind) - nameKinds.indexOf(b.kind) || compareText(a.name, b.name));
}
