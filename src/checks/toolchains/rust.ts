import { posix } from "node:path";
import { z } from "zod";
import { cached } from "../../graph/collections.js";
import { objectOf, readToml, textsOf } from "../../graph/settings.js";
import { asGap } from "./messages.js";
import { foldersAbove } from "./project.js";
import type { Session } from "./session.js";
import type { Check, Message, Remark, Toolchain } from "./types.js";

export const rust: Toolchain = {
  programs: [
    { name: "Rust", program: "cargo", howToGet: "https://rustup.rs" },
    { name: "Clippy", program: "cargo-clippy", howToGet: "rustup component add clippy" },
  ],
  detect(project) {
    const workspaces = new Map<string, unknown>();
    const workspaceIn = (dir: string) =>
      cached(workspaces, dir, () => readToml(project.text(dir, "Cargo.toml")).workspace);
    const rootOf = (crate: string) =>
      [crate, ...foldersAbove(crate)].find((dir) => workspaceIn(dir) && !excludes(workspaceIn(dir), dir, crate)) ??
      crate;
    const roots = new Set(project.packages(/\.rs$/, /^Cargo\.toml$/).map(([crate]) => rootOf(crate)));
    return [...roots].flatMap((dir) => [
      cargo(dir, "check", [], ({ code }) => !code?.startsWith("clippy::")),
      cargo(dir, "clippy", ["--", "-Aclippy::style", "-Aclippy::complexity", "-Aclippy::perf"], ({ code }) =>
        /^clippy::/.test(code ?? ""),
      ),
    ]);
  },
};

/** As Cargo has it: under an excluded folder, and not under one that `members` spells out. */
function excludes(workspace: unknown, dir: string, crate: string): boolean {
  const isUnder = (list: unknown) => textsOf(list).some((path) => `${crate}/`.startsWith(posix.join(dir, path, "/")));
  return isUnder(objectOf(workspace).exclude) && !isUnder(objectOf(workspace).members);
}

const lineSchema = z.object({
  message: z.object({
    level: z.string(),
    message: z.string(),
    code: z.object({ code: z.string() }).nullable(),
    spans: z.array(
      z.object({
        file_name: z.string(),
        line_start: z.number(),
        is_primary: z.boolean(),
        label: z.string().nullable(),
      }),
    ),
    children: z.array(z.object({ message: z.string() })),
  }),
});

const unbuildable =
  /no matching package|failed to (download|load|read|run custom build|parse lock)|feature `.*` is required|lock file version|is not supported by|linker .* not found|no default is configured/;

function cargo(dir: string, subcommand: string, rest: string[], isOwn: (remark: Remark) => boolean): Check {
  const argv = ["cargo", subcommand, "--offline", "--workspace", "--quiet", "--message-format=json", ...rest];
  return {
    tool: `cargo ${subcommand}`,
    dir,
    command: argv.join(" "),
    async run(session) {
      const { stdout, code } = await session.run(argv);
      const lines = stdout
        .split("\n")
        .filter((line) => line.startsWith('{"reason":"compiler-message"') && line.endsWith("}"));
      const said = lines
        .flatMap((line) => session.json(lineSchema, line).message)
        .filter(({ spans }) => spans.length > 0);
      if (code !== 0 && !said.some(({ level }) => level === "error")) throw session.failure(unbuildable);
      const messages = said.map((each) => classify(each, session));
      const own = messages.filter((message) => message.kind === "gap" || isOwn(message));
      const isBlocked = messages.some(({ kind }) => kind === "error") && !own.some(({ kind }) => kind === "error");
      return isBlocked ? [...own, { kind: "gap", message: "The code does not compile." }] : own;
    },
  };
}

/** An unstable feature, a missing crate, or a crate built by another compiler. */
const lacking = /^E0(463|514|554|635|658)$/;
const unresolved = /^E0(405|412|422|425|432|433|599)$/;
/** Errors with no code that are the compiler's own. The rest come from macros, which may want a database or a variable. */
const parserErrors =
  /^(expected |unexpected |unclosed |mismatched closing|this file contains an unclosed|unterminated |unknown start of token|cannot find macro|invalid format string|\d+ positional argument|argument never used|lifetime may not)/;

function classify(said: z.infer<typeof lineSchema>["message"], session: Session): Message {
  const span = said.spans.find(({ is_primary }) => is_primary);
  const code = said.code?.code;
  const file = span && session.place(span.file_name);
  const message = span?.label ? `${said.message}: ${span.label}` : said.message;
  const remark: Remark = {
    file,
    line: span?.line_start ?? 1,
    code,
    message,
    kind: "error",
    cascades: unresolved.test(code ?? ""),
  };
  // A lint that the project denies is still a lint.
  if (said.level !== "error" || (code && !/^E\d+$/.test(code))) return { ...remark, kind: "lead", cascades: true };
  if (!file || (code ? lacking.test(code) : !parserErrors.test(message))) return asGap(remark);
  if (said.children.some((child) => child.message.includes("configured out"))) return asGap(remark);
  if (code !== "E0583") return remark;
  const wanted = said.children.flatMap((child) => [...child.message.matchAll(/"([^"]+\.rs)"/g)]);
  return wanted.some(([, path = ""]) => session.project.mayLack(posix.join(session.dir, path)))
    ? asGap(remark)
    : remark;
}
