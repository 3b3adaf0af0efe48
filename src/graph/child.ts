// The child process that turns one file into its stored facts.
import { setFlagsFromString } from "node:v8";
import { hashOf } from "../contract/hash.js";
import { decodeText } from "../repo/text.js";
import { languageOf } from "./languages/index.js";
import type { FileFacts, Language } from "./languages/language.js";
import { fingerprintsOf } from "./near-duplicates.js";
import { serveTasks } from "./pool.js";
import { nameUsesOf } from "./shared-names.js";
import { readSource } from "./source.js";
import { encodeParts, failedFile, type StoredFile } from "./store.js";
import { tokenize } from "./tokens.js";

export interface ExtractTask {
  dir: string;
  path: string;
}

// Inlining the large, mutually recursive visitors costs the optimiser more time than it saves them.
setFlagsFromString("--no-turbo-inlining");

serveTasks(async ({ dir, path }: ExtractTask): Promise<StoredFile> => {
  const source = readSource(dir, path);
  if (!source.bytes) return failedFile(path, source, source.reason);
  const text = decodeText(source.bytes)?.text;
  if (text === undefined) return failedFile(path, source, "not a text file");
  const language = languageOf(path) as Language;
  let facts: FileFacts;
  try {
    facts = await language.extract(path, text);
  } catch (error) {
    if (error instanceof SyntaxError) return failedFile(path, source, error.message);
    throw error;
  }
  const { symbols, detail } = facts;
  const tokens = tokenize(path, text);
  return {
    path,
    hash: source.hash,
    stamp: source.stamp,
    outline: hashOf(language.outline(facts)),
    counts: { symbols: symbols.length, imports: 0, calls: 0 },
    parts: encodeParts({
      symbols,
      names: [...new Set(symbols.map(({ name }) => name))],
      detail,
      fingerprints: fingerprintsOf(tokens, symbols),
      nameUses: nameUsesOf(tokens),
    }),
  };
});
