import { posix } from "node:path";

/** Built into Python or loaded as it starts, so that no file can stand in for them. */
const builtIn =
  /^(abc|atexit|builtins|codecs|encodings|errno|gc|io|itertools|marshal|os|posix|pwd|site|stat|sys|time)$/;

/** Names that an application's own files often share with the standard library, which is what an import then means. */
const standard = new Set(
  `argparse array ast asyncio base64 calendar cmd code collections concurrent configparser contextlib copy csv dataclasses
  datetime decimal email enum fnmatch functools getpass gettext glob gzip hashlib hmac html http importlib inspect
  ipaddress json keyword locale logging math mimetypes multiprocessing numbers operator pathlib pickle platform profile
  queue random re resource sched secrets select shutil signal socket sqlite3 ssl statistics string struct subprocess
  tempfile threading token tokenize trace traceback types typing unittest urllib uuid warnings xml zipfile`.split(
    /\s+/,
  ),
);

/**
 * The file of a module, only where Python's own rules leave no doubt: relative to the importer, or under a folder
 * that would be on `sys.path`. The graph also links likelier-than-not imports, which would make false findings.
 */
export function pythonModule(importer: string, specifier: string, paths: ReadonlySet<string>): string | undefined {
  const [, dots = "", name = ""] = /^(\.*)(.*)$/s.exec(specifier) ?? [];
  const parts = name.split(".");
  const dir = posix.dirname(importer);
  if (dots) {
    const file = moduleAt(posix.join(dir, "../".repeat(dots.length - 1), ...parts, "."), paths);
    return name || file?.endsWith("__init__.py") ? file : undefined;
  }
  if (builtIn.test(parts[0] ?? "")) return undefined;
  for (const root of rootsAbove(dir, paths)) {
    const file = moduleAt(posix.join(root, ...parts), paths);
    if (file) return file === importer || (root !== "." && standard.has(parts[0] ?? "")) ? undefined : file;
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
