import { readFileSync } from "node:fs";
import type { Query } from "web-tree-sitter";
import { c } from "../c/index.js";
import { cpp } from "../cpp/index.js";
import { csharp } from "../csharp/index.js";
import { go } from "../go/index.js";
import { java } from "../java/index.js";
import { kotlin } from "../kotlin/index.js";
import type { FileFacts, FileLinks, Language, Project } from "../language.js";
import { php } from "../php/index.js";
import { python } from "../python/index.js";
import { ruby } from "../ruby/index.js";
import { rust } from "../rust/index.js";
import type { Dialect } from "./dialect.js";
import { extractFacts } from "./extract.js";
import type { Detail } from "./facts.js";
import { linker } from "./link.js";
import { compileQuery, withTree } from "./parse.js";
import { Table } from "./table.js";

const dialects: Dialect[] = [python, go, rust, java, kotlin, csharp, c, cpp, php, ruby];

export const treeSitterLanguages: Language[] = dialects.map(
  (dialect): Language => ({
    id: dialect.id,
    extensions: dialect.extensions,
    extract: (file, text) => extract(dialect.readAs?.(file, text) ?? dialect, text),
    link: (project) => link(dialect, project as Project<Detail>),
    outline: (facts) => outline(facts as FileFacts<Detail>),
  }),
);

const queries = new Map<Dialect, Promise<Query>>();

async function extract(dialect: Dialect, text: string) {
  const compiling =
    queries.get(dialect) ??
    compileQuery(dialect.id, dialect.queries.map((url) => readFileSync(url, "utf8")).join("\n"));
  queries.set(dialect, compiling);
  const query = await compiling;
  return withTree(dialect.id, dialect.syntax.prepare?.(text) ?? text, (tree) =>
    extractFacts(dialect, text, tree.rootNode, query.matches(tree.rootNode)),
  );
}

function link(dialect: Dialect, project: Project<Detail>): (file: string) => FileLinks {
  const family = dialects.filter((other) => (other.family ?? other.id) === (dialect.family ?? dialect.id));
  const extensions = family.flatMap((member) => member.extensions);
  // The table reads every path and every outline of the family, so it covers all that a lookup can depend on.
  const build = () => linker(new Table(project, extensions, dialect.rules, dialect.resolver?.(project)));
  return (file) => project.shared(`linker ${dialect.id}`, build)(file);
}

/** Without calls and line numbers, so that an edit inside a function relinks only its own file. */
function outline({ symbols, detail }: FileFacts<Detail>) {
  return {
    ...detail,
    calls: undefined,
    imports: detail.imports.map((clause) => ({ ...clause, line: undefined })),
    symbols: symbols.map(({ kind, exported, signature }) => [kind, exported, signature]),
  };
}
