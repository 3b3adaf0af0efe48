import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { scopeOf } from "../audit/audit.js";
import { UsageError } from "../contract/errors.js";
import { defined, type RunHooks, validate } from "../contract/options.js";
import { foldersOf } from "../jobs/folders.js";
import { withSession } from "../jobs/session.js";
import { loadConfig } from "../repo/config.js";
import { locateRepository } from "../repo/locate.js";
import { safeRelativePath } from "../repo/paths.js";
import type { Repository } from "../repo/types.js";
import { readCorpusFile } from "./corpus/file.js";
import { gitHubNameOf, readGitHubCorpus } from "./corpus/github.js";
import { snapshotWithout } from "./corpus/snapshot.js";
import { requireLedger } from "./ledger.js";
import { type AgentsmdOptions, type AgentsmdSettings, agentsmdOptionsSchema } from "./options.js";
import { studyCorpus } from "./pipeline.js";
import type { AgentsmdResult } from "./result.js";
import type { Study } from "./study.js";

const seeHelp = "See `redhanded agentsmd --help`.";

/**
 * Mines rules from a repository's code reviews, scores them on later ones, and writes a draft beside its ledger.
 * Called again with the same options, it goes on where it stopped. It never writes an AGENTS.md, commits or posts.
 */
export async function agentsmd({
  onEvent,
  signal,
  confirm,
  ...options
}: AgentsmdOptions = {}): Promise<AgentsmdResult> {
  const given = validate(agentsmdOptionsSchema, defined(options), "An option", seeHelp);
  checkTogether(given);
  const cwd = resolve(given.cwd ?? ".");
  const { repository } = await locateRepository([], cwd);
  const settings = { ...given, cwd, ...(await originOf(given, repository, cwd)) };
  return runAgentsmd(repository, settings, { onEvent, signal, confirm }, "start");
}

/** `settings` are resolved: they hold the absolute path of a corpus, or else a `repo`. */
export async function runAgentsmd(
  repository: Repository,
  settings: AgentsmdSettings,
  hooks: RunHooks,
  mode: "start" | "resume",
): Promise<AgentsmdResult> {
  const config = loadConfig(repository.root, hooks.onEvent);
  const fromFile = settings.corpus === undefined ? undefined : readCorpusFile(settings.corpus);
  const ledger = settings.scoreOnly ? requireLedger(await foldersOf(repository)) : undefined;
  const scope = scopeOf(repository, config, {});
  const inside = fromFile && safeRelativePath(relative(repository.root, realpathSync.native(fromFile.source)));
  if (inside) scope.outputs.push(inside);

  const request = { workflow: "agentsmd", repository, config, options: settings, hooks, mode };
  const snapshotIn = (parent: string) => snapshotWithout(settings.corpus, repository, scope, parent);
  return withSession({ ...request, takeSnapshot: snapshotIn }, async (session) => {
    const study: Study = { session, settings, limitations: [], shortfalls: new Set(), rejected: [] };
    session.emit({ type: "stage", stage: "corpus" });
    const corpus = fromFile ?? (await readGitHubCorpus(study, settings.repo ?? ""));
    return studyCorpus(study, { corpus, ledger, scope });
  });
}

function checkTogether({ corpus, repo, mineOnly, scoreOnly, scoreSample, ab, abTasks }: AgentsmdSettings): void {
  const clashes = [
    corpus && repo && "--corpus and --repo each name the reviews to read; give one.",
    mineOnly &&
      (scoreOnly || scoreSample || ab) &&
      "--mine-only stops before --score-only, --score-sample and --ab would start.",
    abTasks && !ab && "--ab-tasks needs --ab.",
  ];
  for (const clash of clashes) if (clash) throw new UsageError(clash, seeHelp);
}

async function originOf({ corpus, repo, scoreOnly }: AgentsmdSettings, repository: Repository, cwd: string) {
  if (corpus) return { corpus: resolve(cwd, corpus) };
  if (repo) return { repo };
  return scoreOnly ? requireLedger(await foldersOf(repository)).origin : { repo: await gitHubNameOf(repository) };
}
