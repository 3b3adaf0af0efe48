import { beforeAll, describe, expect, test } from "vitest";
import { type RulesResult, runRules } from "../../src/checks/rules/index.js";
import { buildGraph } from "../../src/graph/index.js";
import { readText } from "../../src/repo/text.js";
import { makeFolder } from "../support/folders.js";
import { snapshotOf } from "../support/snapshot.js";

/** A small repository. A comment of `// !` or `# !` marks each line on which the rule must report. */
type Case = Record<string, string>;

interface Cases {
  flags: [Case, ...Case[]];
  /** Where the rule is less sure, and must give a lead and no finding. */
  leads?: Case[];
  spares: [Case, ...Case[]];
}

export function checkRule(id: string, { flags, leads = [], spares }: Cases): void {
  const cases = [
    ...flags.map((files) => ({ verb: "flags", files, as: "finding" })),
    ...leads.map((files) => ({ verb: "gives a lead for", files, as: "lead" })),
    ...spares.map((files) => ({ verb: "spares", files, as: undefined })),
  ];
  let run: Awaited<ReturnType<typeof prepare>>;
  describe(id, () => {
    beforeAll(async () => {
      run = await prepare(cases.map(({ files }) => files));
    });
    for (const [index, { verb, files, as }] of cases.entries()) {
      test(`${verb} ${Object.values(files).at(-1)?.replace(/\s+/g, " ").slice(0, 80)}`, async () => {
        const result = await run(index);
        const marked = Object.entries(files).flatMap(([path, text]) =>
          text.split("\n").flatMap((line, at) => (/(\/\/|#) !$/.test(line) ? `${as} ${index}/${path}:${at + 1}` : [])),
        );
        expect(marked.length > 0).toBe(as !== undefined);
        expect(reportsOf(id, result).sort()).toEqual(marked.sort());
        // A case that did not parse would be spared by every rule.
        if (id !== "syntax-error") expect([...result.failures, ...reportsOf("syntax-error", result)]).toEqual([]);
      });
    }
  });
}

/** Parses all the cases at once, and returns the function that runs the rules on one of them alone. */
export async function prepare(cases: Case[]) {
  const files = cases.flatMap((each, index) => Object.entries(each).map(([path, text]) => [`${index}/${path}`, text]));
  const snapshot = await snapshotOf(Object.fromEntries(files));
  const options = { cacheDir: makeFolder() };
  const graph = await buildGraph(snapshot, options);
  await runRules(snapshot, graph, options);
  return async (index: number) => {
    const own = snapshot.files.filter(({ path }) => path.startsWith(`${index}/`));
    const result = await runRules({ ...snapshot, files: own }, graph, options);
    for (const { file, startLine, endLine, quote, promise } of result.findings) {
      const linesOf = (path: string) => readText(snapshot, path).split("\n");
      expect(quote).toBe(
        linesOf(file)
          .slice(startLine - 1, endLine)
          .join("\n")
          .trim(),
      );
      if (promise) expect(promise.quote).toBe(linesOf(promise.file)[promise.line - 1].trim());
    }
    return result;
  };
}

export function reportsOf(id: string, { findings, leads }: RulesResult): string[] {
  return [
    ...findings
      .filter(({ source }) => source === `rule:${id}`)
      .map(({ file, startLine }) => `finding ${file}:${startLine}`),
    ...leads.filter(({ code }) => code === `rule:${id}`).map(({ file, line }) => `lead ${file}:${line}`),
  ];
}
