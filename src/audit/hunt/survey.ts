import { hashOf } from "../../contract/hash.js";
import { chunk, groupBy } from "../../contract/lists.js";
import { whyUnanswered } from "../../jobs/asker.js";
import { bullets, section } from "../../jobs/prompt.js";
import { describeStaff } from "../../jobs/staff.js";
import { readStored, writeStored } from "../../repo/stored.js";
import type { SnapshotFile } from "../../repo/types.js";
import { memoPath } from "../memo.js";
import { context, type RepositoryModel } from "../roles/context.js";
import type { Scene } from "../scene.js";
import { lineAt } from "../source.js";
import { type Exhibit, enclosing, exhibit } from "./exhibits.js";
import { type Hunt, questionFor } from "./pass.js";
import { reviewPass } from "./review.js";
import type { Unit } from "./units.js";

const foundation =
  /^(readme[^/]*|package\.json|pyproject\.toml|go\.mod|cargo\.toml|pom\.xml|build\.gradle(\.kts)?|composer\.json|gemfile|[^/]+\.sln)$/i;

/** The dangerous operations that the catalogs' patterns find, by file. */
export type Sinks = Map<string, { line: number; name: string }[]>;

export function findSinks({ files, catalogs, source }: Scene): Sinks {
  const found = files
    .filter(({ tier }) => tier !== 3)
    .map((file) => [file.path, catalogs.sinksIn(file, source.text(file.path))] as const);
  return new Map(found.filter(([, sinks]) => sinks.length > 0));
}

/**
 * The model of the repository. It rests on the README and manifests, the entry points, the folders and which files
 * have which sinks, and is asked for again only when one of those changes. The audit goes on without it.
 * Without `mayAsk`, only a model that is already paid for is used. A failed job does not leave the run partial, so it
 * is not paid for again by a run that has none of the `units` left to review.
 */
export async function survey(
  hunt: Hunt,
  sinks: Sinks,
  units: Unit[],
  mayAsk: boolean,
): Promise<RepositoryModel | undefined> {
  const { scene, reserve } = hunt;
  const { snapshot, source, session, desk, jobSize, record, settings } = scene;
  const code = snapshot.files.filter(({ kind }) => kind === "source");
  const foundations = [
    ...snapshot.files.filter(({ path }) => foundation.test(path)),
    ...code.filter(({ tierReason }) => tierReason.includes("entry point")),
  ].slice(0, 12);
  const hashes = source.hashes(foundations.map(({ path }) => path));
  const folders = groupBy(code, ({ path }) => path.slice(0, path.lastIndexOf("/") + 1) || "./");
  const sinkNames = [...sinks].map(([file, found]) => [file, [...new Set(found.map(({ name }) => name))].sort()]);
  const key = hashOf(hashes, [...folders.keys()], sinkNames);
  const fitted = (texts: string[]): string[] => chunk(texts, jobSize / 3, ({ length }) => length)[0] ?? [];
  const listed = ([folder, inside]: [string, SnapshotFile[]]): string =>
    code.length <= 400
      ? `${folder} ${inside.map(({ path }) => path.split("/").at(-1)).join(", ")}`
      : `${folder} (${inside.length} files)`;

  const failurePath = memoPath(scene, ["survey failed", describeStaff(session.staff)]);
  const earlier = settings.refresh ? undefined : readStored<{ reason: string }>(failurePath, 1)?.reason;
  const isReviewed = (): boolean => session.asker.unanswered(questionFor(hunt, reviewPass(hunt, units))).length === 0;
  const failure = earlier && isReviewed() ? earlier : undefined;

  session.emit({ type: "stage", stage: "context" });
  const outcomes = await session.asker.ask({
    role: context,
    subjects: [{ key }],
    pack: (open) => (mayAsk && !failure ? [open] : []),
    desk,
    reserve,
    draft: () => ({
      label: "model the repository",
      files: hashes,
      sections: [
        section("Its source files", bullets(fitted([...folders].map(listed)))),
        section(
          "Sinks that a text search found",
          bullets(
            fitted([...sinks].flatMap(([file, found]) => found.map(({ line, name }) => `${file}:${line} ${name}`))),
          ),
        ),
        section(
          "Where to start",
          ...fitted(foundations.map(({ path }) => source.show({ file: path, startLine: 1, endLine: 150 }))),
        ),
      ],
    }),
  });
  const outcome = outcomes.get(key);
  if (outcome?.kind === "answered") return outcome.answer;
  if (outcome?.kind === "waiting" || settings.dryRun) return undefined;
  if (outcome?.kind === "failed") writeStored(failurePath, 1, { reason: whyUnanswered(outcome) });
  const skipped = mayAsk ? whyUnanswered(outcome) : "the budget went to the review";
  const failed = outcome?.kind === "failed" ? whyUnanswered(outcome) : failure;
  const why = failed ? `${failed}. --refresh asks again` : skipped;
  record.limitations.push(`There was no model of the repository, so no routes were walked: ${why}.`);
  return undefined;
}

/** Each sink with all its routes, so that one hunter can see which of them skips a check. */
export function routeExhibits(scene: Scene, model: RepositoryModel): Exhibit[] {
  const { source } = scene;
  const locate = (site: { file: string; line: number; what: string }) => {
    const file = source.resolve(site.file);
    return file ? [{ ...site, file }] : [];
  };
  const name = ({ file, line, what }: { file: string; line: number; what: string }): string =>
    `${file}:${line} (${what})`;

  return (model.sinks ?? []).flatMap((sink) => {
    const routes = sink.routes
      .map((route) => ({ ...route, hops: route.hops.flatMap(locate) }))
      .filter(({ hops }) => hops.length > 0);
    const sites = [...locate(sink), ...routes.flatMap(({ hops }) => hops)];
    if (routes.length === 0 || !sites.some(({ file }) => source.file(file)?.inScope)) return [];
    const caption = [
      `${name(sink)} is reached by:`,
      ...routes.map((route) => `   - ${route.name}: ${route.hops.map(name).join(" → ")}`),
    ].join("\n");
    // A short file is shown whole: the guard is often registered far from the handler.
    const places = sites.map((site) =>
      (source.file(site.file)?.lines ?? 0) <= 150 ? source.whole(site.file) : enclosing(scene, lineAt(site), 25),
    );
    return [
      exhibit(
        scene,
        caption,
        [...groupBy(places, (place) => JSON.stringify(place)).values()].flatMap((same) => same.slice(0, 1)),
      ),
    ];
  });
}
