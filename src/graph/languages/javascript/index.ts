import { once } from "../../collections.js";
import type { Language } from "../language.js";
import { scriptExtensions } from "./extensions.js";
import { scriptLinker } from "./link.js";
import type { ScriptDetail } from "./terms.js";

const extractor = once(() => import("./extract.js"));

/** JavaScript and TypeScript, which import each other, and the scripts of Vue and Svelte files. */
export const javascript: Language<ScriptDetail> = {
  id: "javascript",
  extensions: scriptExtensions,
  extract: async (file, text) => (await extractor()).extractScript(file, text),
  link: scriptLinker,
  outline: ({ symbols, detail }) => [
    symbols.map(({ name, kind, container, exported }) => [name, kind, container, exported]),
    detail.terms.slice(0, detail.reachableTerms),
    detail.declarations,
    detail.exports,
    detail.starExports,
    detail.main,
    detail.format,
  ],
};
