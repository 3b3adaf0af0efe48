import { posix } from "node:path";
import type { Edit, ProofTest } from "../../contract/finding.js";
import { applyEdits } from "../../repo/edits.js";
import { isTestPath, safeRelativePath, selfAndParents } from "../../repo/paths.js";
import { runnerIds, runnerNamed } from "../../runners/index.js";
import { parseObject } from "../../runners/project.js";
import type { Workspace } from "../../sandbox/types.js";

/** The new content of each edited file. */
export type Patched = Map<string, Buffer>;

type Admission<More = unknown> =
  ({ kind: "admitted"; patched: Patched; diff: string } & More) | { kind: "refused"; reason: string };

const refuse = (reason: string) => ({ kind: "refused", reason }) as const;

/** All that can be held against a proof without running it. The admitted test has a normalised path. */
export async function admit(
  workspace: Workspace,
  given: ProofTest,
  edits: Edit[],
): Promise<Admission<{ test: ProofTest }>> {
  const path = safeRelativePath(given.path);
  if (path === undefined || (await isInstalled(workspace, path)))
    return refuse(`${given.path} is not a place for a test. Give a relative path inside the repository.`);
  const test = { ...given, path };
  const fault = await faultOfTest(workspace, test);
  if (fault) return refuse(fault);
  if (edits.some(({ file }) => safeRelativePath(file) === path)) return refuse(touchesTests(path));
  const admitted = await admitEdits(workspace, edits);
  return admitted.kind === "refused" ? admitted : { ...admitted, test };
}

/** Edits may change only the code under test. */
export async function admitEdits(workspace: Workspace, edits: Edit[]): Promise<Admission> {
  for (const { file } of edits) {
    const edited = safeRelativePath(file) ?? file;
    if (isTestPath(edited)) return refuse(touchesTests(edited));
    if (await isInstalled(workspace, edited))
      return refuse(`${edited} belongs to an installed dependency. Edit the repository's own code.`);
    if (configuration.test(edited)) return refuse(touchesConfiguration(edited));
  }
  const applied = await applyEdits(edits, (file) => workspace.read(file));
  if (applied.kind === "refused") return applied;
  for (const [file, content] of applied.files) {
    const [before, after] = [String(await workspace.read(file)), String(content)];
    if (file.endsWith(".rs") && inlineTests(before) !== inlineTests(after)) return refuse(touchesTests(file));
    if (posix.basename(file) === "package.json" && testSettings(before) !== testSettings(after))
      return refuse(touchesConfiguration(file));
  }
  return { kind: "admitted", patched: applied.files, diff: applied.diff };
}

async function faultOfTest(
  workspace: Workspace,
  { path, runner: id, failing, control, source }: ProofTest,
): Promise<string | undefined> {
  const runner = runnerNamed(id);
  if (!runner) return `There is no runner named "${id}". Use one of: ${runnerIds.join(", ")}.`;
  if (!runner.extensions.test(path) || configuration.test(path) || path.endsWith("/conftest.py")) {
    return `${path} is not a name for a test file that ${id} runs.`;
  }
  for (const taken of selfAndParents(path)) {
    if (await workspace.read(taken)) return `${taken} already exists. Put the test in a new file.`;
  }
  if (failing === control) return "`failing` and `control` must name two different tests.";
  if (/\bgetsource(lines)?\(/.test(source))
    return "The test inspects the source text. Call the code and assert on what it does.";
  return undefined;
}

const manifests =
  "package.json pyproject.toml setup.py setup.cfg requirements.txt Pipfile go.mod Cargo.toml composer.json Gemfile".split(
    " ",
  );

/** `vendor` and `env` are also the names of ordinary folders, so what stands around them decides. */
async function isInstalled(workspace: Workspace, path: string): Promise<boolean> {
  if (/(^|\/)(node_modules|\.?venv|site-packages)\/|^vendor\//.test(path)) return true;
  const signs = selfAndParents(path)
    .slice(1)
    .flatMap((folder) => {
      const { dir, base } = posix.parse(folder);
      if (base === "vendor") return manifests.map((manifest) => `${dir}/${manifest}`);
      return base === "env" ? `${folder}/pyvenv.cfg` : [];
    });
  for (const sign of signs) if (await workspace.read(sign)) return true;
  return false;
}

const configuration = new RegExp(
  `(^|/)(${[
    String.raw`(vitest|vite|jest|babel)([.-][\w-]+){0,3}?\.(config|workspace|setup)(\.[\w-]+){1,3}|setupTests\.\w+|\.(mocharc|babelrc|swcrc|npmrc)(\.\w+)?|mocha\.opts`,
    String.raw`[jt]sconfig(\.[\w.-]+)?\.json|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|(conftest|sitecustomize)\.py`,
    String.raw`go\.(mod|work)|Cargo\.toml|\.cargo/config(\.toml)?|pom\.xml|\.mvn/.*`,
  ].join("|")})$`,
);

function touchesTests(file: string): string {
  return `The edits change a test, in ${file}. They may change only the code under test.`;
}

function touchesConfiguration(file: string): string {
  return `The edits change how tests are built or run, in ${file}. They may change only the code under test.`;
}

const testModule =
  /^([ \t]*)#\[cfg\((?:all\()?test\b[^\]\n]{0,200}\](?:\s|#\[[^\]]{0,500}\]|\/\/.{0,500}\n|\/\*(?:[^*]|\*(?!\/)){0,2000}\*\/){0,200}(?:pub(?:\([\w :]+\))? +)?mod \w+\s*\{[\s\S]*?(?:^\1\}|(?![\s\S]))/gm;

/** Rust keeps unit tests in the file that they test, in a module that ends at the first brace indented as it is. */
function inlineTests(source: string): string | undefined {
  return source.match(testModule)?.join();
}

/** The rest of a package.json, such as a wrong `exports`, is fair to fix. */
function testSettings(manifest: string): string {
  const fields = parseObject<Record<string, unknown>>(manifest);
  return JSON.stringify(["scripts", "jest", "mocha", "babel"].map((name) => fields?.[name]));
}
