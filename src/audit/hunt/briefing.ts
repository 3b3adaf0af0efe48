import { posix } from "node:path";
import { isUpheld, overlaps, type Place } from "../../contract/finding.js";
import { chunk, groupBy, unique } from "../../contract/lists.js";
import type { Diagnostic } from "../../contract/result.js";
import type { GraphSymbol } from "../../graph/types.js";
import { bullets, fenced, section } from "../../jobs/prompt.js";
import { selfAndParents } from "../../repo/paths.js";
import type { RepositoryModel } from "../roles/context.js";
import type { Scene } from "../scene.js";
import { lineAt } from "../source.js";
import type { StaticResults } from "../static-checks.js";

const callersShown = 3;
const testsShown = 10;
const docLinesShown = 12;

/** The background that every hunter gets around its code. None of it is part of a job's id. */
export class Briefing {
  model?: RepositoryModel;
  readonly #leads: Map<string, Diagnostic[]>;
  readonly #advisories: string[];
  readonly #readmes: Map<string, string[]>;

  constructor(
    private readonly scene: Scene,
    { leads, checks }: StaticResults,
  ) {
    const earlier = scene.history.findings
      .filter((finding) => finding.source === "hunter" && isUpheld(finding))
      .map(
        ({ file, startLine, title }): Diagnostic => ({
          file,
          line: startLine,
          kind: "lead",
          message: `An earlier audit found this near here; report it again if it is still so: ${title}`,
        }),
      );
    this.#leads = groupBy([...earlier, ...leads], ({ file }) => file);
    this.#advisories = checks.flatMap(({ tool, diagnostics }) =>
      tool === "osv" ? diagnostics.map(({ code, message }) => `${code} ${message}`) : [],
    );
    this.#readmes = groupBy(
      scene.snapshot.files.map(({ path }) => path).filter((path) => /(^|\/)readme[^/]*$/i.test(path)),
      (path) => posix.dirname(path),
    );
  }

  /** What the repository is, and what the user is after. */
  overview(): string[] {
    const { snapshot, settings } = this.scene;
    return [
      section(
        "The repository",
        this.model?.purpose ?? undefined,
        this.model?.architecture ?? undefined,
        bullets(this.model?.invariants ?? []),
        snapshot.absent.length > 0 &&
          `These submodules are not checked out, which is no bug: ${snapshot.absent.join(", ")}.`,
      ),
      settings.issue
        ? section(
            "The reported symptom",
            "Hunt for what causes this, and report only bugs that bear on it.",
            fenced(settings.issue),
          )
        : "",
    ];
  }

  /** The typical mistakes, leads, neighbours and docs of some code. */
  background(places: Place[]): string[] {
    const { catalogs, source, stages } = this.scene;
    const files = unique(places.map(({ file }) => file));
    const entries = stages.catalogs ? catalogs.forFiles(files.flatMap((file) => source.file(file) ?? [])) : [];
    const isShown = (place: Place): boolean => places.some((shown) => overlaps(shown, place));
    const leads = files
      .flatMap((file) => this.#leads.get(file) ?? [])
      .filter((lead) => isShown(lineAt(lead)))
      .map(({ file, line, code, message }) => `${file}:${line} ${code ?? ""} ${message}`);
    return [
      section(
        "Typical mistakes in this stack",
        entries.length > 0 && "Reminders, not the limits of the hunt.",
        ...this.#fitted(
          entries.map(({ text }) => text),
          4,
        ),
      ),
      section(
        "Leads from other tools",
        leads.length > 0 && "Most are harmless. Report one only if it is a real bug.",
        bullets(this.#fitted(leads, 16)),
      ),
      section(
        "Advisories for the locked dependencies",
        this.#advisories.length > 0 && "Report code that uses the affected feature.",
        bullets(this.#fitted(this.#advisories, 24)),
      ),
      section("What this code uses", ...this.#fitted(this.#contracts(files, isShown), 8)),
      section("Where this code is used", bullets(this.#fitted(this.#callers(files, isShown), 12))),
      this.promises(places),
    ];
  }

  /** The docs and tests that speak of some code. */
  promises(places: Place[]): string {
    const files = unique(places.map(({ file }) => file));
    const folders = unique([...files.flatMap((file) => selfAndParents(file).slice(1)), "."]);
    const readmes = folders.flatMap((folder) => this.#readmes.get(folder) ?? []).slice(-6);
    const tests = this.scene.graph
      .testsFor(files, testsShown)
      .slice(0, testsShown)
      .map(({ file }) => file);
    return section("Where to look for promises", bullets([...readmes, ...tests]));
  }

  #contracts(files: string[], isShown: (place: Place) => boolean): string[] {
    const { graph, source } = this.scene;
    const calls = files
      .flatMap((file) => graph.callsFrom(file))
      .filter((call) => !call.guess && isShown(lineAt(call)) && !isShown(call.to));
    const contractOf = ({ file, startLine, docLine = startLine, signature }: GraphSymbol): string => {
      const doc = source
        .lines(file)
        .slice(docLine - 1, startLine - 1)
        .slice(0, docLinesShown);
      return `${file}:${startLine}\n${fenced([...doc, signature].join("\n"))}`;
    };
    return [...groupBy(calls, ({ to }) => to.id).values()]
      .sort((a, b) => b.length - a.length)
      .slice(0, 60)
      .flatMap(([call]) => (call ? contractOf(call.to) : []));
  }

  #callers(files: string[], isShown: (place: Place) => boolean): string[] {
    const { graph, source } = this.scene;
    const calls = files
      .flatMap((file) => graph.callsInto(file))
      .filter(
        (call) => !call.guess && source.file(call.file)?.kind !== "test" && isShown(call.to) && !isShown(lineAt(call)),
      );
    return [...groupBy(calls, ({ to }) => to.id).values()]
      .flatMap((sites) => sites.slice(0, callersShown))
      .slice(0, 80)
      .map(({ file, line }) => `${file}:${line}: ${source.lines(file)[line - 1]?.trim().slice(0, 160)}`);
  }

  /** As many as fit in one `part`th of a job's size. */
  #fitted(texts: string[], part: number): string[] {
    const room = this.scene.jobSize / part;
    return (
      chunk(
        texts.filter(({ length }) => length <= room),
        room,
        ({ length }) => length,
      )[0] ?? []
    );
  }
}
