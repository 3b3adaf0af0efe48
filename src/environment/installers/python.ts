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
const pip = [".venv/bin/python", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"];
/** The copy has no history to take a version from. Only a second try, since it also reaches dependencies' builds. */
const withVersion = (argv: string[]) => ["env", "SETUPTOOLS_SCM_PRETEND_VERSION=9999", ...argv];

export const python: Installer = {
  name: "Python",
  program: "python3",
  inputs:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|uv\.(lock|toml)|\.python-version|[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements\/[^/]*|[^/]*\.whl)$/,

  packages(tree) {
    const all = new Set(tree.packages(/(^|\/)(pyproject\.toml|setup\.py|[\w-]*requirements[\w-]*\.txt)$/));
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
    const itself = [...pip, "--editable", `.[${(extras.length > 0 ? extras : forTests).join(",")}]`];
    const required = ["requirements.txt", ...testRequirements].filter((name) => tree.has(dir, name));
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

/** A pyproject.toml may hold nothing but tools' settings. */
function isInstallable(tree: Tree, dir: string): boolean {
  return tree.has(dir, "setup.py") || /^\[(project|build-system)\]/m.test(tree.text(dir, "pyproject.toml"));
}

const table = <Value extends z.ZodType>(value: Value) => z.record(z.string(), value).catch({});
const poetryGroup = z.object({ dependencies: table(z.unknown()) });
const pyproject = z.object({
  project: z.object({ "optional-dependencies": table(z.unknown()) }).optional(),
  "dependency-groups": table(z.array(z.unknown())),
  tool: z.object({ poetry: z.object({ group: table(poetryGroup) }).optional() }).optional(),
});

/** The extras and groups that are meant for tests, and what those groups hold. */
function testNeeds(text: string): { extras: string[]; groups: string[]; specs: string[] } {
  const chosen = (named: object = {}) => {
    const found = forTests.filter((name) => name in named);
    return found.length === 0 && "dev" in named ? ["dev"] : found;
  };
  try {
    const { project, "dependency-groups": declared, tool } = pyproject.parse(parse(text));
    const [groups, poetry] = [chosen(declared), tool?.poetry?.group ?? {}];
    const specs = [
      ...groups.flatMap((name) => declared[name] ?? []).filter((spec) => typeof spec === "string"),
      ...chosen(poetry).flatMap((name) => Object.keys(poetry[name]?.dependencies ?? {})),
    ];
    return { extras: chosen(project?.["optional-dependencies"]), groups, specs };
  } catch {
    // The installer will say what is wrong with the file.
    return { extras: [], groups: [], specs: [] };
  }
}
