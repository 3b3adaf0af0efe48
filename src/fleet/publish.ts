import { rmSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../contract/hash.js";
import type { Usage } from "../contract/job.js";
import { groupBy } from "../contract/lists.js";
import type { AuditResult } from "../contract/result.js";
import { writeAtomically } from "../repo/stored.js";
import { defaultReportPath, renderReport } from "../report/index.js";
import { caveatsOf, coverageOf } from "../report/overview.js";
import { nameOf } from "./repos.js";
import { type Row, renderRollUpHtml, renderRollUpMarkdown } from "./roll-up.js";
import type { FleetResult, RepoProgress } from "./types.js";

const formats = ["markdown", "html", "json"] as const;

/** Writes each repository's usual report in a folder of its own, and then the roll-up. */
export class Publisher {
  readonly #rows: Row[] = [];
  readonly #namesakes: Map<string, unknown[]>;

  constructor(
    private readonly out: string,
    repos: { address: string }[],
  ) {
    this.#namesakes = groupBy(repos, ({ address }) => nameOf(address).toLowerCase());
  }

  async add(progress: RepoProgress, address: string, audited: AuditResult | undefined): Promise<void> {
    const name = nameOf(address);
    const isShared = (this.#namesakes.get(name.toLowerCase())?.length ?? 0) > 1;
    const folder = isShared ? `${name}-${hashOf(address).slice(0, 6)}` : name;
    const pathOf = (format: (typeof formats)[number]): string => join(this.out, folder, defaultReportPath(format));
    if (!audited) {
      // An earlier audit's report must not pass for this one's.
      for (const format of formats) rmSync(pathOf(format), { force: true });
      this.#rows.push({ result: { ...progress, findings: [] }, notes: [] });
      return;
    }
    const result = { ...audited, usage: progress.usage, report: pathOf("markdown") };
    for (const format of formats) writeAtomically(pathOf(format), await renderReport(format, result));
    this.#rows.push({
      result: { ...progress, findings: result.findings, report: result.report },
      folder,
      notes: [`${coverageOf(result.files)}.`, ...caveatsOf(result).map(({ headline }) => headline)],
    });
  }

  finish(id: string, usage: Usage): FleetResult {
    const repos = this.#rows.map(({ result }) => result);
    const status = repos.every((repo) => repo.status === "complete") ? "complete" : "partial";
    const result: FleetResult = {
      schemaVersion: 1,
      status,
      id,
      usage,
      repos,
      report: join(this.out, "FLEET_REPORT.md"),
    };
    writeAtomically(result.report, renderRollUpMarkdown(result, this.#rows));
    writeAtomically(join(this.out, "FLEET_REPORT.html"), renderRollUpHtml(result, this.#rows));
    return result;
  }
}
