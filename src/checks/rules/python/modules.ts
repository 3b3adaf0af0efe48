import { posix } from "node:path";

/** Names that an application's own files often share with the standard library, which is what an import then means. */
const standard =
  /^(abc|calendar|code|collections|copy|csv|datetime|email|enum|html|http|io|json|logging|math|platform|queue|random|secrets|select|signal|socket|statistics|string|time|token|types|typing|uuid|warnings|xml)$/;

/**
 * The file of a module, only where Python's own rules leave no doubt: relative to the importer, or under a folder
 * that would be on `sys.path`. The graph also links likelier-than-not imports, which would make false findings.
 */
export function pythonModule(importer: string, specifier: string, paths: ReadonlySet<string>): string | undefined {
  const [, dots = "", name = ""] = /^(\.*)(.*)$/s.exec(specifier) ?? [];
  const parts = name.split(".");
  const dir = posix.dirname(importer);
  if (dots) return moduleAt(posix.join(dir, "../".repeat(dots.length - 1), ...parts, "."), paths);
  for (const root of rootsAbove(dir, paths)) {
    const file = moduleAt(posix.join(root, ...parts), paths);
    if (file) return file === importer || (root !== "." && standard.test(parts[0] ?? "")) ? undefined : file;
  }
  return undefined;
}

export function moduleAt(stem: string, paths: ReadonlySet<string>): string | undefined {
  return [posix.join(stem, "__init__.py"), `${stem}.py`].find((path) => paths.has(path));
}

function rootsAbove(dir: string, paths: ReadonlySet<string>): string[] {
  const here = paths.has(posix.join(dir, "__init__.py")) ? [] : [dir, posix.join(dir, "src")];
  return dir === "." ? here : [...here, ...rootsAbove(posix.dirname(dir), paths)];
}
