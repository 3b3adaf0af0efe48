import { cached } from "../../../src/graph/collections.js";
import type { FileFacts, Language } from "../../../src/graph/languages/language.js";
import { treeSitterLanguages } from "../../../src/graph/languages/tree-sitter/index.js";

function languageOf(file: string): Language | undefined {
  return treeSitterLanguages.find(({ extensions }) => extensions.some((extension) => file.endsWith(extension)));
}

export async function symbolsOf(file: string, text: string) {
  return (await languageOf(file).extract(file, text)).symbols;
}

/** The least that a linker needs. */
export function projectOf(files: Record<string, string>, facts: Map<string, FileFacts>) {
  const shared = new Map();
  return {
    paths: new Set(Object.keys(files)),
    facts: (file) => facts.get(file),
    read: (file) => files[file],
    shared: (key, compute) => cached(shared, key, compute),
  };
}

/** Every edge of a project, one a line. A symbol is `file:line name`, and a guess ends in a question mark. */
export async function edgesOf(files: Record<string, string>): Promise<string> {
  const facts = new Map<string, FileFacts>();
  for (const [file, text] of Object.entries(files)) {
    const extracted = await languageOf(file)?.extract(file, text);
    // Facts reach the linker through the cache.
    if (extracted) facts.set(file, JSON.parse(JSON.stringify(extracted)));
  }
  const project = projectOf(files, facts);
  const nameOf = (file: string, index?: number) => {
    const { container, name } = facts.get(file).symbols[index] ?? { name: "(top)" };
    return container ? `${container}.${name}` : name;
  };
  const placeOf = ({ file, symbol }) => `${file}:${facts.get(file).symbols[symbol].startLine} ${nameOf(file, symbol)}`;

  const lines: string[] = [];
  for (const [file, own] of facts) {
    const { imports, inherits, calls } = languageOf(file).link(project)(file, own);
    const add = (text: string, guess: boolean) => lines.push(guess ? `${text} ?` : text);
    for (const edge of imports) add(`${file}:${edge.line} imports ${edge.target}`, edge.guess);
    for (const edge of inherits) add(`${file} ${nameOf(file, edge.from)} extends ${placeOf(edge.to)}`, edge.guess);
    for (const edge of calls.toSorted((a, b) => a.line - b.line)) {
      add(`${file}:${edge.line} ${nameOf(file, edge.from)} -> ${placeOf(edge.to)}`, edge.guess);
    }
  }
  return `${lines.join("\n")}\n`;
}
