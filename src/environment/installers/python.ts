import { posix } from "node:path";
import { upFrom } from "../../runners/project.js";
import { usesPytest } from "../../runners/python.js";
import { stringsIn, tableAt, tomlOf } from "../toml.js";
import type { Tree } from "../tree.js";
import { forTests, needsOf, pinsIn } from "./python-needs.js";
import type { Installer, Step } from "./types.js";
import { globMatcher } from "./workspaces.js";

const testRequirements = [...forTests, "dev", "develop", "development"].flatMap((name) => [
  ...[..."-_."].flatMap((mark) => [`requirements${mark}${name}.txt`, `${name}${mark}requirements.txt`]),
  ...[`requirements/${name}.txt`, `${name}/requirements.txt`],
]);
const baseRequirements = ["base", "common", "main"].map((name) => `requirements/${name}.txt`);
const manifest =
  /(^|\/)(pyproject\.toml|setup\.py|Pipfile|[\w.-]*requirements[\w.-]*\.txt|requirements\/(base|common|main|tests?|testing|dev|develop(ment)?)\.txt)$/;
const pip = [".venv/bin/python", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
/** The copy has no history to take a version from. Only a second try, since it also reaches dependencies' builds. */
const withVersion = (argv: string[]) => ["env", "SETUPTOOLS_SCM_PRETEND_VERSION=9999", ...argv];

export const python: Installer = {
  name: "Python",
  program: "python3",
  inputs:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|uv\.(lock|toml)|poetry\.lock|Pipfile|\.python-version|[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements\/[^/]*|[^/]*\.whl)$/,

  packages(tree) {
    const all = new Set(tree.packages(manifest, (path) => ownerOf(tree, path)));
    return [...all].filter((dir) => {
      const above = upFrom(dir)
        .slice(1)
        .filter((folder) => all.has(folder));
      if (tree.has(dir, "uv.lock")) return true;
      if (above.some((folder) => isUvMember(tree, folder, dir))) return false;
      return above.length === 0 || isInstallable(tree, dir);
    });
  },

  steps(dir, { tree, project, tools }) {
    const { extras, groups, ...needs } = needsOf(tree.text(dir, "pyproject.toml"), tree.text(dir, "Pipfile"));
    const pytest = (install: string[]): Step[] =>
      usesPytest(project, dir) ? [{ tries: [[...install, "pytest"]], optional: true }] : [];

    if (tree.has(dir, "uv.lock")) {
      const uv = ["env", `UV_PYTHON_INSTALL_DIR=${tools}/python`, "UV_LINK_MODE=copy", `${tools}/uv/bin/uv`];
      const sync = [
        ...uv,
        "sync",
        ...extras.map((name) => `--extra=${name}`),
        ...groups.map((name) => `--group=${name}`),
      ];
      return [
        { tries: [["python3", "-m", "venv", `${tools}/uv`]] },
        { tries: [[`${tools}/uv/bin/python`, ...pip.slice(1), "uv"]] },
        { tries: [[...sync, "--frozen"], withVersion(sync)] },
        ...pytest([...uv, "pip", "install"]),
      ];
    }
    // pip only warns of an extra that does not exist, and setup.py cannot be read to see which do.
    const itself = [...pip, "--editable", `.[${(extras.length > 0 ? extras : likelyExtras(tree, dir)).join(",")}]`];
    const required = ["requirements.txt", ...baseRequirements, ...testRequirements].filter((name) =>
      tree.has(dir, name),
    );
    const pins = pinsIn(tree.text(dir, "poetry.lock"));
    const pinsFile = ".venv/pins.txt";
    // A locked version may have no release for this Python.
    const locked = (argv: string[]) =>
      pins.length > 0 ? [argv.toSpliced(pip.length, 0, `--constraint=${pinsFile}`), argv] : [argv];
    const named = (specs: string[]): Step[] =>
      specs.length > 0 ? [{ tries: locked([...pip, "--", ...specs]), optional: true }] : [];
    return [
      { tries: [["python3", "-m", "venv", ".venv"]] },
      ...(pins.length > 0 ? [{ tries: [["sh", "-c", `printf '%s\\n' "$@" >${pinsFile}`, "sh", ...pins]] }] : []),
      ...required.map((name) => ({ tries: [[...pip, "--requirement", name]], optional: name !== "requirements.txt" })),
      ...(isInstallable(tree, dir)
        ? [{ tries: [...locked(itself), withVersion(itself), withVersion([...pip, "--editable", "."])] }]
        : named(needs.toRun)),
      ...named(needs.forTests),
      ...pytest(pip),
    ];
  },

  image(tree) {
    const asked = /^3\.(9|1[0-4])\b/.exec(tree.text(".", ".python-version"))?.[0];
    return [`COPY --from=docker.io/library/python:${asked ?? "3.12"}-bookworm /usr/local /usr/local`, "RUN ldconfig"];
  },
};

/** `requirements/base.txt` and `tests/requirements.txt` serve the folder above, where the tests are run. */
function ownerOf(tree: Tree, path: string): string {
  const dir = posix.dirname(path);
  const isAside = /(^|\/)(requirements\/[^/]*|(tests?|testing|dev|develop(ment)?)\/requirements)\.txt$/.test(path);
  return isAside && !isInstallable(tree, dir) ? posix.dirname(dir) : dir;
}

/** Goes by the text of setup.py and setup.cfg: `dev` only when they seem to have no extra for tests. */
function likelyExtras(tree: Tree, dir: string): string[] {
  const text = `${tree.text(dir, "setup.py")}\n${tree.text(dir, "setup.cfg")}`
    // These name a `test` command, and no extra.
    .replace(/\bcmdclass *= *(\{[^{}]*\}|dict\([^()]*\))|^\[aliases\][^[]*/gm, "");
  const declares = (name: string) => new RegExp(`["']${name}["']\\s*[:\\]]|\\b${name}\\s*=`).test(text);
  return declares("dev") && !forTests.some(declares) ? [...forTests, "dev"] : forTests;
}

/** A pyproject.toml may hold nothing but tools' settings, or say that it is no package. */
function isInstallable(tree: Tree, dir: string): boolean {
  const pyproject = tree.text(dir, "pyproject.toml");
  if (/^package-mode *= *false/m.test(pyproject)) return false;
  return tree.has(dir, "setup.py") || /^\[(project|build-system)\]/m.test(pyproject);
}

function isUvMember(tree: Tree, top: string, dir: string): boolean {
  if (!tree.has(top, "uv.lock")) return false;
  const { members, exclude } = tableAt(tomlOf(tree.text(top, "pyproject.toml")), "tool", "uv", "workspace");
  return globMatcher(stringsIn(members), stringsIn(exclude))(posix.relative(top, dir));
}
