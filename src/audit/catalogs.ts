import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { parse } from "yaml";
import { z } from "zod";
import { codeOf, messageOf, UsageError } from "../contract/errors.js";
import { packagePath } from "../contract/package.js";
import { readText } from "../repo/text.js";
import type { Snapshot, SnapshotFile } from "../repo/types.js";

export interface Catalogs {
  /** The catalogs that any of these files chooses. The choice depends on those files alone. */
  forFiles(files: SnapshotFile[]): { id: string; version: string; text: string }[];
  /** Dangerous operations in the file, by line. Throws a `UsageError` if a user's pattern does not finish. */
  sinksIn(file: SnapshotFile, text: string): { line: number; name: string }[];
}

/** `extraPaths` are absolute files or folders. A user's catalog replaces the built-in one with its id. */
export function loadCatalogs(snapshot: Snapshot, extraPaths: string[]): Catalogs {
  const builtIn = readCatalogs([packagePath("catalogs")]);
  const own = readCatalogs(extraPaths);
  const catalogs = [...new Map([...builtIn, ...own]).values()];
  const chosenByPath = new Map<string, Catalog[]>();

  function chosenBy(file: SnapshotFile, known?: string): Catalog[] {
    let chosen = chosenByPath.get(file.path);
    if (chosen) return chosen;
    const text = known ?? (isCode(file) ? readText(snapshot, file.path) : "");
    chosen = catalogs.filter((catalog) => chooses(catalog, file, text));
    chosenByPath.set(file.path, chosen);
    return chosen;
  }

  return {
    forFiles(files) {
      const chosen = new Set(files.flatMap((file) => chosenBy(file)));
      return catalogs.filter((catalog) => chosen.has(catalog)).map(({ id, version, text }) => ({ id, version, text }));
    },
    sinksIn(file, text) {
      const hits = chosenBy(file, text).flatMap((catalog) => {
        const sinks = catalog.sinks.filter(({ languages }) => languages?.includes(file.language) ?? true);
        if (!own.has(catalog.id)) return sinks.flatMap((sink) => hitsOf(sink, text));
        return sinks.flatMap((sink) => hitsWithinLimit(sink, text, catalog.path, file.path));
      });
      return placeHits(hits, text);
    },
  };
}

/** Where `agentsmd` leaves the rules that it selected, in a repository's state folder. */
export function minedCatalogPath(state: string): string {
  return join(state, "agentsmd", "catalog.md");
}

/** That catalog, if there is one. */
export function minedCatalogs(state: string): string[] {
  return [minedCatalogPath(state)].filter((path) => existsSync(path));
}

const maxCatalogBytes = 32_000;
const patternLimitMs = 2000;
const seeFormat = "docs/catalogs.md describes the format.";

const languagesSchema = z.array(z.string().min(1).toLowerCase());
const patternSchema = z
  .string()
  .min(1)
  .transform((source, context) => {
    try {
      return new RegExp(source, "gm");
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  });
const headerSchema = z
  .strictObject({
    id: z.string().regex(/^[a-z0-9][a-z0-9-]*$/, "Use lower-case letters, digits and dashes"),
    version: z.string().min(1),
    languages: languagesSchema.default([]),
    signals: z.array(z.string().min(1)).default([]),
    sinks: z
      .array(z.strictObject({ name: z.string().min(1), pattern: patternSchema, languages: languagesSchema.optional() }))
      .default([]),
  })
  .refine((header) => header.languages.length + header.signals.length > 0, {
    message: "No file would choose it: give `languages` or `signals`",
  });

type Catalog = z.infer<typeof headerSchema> & { path: string; text: string };
type Sink = Catalog["sinks"][number];
type Hit = { offset: number; name: string };

function readCatalogs(paths: string[]): Map<string, Catalog> {
  const catalogs = new Map<string, Catalog>();
  for (const path of new Set(paths.flatMap(catalogFilesAt))) {
    const catalog = readCatalog(path);
    const twin = catalogs.get(catalog.id);
    if (twin) throw new UsageError(`${twin.path} and ${path} both have the id "${catalog.id}".`, "Rename one.");
    catalogs.set(catalog.id, catalog);
  }
  return catalogs;
}

function catalogFilesAt(path: string): string[] {
  if (!orUnreadable(path, () => statSync(path)).isDirectory()) return [path];
  const names = orUnreadable(path, () => readdirSync(path)).filter((name) => /(?<!^readme)\.md$/i.test(name));
  if (names.length === 0) throw new UsageError(`The catalog folder ${path} holds no catalog (*.md).`, seeFormat);
  return names.sort().map((name) => join(path, name));
}

function readCatalog(path: string): Catalog {
  const invalid = (problem: string) => new UsageError(`The catalog ${path} is not valid: ${problem}`, seeFormat);
  const stats = orUnreadable(path, () => statSync(path));
  if (!stats.isFile()) throw invalid("it is not a file.");
  if (stats.size > maxCatalogBytes) throw invalid(`it is over ${maxCatalogBytes} bytes, and goes in every prompt.`);

  const content = orUnreadable(path, () => readFileSync(path, "utf8")).replace(/^\uFEFF|\r/g, "");
  const [, frontmatter, body = ""] = /^--- *\n(.*?)\n--- *(?:\n|$)(.*)$/s.exec(content) ?? [];
  if (frontmatter === undefined) throw invalid("it must open with YAML between two lines of `---`.");
  let fields: unknown;
  try {
    // Every scalar is read as text, so that version 1.10 is not 1.1.
    fields = parse(frontmatter, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    throw invalid(messageOf(error));
  }
  const header = headerSchema.safeParse(fields);
  if (!header.success) throw invalid(`\n${z.prettifyError(header.error)}`);
  if (body.trim() === "") throw invalid("it has no entries after its frontmatter.");
  return { ...header.data, path, text: body.trim() };
}

function orUnreadable<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new UsageError(`Cannot read the catalog ${path} (${codeOf(error)}).`, "Correct the path, or remove it.");
  }
}

function isCode({ kind }: SnapshotFile): boolean {
  return kind !== "docs" && kind !== "config" && kind !== "data";
}

function chooses({ languages, signals }: Catalog, file: SnapshotFile, text: string): boolean {
  if (languages.includes(file.language)) return true;
  return isCode(file) && (languages.includes("any") || signals.some((signal) => text.includes(signal)));
}

function hitsOf({ name, pattern }: Sink, text: string): Hit[] {
  return [...text.matchAll(pattern)].filter(([match]) => match !== "").map(({ index }) => ({ offset: index, name }));
}

const callSearch = new Script("search()");
const searchContext = { search: (): Hit[] => [] };

/** A script's timeout is the only way to interrupt a regular expression on this thread. */
function hitsWithinLimit(sink: Sink, text: string, catalogPath: string, filePath: string): Hit[] {
  searchContext.search = () => hitsOf(sink, text);
  try {
    return callSearch.runInNewContext(searchContext, { timeout: patternLimitMs });
  } catch {
    throw new UsageError(
      `The sink "${sink.name}" of the catalog ${catalogPath} could not finish searching ${filePath}.`,
      "Rewrite its pattern without nested or overlapping repeats; bound each one, as in [^\\n]{0,100}.",
    );
  }
}

/** One entry for each name and line, leaving out lines that are comments. */
function placeHits(hits: Hit[], text: string): { line: number; name: string }[] {
  const placed = new Map<string, { line: number; name: string }>();
  let line = 1;
  let start = 0;
  let end = text.indexOf("\n");
  for (const { offset, name } of hits.sort((a, b) => a.offset - b.offset)) {
    for (; end >= 0 && end < offset; line++) {
      start = end + 1;
      end = text.indexOf("\n", start);
    }
    const isComment = /^[ \t]*(?:\/\/|(?:\*|#|--) |\/\*(?!.*\*\/[ \t]*\S))/.test(text.slice(start, start + 200));
    if (!isComment) placed.set(`${line} ${name}`, { line, name });
  }
  return [...placed.values()];
}
