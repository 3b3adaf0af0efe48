import { posix } from "node:path";

/**
 * A path from a model or a tool, as a path in the repository: relative, normalised, with forward slashes.
 * Undefined for the root itself, and for anything outside it or under `.git`. It looks at the text only.
 */
export function safeRelativePath(path: string, root?: string): string | undefined {
  let normal = normalise(path);
  if (root !== undefined) {
    const prefix = normalise(`${root}/`);
    if (normal.startsWith(prefix)) normal = normal.slice(prefix.length);
  }
  normal = normal.replace(/\/$/, "");
  if (normal === "" || normal === "." || normal.includes("\0") || /^(\/|[a-z]:)/i.test(normal)) return undefined;
  return normal.split("/").some((part) => part === ".." || isGitFolder(part)) ? undefined : normal;
}

function normalise(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/"));
}

/** Every spelling that macOS or Windows takes for `.git`. */
export function isGitFolder(name: string): boolean {
  return /^(\.git|git~1)[. ]*(:.*)?$/i.test(name.replace(/\p{Cf}/gu, ""));
}

const testFolder =
  /(^|\/)(tests?|specs?|e2e|cypress|testdata|test[-_]?(data|fixtures|utils)|fixtures|__(tests?|mocks|fixtures|snapshots)__)\//i;
const testProject = /(\.(Unit|Integration)?Tests?|[a-z]Tests|(^|\/)src\/[a-z]+Test)\//;
const testFile = [
  /\.(test|spec|e2e-spec|test-d|cy)\.[^.]+$/,
  /^tests?\.[^.]+$/,
  /^test_.*\.(py|rb|c|cc|cpp|sh|lua)$/,
  /_(tests?|unittest)\.[^.]+$/,
  /_spec\.(rb|lua|cr)$/,
  /^conftest\.py$/,
  /[a-z0-9](Tests?|IT)\.(java|kt|scala|groovy|cs|fs|vb|php|swift)$/,
  /\.(snap|bats)$/,
];
/** A program's own `test` command or route, a translation into Welsh, and the description of an API. */
const namesake = [
  /(^|\/)(commands?|cmds?|routes|pages|handlers|controllers)\/test\.[^./]+$/,
  /(^|\/)((locales?|i18n|l10n|langs?|translations?)\/[^/]+|messages|strings|locale)\.cy\.[^./]+$/,
  /(^|\/)(openapi|swagger|api)\.spec\.(ya?ml|json)$/,
];

/** Whether a file is a test, or a test's helper or data, by the conventions of the common ecosystems. */
export function isTestPath(path: string): boolean {
  const name = posix.basename(path);
  if (testFolder.test(path) || testProject.test(path)) return true;
  return testFile.some((pattern) => pattern.test(name)) && !namesake.some((pattern) => pattern.test(path));
}

/** `a/b/c` gives `a/b/c`, `a/b` and `a`. */
export function selfAndParents(path: string): string[] {
  const paths = [path];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) paths.push(path.slice(0, end));
  return paths;
}
