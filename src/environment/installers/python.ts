import { posix } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { upFrom } from "../../runners/project.js";
import { usesPytest } from "../../runners/python.js";
import type { Tree } from "../tree.js";
import type { Installer, Step } from "./types.js";

const forTests = ["test", "tests", "testing"];
const testRequirements = [...forTests, "dev"].flatMap((name) => [
  ...[`requirements-${name}.txt`, `requirements_${name}.txt`, `${name}-requirements.txt`],
  ...[`requirements/${name}.txt`, `${name}/requirements.txt`],
]);
const baseRequirements = ["base", "common", "main"].map((name) => `requirements/${name}.txt`);
const manifest =
  /(^|\/)(pyproject\.toml|setup\.py|[\w-]*requirements[\w-]*\.txt|requirements\/(base|common|main|tests?|testing|dev)\.txt)$/;
const pip = [".venv/bin/python", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
/** The copy has no history to take a version from. Only a second try, since it also reaches dependencies' builds. */
const withVersion = (argv: string[]) => ["env", "SETUPTOOLS_SCM_PRETEND_VERSION=9999", ...argv];

export const python: Installer = {
  name: "Python",
  program: "python3",
  inputs:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|uv\.(lock|toml)|\.python-version|[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements\/[^/]*|[^/]*\.whl)$/,

  packages(tree) {
    const all = new Set(tree.packages(manifest, (path) => ownerOf(tree, path)));
    return [...all].filter((dir) => {
      const above = upFrom(dir)
        .slice(1)
        .filter((folder) => all.has(folder));
      if (above.some((folder) => tree.has(folder, "uv.lock"))) return tree.has(dir, "uv.lock");
      return above.length === 0 || isInstallable(tree, dir);
    });
  },

  steps(dir, { tree, project, tools }) {
    const { extras, groups, specs } = testNeeds(tree.text(dir, "pyproject.toml"));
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
    return [
      { tries: [["python3", "-m", "venv", ".venv"]] },
      ...required.map((name) => ({ tries: [[...pip, "--requirement", name]], optional: name !== "requirements.txt" })),
      ...(isInstallable(tree, dir)
        ? [{ tries: [itself, withVersion(itself), withVersion([...pip, "--editable", "."])] }]
        : []),
      ...(specs.length > 0 ? [{ tries: [[...pip, "--", ...specs]], optional: true }] : []),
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
  const isAside = /(^|\/)(requirements\/[^/]*|(tests?|testing)\/requirements)\.txt$/.test(path);
  return isAside && !isInstallable(tree, dir) ? posix.dirname(dir) : dir;
}

/** Goes by the text of setup.py and setup.cfg: `dev` only when they seem to have no extra for tests. */
function likelyExtras(tree: Tree, dir: string): string[] {
  const text = `${tree.text(dir, "setup.py")}\n${tree.text(dir, "setup.cfg")}`;
  const declares = (name: string) => new RegExp(`["']${name}["']\\s*[:\\]]|\\b${name}\\s*=`).test(text);
  return declares("dev") && !forTests.some(declares) ? [...forTests, "dev"] : forTests;
}

/** A pyproject.toml may hold nothing but tools' settings. */
function isInstallable(tree: Tree, dir: string): boolean {
  return tree.has(dir, "setup.py") || /^\[(project|build-system)\]/m.test(tree.text(dir, "pyproject.toml"));
}

const table = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value).catch({});
const poetryGroup = z.object({ dependencies: table(z.unknown()) });
const pyproject = z.object({
  project: z.object({ "optional-dependencies": table(z.unknown()) }).optional(),
  "dependency-groups": table(z.array(z.unknown())),
  tool: z
    .object({ poetry: z.object({ group: table(poetryGroup), "dev-dependencies": table(z.unknown()) }).optional() })
    .optional(),
});

/** The extras and groups that are meant for tests, and what those groups hold. */
function testNeeds(text: string): { extras: string[]; groups: string[]; specs: string[] } {
  const chosen = (named: object = {}) => {
    const found = forTests.filter((name) => name in named);
    return found.length === 0 && "dev" in named ? ["dev"] : found;
  };
  try {
    const { project, "dependency-groups": declared, tool } = pyproject.parse(parse(text));
    const groups = chosen(declared);
    const poetry: Record<string, z.infer<typeof poetryGroup>> = { ...tool?.poetry?.group };
    poetry.dev = { dependencies: { ...tool?.poetry?.["dev-dependencies"], ...poetry.dev?.dependencies } };
    const specs = [
      ...specsIn(groups, declared),
      ...chosen(poetry)
        .flatMap((name) => Object.entries(poetry[name]?.dependencies ?? {}))
        .flatMap(([name, wanted]) => (isFromIndex(wanted) ? [name] : [])),
    ];
    return { extras: chosen(project?.["optional-dependencies"]), groups, specs };
  } catch {
    // The installer will say what is wrong with the file.
    return { extras: [], groups: [], specs: [] };
  }
}

const inclusion = z.object({ "include-group": z.string() });

/** What these groups hold, and those that they include. Each is read once, so a cycle ends. */
function specsIn(groups: string[], declared: Record<string, unknown[]>): string[] {
  const names = new Set(groups);
  const specs: string[] = [];
  for (const name of names) {
    for (const entry of declared[name] ?? []) {
      const included = inclusion.safeParse(entry).data;
      if (included) names.add(included["include-group"]);
      if (typeof entry === "string") specs.push(entry);
    }
  }
  return specs;
}

/** By its name alone, a Poetry dependency from a path or an address would be a stranger's package. */
function isFromIndex(wanted: unknown): boolean {
  return !["path", "git", "url"].some((key) => key in Object(wanted));
}
