import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { Workspace } from "../sandbox/types.js";
import { strippedFile } from "../sandbox/typescript/index.js";
import { parseObject, textOf } from "./project.js";
import type { Coverage } from "./types.js";

const v8Report = z.object({ result: z.array(z.object({ url: z.string(), functions: z.unknown() })) });
const range = z.object({ startOffset: z.number(), endOffset: z.number(), count: z.number() });
const v8Functions = z.array(z.object({ ranges: z.array(range) }));

/** Has V8 count what runs in `file`, in every Node process that a command starts. */
export function v8Coverage(workspace: Workspace, file: string | undefined) {
  if (!file || !/(?<!\.d)\.[cm]?[jt]s$/.test(file)) return { prefix: [], env: {}, read: async () => undefined };
  const path = posix.join(workspace.root, file);
  const folder = `${workspace.scratch}/v8`;
  // Each process writes a file with a name of its own, and a workspace cannot list them.
  const gather =
    'dir=$1; shift; rm -rf "$dir"; NODE_V8_COVERAGE=$dir "$@"; status=$?; for file in "$dir"/*.json; do cat "$file"; echo; done >"$dir.jsonl" 2>/dev/null; exit $status';
  return {
    prefix: ["sh", "-c", gather, "sh", folder],
    env: { REDHANDED_COVER: path } as Record<string, string>,
    async read(): Promise<Coverage | undefined> {
      const scripts = (await textOf(workspace, `${folder}.jsonl`))
        .split("\n")
        .flatMap((line) => v8Report.safeParse(parseObject(line)).data?.result ?? []);
      if (scripts.length === 0) return undefined;
      const loads = scripts
        .filter(({ url }) => url === path || pathOf(url) === path)
        .map(({ functions }) => ({ functions: v8Functions.safeParse(functions).data ?? [] }));
      if (loads.length === 0) return { loaded: false, ran: [], missed: [] };
      const stripped = await textOf(workspace, `${workspace.scratch}/${strippedFile}`);
      const source = stripped || (await textOf(workspace, file));
      // Offsets into code that some other loader transformed say nothing about the file's own lines.
      if (loads.some(({ functions }) => functions[0]?.ranges[0]?.endOffset !== source.length)) return undefined;
      return linesOf(
        source,
        loads.map(({ functions }) => functions),
      );
    },
  };
}

function pathOf(url: string): string | undefined {
  try {
    return fileURLToPath(url);
  } catch {
    return undefined;
  }
}

const [uncalled, skipped, run] = [0, 1, 2];

/** Whether this is all that is left of a line that only declares a function, once the function is taken out. */
function onlyDeclares(code: string): boolean {
  return !/[^\s;,]/.test(
    code.replace(/(?<![\w$.])(?:[\w$.]+\s*[=:]|(?:export|default|const|let|var|static|async)\b)/g, ""),
  );
}

function linesOf(source: string, loads: z.infer<typeof v8Functions>[]): Coverage {
  const states = new Uint8Array(source.length);
  for (const functions of loads) {
    const own = new Uint8Array(source.length);
    // V8 lists outer ranges before those inside them.
    for (const { ranges } of functions) {
      ranges.forEach(({ startOffset, endOffset, count }, index) => {
        own.fill(count > 0 ? run : index === 0 ? uncalled : skipped, startOffset, endOffset);
      });
    }
    own.forEach((state, at) => {
      states[at] = Math.max(state, states[at] ?? 0);
    });
  }
  const coverage: Coverage = { loaded: true, ran: [], missed: [] };
  let start = 0;
  source.split("\n").forEach((line, index) => {
    const own = states.subarray(start, start + line.length);
    start += line.length + 1;
    if (!/\w/.test(line) || /^\s*(\/\/|\/?\*)/.test(line)) return;
    const executed = line.replace(/./gs, (char, at) => (own[at] === run ? char : ""));
    const isMissed = !/\w/.test(executed) || (own.includes(uncalled) && onlyDeclares(executed));
    (isMissed ? coverage.missed : coverage.ran).push(index + 1);
  });
  return coverage;
}

interface Span {
  start: number;
  end: number;
  count: number;
}

/** From counted spans of lines that do not nest. A line ran if any span that touches it did. */
export function coverageOfSpans(spans: Span[]): Coverage {
  const ran = linesIn(spans.filter(({ count }) => count > 0));
  return { loaded: true, ran: [...ran], missed: [...linesIn(spans)].filter((line) => !ran.has(line)) };
}

const lastLine = 1_000_000;

function linesIn(spans: Span[]): Set<number> {
  const lines = new Set<number>();
  let line = 1;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    for (line = Math.max(line, start); line <= Math.min(end, lastLine); line++) lines.add(line);
  }
  return lines;
}
