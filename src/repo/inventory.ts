import { posix } from "node:path";
import { doesArithmetic } from "./arithmetic.js";
import type { FileType } from "./languages.js";
import { isTestPath } from "./paths.js";
import { countOf } from "./text.js";
import type { SnapshotFile } from "./types.js";

export type Description = Pick<SnapshotFile, "language" | "kind" | "tier" | "tierReason" | "calculates" | "lines">;

/** What a file is, from its own name and text. `tiers.ts` then adds what the rest of the repository says of it. */
export function describe(path: string, text: string, { language, family }: FileType): Description {
  const kind = kindOf(path, text, family);
  const calculates = family === "source" && kind !== "test" && doesArithmetic(text, language);
  const lines = countOf(text, "\n") + (text === "" || text.endsWith("\n") ? 0 : 1);
  const facts = { language, kind, calculates, lines };
  if (kind !== "source") return { ...facts, tier: 3, tierReason: kind };
  if (isEntryPoint(path, text)) return { ...facts, tier: 1, tierReason: "entry point" };
  if (calculates) return { ...facts, tier: 1, tierReason: "calculates" };
  if (centralName.test(path)) return { ...facts, tier: 1, tierReason: "central code" };
  return { ...facts, tier: 2, tierReason: "source" };
}

const generatedName =
  /(\.pb(\.gw)?\.(go|cc|h)|_pb2(_grpc)?\.pyi?|[._]generated\.\w+|\.(g|freezed)\.dart|\.designer\.cs)$/i;
const generatedMark =
  /^[ \t]*(\/\/|\/?\*|#|--|<!--|;|""")[^\w\n]*(@generated\b|(?<=<)auto-?generated\b|(code |auto-?|automatically )?generated\b.*\bdo not (edit|modify)|this (file|code) (is|was|has been) (auto-?|automatically )?generated\b)/im;
/** Ordinary comments use these words too, so they count only where they open a sentence, before any code. */
const generatedWords =
  /^\W*(auto-?generated(\s*([^\w\s]|$)| (by|from|with|using|via|on|at|file|code|do not)\b)|(auto-?|automatically )?generated (by|from|automatically)\b)/i;
const blockComment = /^[ \t]*(\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|<!--[\s\S]*?-->)/gm;
const beforeCode = /^\s*(\/\/|\/?\*|#|--|<[!?]|;|"""|["']use \w+["']|package |$)/;
const migration = /(^|\/)(migrations?|db\/migrate|alembic\/versions)\/(.*\/)?([vV]?\d|[0-9a-f]{12}_|[^/]*\.sql$)/i;
const toolSettings = /(^|\/)(\.\w+rc\.[cm]?js|[\w-]+\.config\.[cm]?[jt]s|[\w-]+\.gradle\.kts)$/;

function kindOf(path: string, text: string, family: FileType["family"]): SnapshotFile["kind"] {
  if (isTestPath(path)) return "test";
  if (family !== "source") return family;
  if (generatedName.test(path) || saysGenerated(text.slice(0, 1000))) return "generated";
  if (migration.test(path)) return "migration";
  return toolSettings.test(path) && !/(^|\/)(src|lib|app)\//.test(path) ? "config" : "source";
}

function saysGenerated(head: string): boolean {
  if (generatedMark.test(head)) return true;
  let isMidSentence = false;
  const withoutBareLines = (block: string): string =>
    block.replace(/^.+/gm, (line) => (beforeCode.test(line) ? line : ""));
  for (const line of head.replace(blockComment, withoutBareLines).split("\n")) {
    if (!beforeCode.test(line)) return false;
    if (generatedWords.test(line) && !(isMidSentence && /^\W*[a-z]/.test(line))) return true;
    isMidSentence = /^\W+\w.* \w+,?$/.test(line) && !line.startsWith("#!");
  }
  return false;
}

const startsProgram =
  /^(if __name__ == ["']__main__["']|func main\(\)|(pub )?(async )?fn main\(\)|int main\(|fun main\(|[ \t]*(public )?static (async )?\w+ [mM]ain\()/m;

function isEntryPoint(path: string, text: string): boolean {
  if (/^(main|__main__|cli|server|app|program|manage|[aw]sgi)$/i.test(posix.parse(path).name)) return true;
  if (/^((src|lib|source|dist)\/)?index\.\w+$|(^|\/)src\/lib\.rs$/.test(path)) return true;
  return text.startsWith("#!") || startsProgram.test(text);
}

const centralName =
  /(^|[/._-])(core|engine|domain|services?|controllers?|handlers?|routes?|routers?|middlewares?|auth[nz]?|authentication|authori[sz]ation|permissions?|security|payments?|billing)[/._-]|[a-z](Service|Controller|Handler|Router|Engine)\.\w+$/;
