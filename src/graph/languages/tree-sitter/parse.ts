import type { Language, Parser, Query, Tree } from "web-tree-sitter";
import { packagePath } from "../../../contract/package.js";

let runtime: Promise<typeof import("web-tree-sitter")> | undefined;
const grammars = new Map<string, Promise<{ language: Language; parser: Parser }>>();

/** Parses `text` with the grammar of that name. The tree is freed when `use` returns, so no node may outlive it. */
export async function withTree<T>(grammar: string, text: string, use: (tree: Tree) => T): Promise<T> {
  const { parser } = await loadGrammar(grammar);
  const tree = parser.parse(text);
  if (!tree) throw new Error(`The ${grammar} parser gave no tree`);
  try {
    return use(tree);
  } finally {
    tree.delete();
  }
}

/** Compiling is slow: keep the result. */
export async function compileQuery(grammar: string, source: string): Promise<Query> {
  const { Query } = await loadRuntime();
  return new Query((await loadGrammar(grammar)).language, source);
}

function loadRuntime() {
  runtime ??= import("web-tree-sitter").then(async (library) => {
    await library.Parser.init();
    return library;
  });
  return runtime;
}

function loadGrammar(grammar: string) {
  const loaded =
    grammars.get(grammar) ??
    loadRuntime().then(async ({ Language, Parser }) => {
      const language = await Language.load(packagePath(`dist/grammars/${grammar}.wasm`));
      return { language, parser: new Parser().setLanguage(language) };
    });
  grammars.set(grammar, loaded);
  return loaded;
}
