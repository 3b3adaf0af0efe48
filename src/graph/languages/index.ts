import { extname } from "node:path";
import { javascript } from "./javascript/index.js";
import type { Language } from "./language.js";
import { treeSitterLanguages } from "./tree-sitter/index.js";

const languages: Language[] = [javascript as Language, ...treeSitterLanguages];

const byExtension = new Map(languages.flatMap((language) => language.extensions.map((ending) => [ending, language])));

export function languageOf(file: string): Language | undefined {
  return byExtension.get(extname(file));
}
