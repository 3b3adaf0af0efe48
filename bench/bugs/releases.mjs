// Fetches releases from their registries, and lays out the copies that the arms work on.
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { benchDir, folderFor, makeOnce, run, unpacked } from "../corpus.mjs";

const givesItAway = /^(change(s|_?log)|history|news|release[-_ ]?notes)([._-].*)?$/i;

const fetchers = {
  npm: ({ package: name }, version) => unpacked(`${name}@${version}`),
  pypi: ({ package: name }, version) =>
    makeOnce(join(benchDir, "packages", folderFor(`pypi-${name}-${version}`)), (cwd) => {
      run("python3", ["-m", "pip", "download", "-q", "--no-deps", "--no-binary", name, `${name}==${version}`], { cwd });
      const [archive] = readdirSync(cwd);
      run("tar", ["xzf", archive, "--strip-components=1", "--no-same-owner"], { cwd });
      rmSync(join(cwd, archive));
    }),
  go: ({ package: name }, version) =>
    makeOnce(join(benchDir, "packages", folderFor(`go-${name}-${version}`)), (cwd) => {
      const { Dir } = JSON.parse(run("go", ["mod", "download", "-json", `${name}@${version}`], { cwd }));
      cpSync(Dir, cwd, { recursive: true });
      chmodSync(cwd, 0o755);
      run("chmod", ["-R", "u+w", cwd]);
      if (!existsSync(join(cwd, "go.mod"))) run("go", ["mod", "init", name], { cwd });
      run("go", ["list", "-mod=mod", "-deps", "-test", "./..."], { cwd, maxBuffer: 2 ** 28 });
    }),
};

/** The folder with a release's files. Nothing may change it. */
export function release(target, version = target.version) {
  return fetchers[target.ecosystem](target, version);
}

/** The `node_modules` or virtualenv with all that a release needs but the release itself. Go keeps its own. */
export function dependencies(target, version = target.version) {
  const { ecosystem, requires } = target;
  if (ecosystem === "go") return undefined;
  const name = ecosystem === "npm" ? "node_modules" : ".venv";
  const home = makeOnce(join(benchDir, "dependencies", folderFor(`${target.id}-${version}`)), (cwd) => {
    if (ecosystem === "npm") {
      const { dependencies = {} } = JSON.parse(readFileSync(join(release(target, version), "package.json"), "utf8"));
      writeFileSync(join(cwd, "package.json"), JSON.stringify({ dependencies }));
      run("npm", ["install", "--ignore-scripts", "--silent", ...requires], { cwd });
      mkdirSync(join(cwd, name), { recursive: true });
      return;
    }
    run("python3", ["-m", "venv", name], { cwd });
    const pip = (...args) =>
      run(join(cwd, name, "bin/python"), ["-m", "pip", "-q", "--disable-pip-version-check", ...args]);
    pip("install", `${target.package}==${version}`, "pytest", ...requires);
    pip("uninstall", "--yes", target.package);
  });
  return { name, path: join(home, name) };
}

/** Makes `dir` a git repository with one commit: the buggy release, without what would give a case away. */
export function layOut(target, dir, config = {}) {
  return makeOnce(dir, (cwd) => {
    cpSync(release(target), cwd, { recursive: true });
    const changelogs = readdirSync(cwd).filter((name) => givesItAway.test(name) && !/\.(go|py|[cm]?[jt]s)$/.test(name));
    for (const path of [...target.hide, ...changelogs]) rmSync(join(cwd, path), { recursive: true, force: true });
    const exclude = target.scopeExclude.map((suffix) => `**/*${suffix}`);
    writeFileSync(join(cwd, "redhanded.config.json"), JSON.stringify({ exclude, ...config }));
    git(cwd, "init", "--quiet", "--initial-branch=main");
    git(cwd, "config", "user.name", "bench");
    git(cwd, "config", "user.email", "bench@example.invalid");
    git(cwd, "add", "--all", "--force");
    git(cwd, "commit", "--quiet", "--no-gpg-sign", "--message", "Start");
    const installed = dependencies(target);
    if (!installed) return;
    symlinkSync(installed.path, join(cwd, installed.name));
    appendFileSync(join(cwd, ".git/info/exclude"), `/${installed.name}\n`);
  });
}

export function git(cwd, ...args) {
  return run("git", ["-c", "core.autocrlf=false", ...args], { cwd, maxBuffer: 2 ** 28 });
}
