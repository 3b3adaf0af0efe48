import { posix } from "node:path";
import { upFrom } from "./project.js";

/** The topmost folder whose pom lists the module in `dir`, itself or through others. `pomIn` is empty for none. */
export function reactorOf(dir: string, pomIn: (folder: string) => string): string {
  const chain = [dir];
  for (const folder of upFrom(dir).slice(1)) {
    const pom = pomIn(folder).replace(/<!--[\s\S]*?(-->|$)/g, "");
    const modules = [...pom.matchAll(/<(?:module|subproject)>([^<]*)</g)].map(([, path = ""]) =>
      posix.join(folder, path.trim().replace(/\/?pom\.xml$/, ""), ".").replace(/\/$/, ""),
    );
    if (modules.some((module) => chain.includes(module))) chain.push(folder);
  }
  return chain.at(-1) ?? dir;
}

/** A pom among another module's sources is test data or a template, as in `src/it` or `src/test/resources`. */
export function isSample(dir: string): boolean {
  return /(^|\/)src\/(it|test|main)\//.test(dir);
}
