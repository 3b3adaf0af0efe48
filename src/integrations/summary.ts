import { quoteForShell } from "../audit/desk.js";
import { count, listSome } from "../contract/words.js";
import { branchCommands, factLines } from "../report/facts.js";
import { maskSecrets } from "../report/secrets.js";
import { figure, oneLine, shorten } from "../report/text.js";
import { nameOf } from "./matrix/types.js";
import type { Cluster, IntegrationsResult, Repair } from "./result.js";

export function summaryLines(result: IntegrationsResult): string[] {
  const { stop, profile, counts, rebake, repairs, branch, limitations } = result;
  if (profile && !stop) return [`${profile} is confirmed. Triage with \`redhanded integrations\`.`];
  const paragraphs = [
    stop ? [`Stopped (${stop.reason}). ${stop.detail}`] : [],
    counts ? triageLines(result, 20) : [],
    repairs?.flatMap(repairLines) ?? [],
    branch ? [`The repairs are on ${branch}. Nothing was pushed.`, ...factLines(branchCommands(branch, "HEAD"))] : [],
    rebake ? ["To replace the drifted goldens, run these yourself:", ...rebake.map((line) => `  ${line}`)] : [],
    counts ? [] : limitations,
  ];
  const lines = paragraphs.filter((paragraph) => paragraph.length > 0).flatMap((paragraph) => ["", ...paragraph]);
  return maskSecrets(lines.slice(1).join("\n")).split("\n");
}

/** It holds nothing that changes between replays, so a gate can show it. */
export function triageLines(result: IntegrationsResult, mostClusters: number): string[] {
  const { counts, clusters, notRun = [], limitations, ledger = "", grid = "", repairs } = result;
  if (!counts) return [];
  const red = counts.fail + counts.partial;
  const tally = `${figure(counts.pass)} green, ${figure(red)} red, ${figure(counts.skipped)} skipped, ${figure(counts.notrun)} not run`;
  const regressions = clusters.filter((cluster) => cluster.class === "regression").map(({ id }) => id);
  const chosen = regressions.slice(0, 3).join(",");
  return [
    `${count(counts.cells, "cell")}: ${tally}.${clusters.length > 0 ? ` ${count(clusters.length, "cluster")}:` : ""}`,
    ...clusters.slice(0, mostClusters).flatMap(clusterLines),
    ...(clusters.length > mostClusters
      ? ["", `…and ${figure(clusters.length - mostClusters)} more in the ledger.`]
      : []),
    "",
    ...(notRun.length > 0 ? [`Not run, and so not green: ${listSome(notRun.map(nameOf))}.`] : []),
    ...limitations.map((limitation) => shorten(limitation.split("\n")[0] ?? "", 400)),
    ...factLines([
      ["Grid", grid],
      ["Ledger", ledger],
    ]),
    ...(chosen && !repairs
      ? [
          `To repair those you choose: redhanded integrations --from-ledger ${quoteForShell(ledger)} --clusters ${chosen}`,
        ]
      : []),
  ];
}

function clusterLines({ id, class: kind, cells, signature, reason }: Cluster): string[] {
  return [
    "",
    `${id}  ${kind.padEnd(10)}  ${count(cells.length, "cell")}: ${oneLine(listSome(cells.map(nameOf), 3))}`,
    `        ${shorten(signature, 220)}`,
    `        ${shorten(oneLine(reason), 220)}`,
  ];
}

function repairLines({ cluster, outcome, reason, commit, diff }: Repair): string[] {
  const suggestion = diff ? ["Suggested, and not tested:", ...diff.trimEnd().split("\n")] : [];
  const details = [...reason.split("\n").slice(0, 8), ...suggestion].map((line) => `        ${line}`);
  return [`${cluster}  ${outcome}${commit ? ` in ${commit.slice(0, 7)}` : ""}`, ...details];
}
