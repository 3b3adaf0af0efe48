import { groupBy } from "../../contract/lists.js";
import { stringsIn, type Table, tableAt, tomlOf } from "../toml.js";

export const forTests = ["test", "tests", "testing"];

/** What a pyproject.toml or a Pipfile asks for. All but `extras` and `groups` are requirements as pip takes them. */
export interface Needs {
  /** The extras and dependency groups that are meant for tests. */
  extras: string[];
  groups: string[];
  forTests: string[];
  /** The project's own, for when it cannot be installed as a package. */
  toRun: string[];
}

export function needsOf(pyproject: string, pipfile: string): Needs {
  const [toml, pipenv] = [tomlOf(pyproject), tomlOf(pipfile)];
  const declared = tableAt(toml, "dependency-groups");
  const groups = chosen(declared);
  const poetry = tableAt(toml, "tool", "poetry");
  const poetryGroups = chosen({ dev: true, ...tableAt(poetry, "group") });
  const tables = [
    ...(poetryGroups.includes("dev") ? [tableAt(poetry, "dev-dependencies")] : []),
    ...poetryGroups.map((name) => tableAt(poetry, "group", name, "dependencies")),
    tableAt(pipenv, "dev-packages"),
  ];
  return {
    extras: chosen(tableAt(toml, "project", "optional-dependencies")),
    groups,
    forTests: [...specsIn(groups, declared), ...tables.flatMap(specsOf)],
    toRun: [
      ...stringsIn(tableAt(toml, "project").dependencies),
      ...[tableAt(poetry, "dependencies"), tableAt(pipenv, "packages")].flatMap(specsOf),
    ],
  };
}

/** `name==version` for each package that a poetry.lock takes from the index, in one version. */
export function pinsIn(lock: string): string[] {
  const packages = [tomlOf(lock).package].flat().map((entry) => tableAt(entry));
  const versions = groupBy(packages, ({ name }) => name);
  return packages.flatMap(({ name, version, source }) =>
    typeof name === "string" &&
    typeof version === "string" &&
    /^\w[\w.-]*==[\w.!+]+$/.test(`${name}==${version}`) &&
    !source &&
    versions.get(name)?.length === 1
      ? [`${name}==${version}`]
      : [],
  );
}

function chosen(named: Table): string[] {
  const found = forTests.filter((name) => name in named);
  return found.length === 0 && "dev" in named ? ["dev"] : found;
}

/** What these groups hold, and those that they include. Each is read once, so a cycle ends. */
function specsIn(groups: string[], declared: Table): string[] {
  const names = new Set(groups);
  for (const name of names) {
    for (const entry of [declared[name]].flat()) {
      const included = tableAt(entry)["include-group"];
      if (typeof included === "string") names.add(included);
    }
  }
  return [...names].flatMap((name) => stringsIn(declared[name]));
}

/** From a table of Poetry's or Pipenv's. */
function specsOf(dependencies: Table): string[] {
  return Object.entries(dependencies).flatMap(([name, wanted]) => {
    const choices = [wanted]
      .flat()
      .map((choice) => (typeof choice === "string" ? { version: choice } : tableAt(choice)));
    // By its name alone, one from a path, an address or another index would be a stranger's package.
    const isElsewhere = (choice: Table) =>
      ["path", "git", "url", "file"].some((key) => key in choice) ||
      !/^pypi$/i.test(`${stringsIn([choice.source, choice.index])[0] ?? "pypi"}`);
    if (name === "python" || !/^\w[\w.-]*$/.test(name) || choices.some(isElsewhere)) return [];
    const { version, extras, optional, markers }: Table = choices.length === 1 ? (choices[0] ?? {}) : {};
    if (optional) return [];
    const withExtras = stringsIn(extras).length > 0 ? `${name}[${stringsIn(extras).join(",")}]` : name;
    const range = typeof version === "string" ? rangeOf(version) : "";
    return [`${withExtras}${range}${typeof markers === "string" ? `; ${markers}` : ""}`];
  });
}

/** A version constraint of Poetry's as pip writes it. Empty for any version, and for one that pip cannot express. */
function rangeOf(constraint: string): string {
  const clauses = constraint.split(",").map((clause) => {
    const [, operator = "==", version] = /^(\^|~=?|[<>!=]=|[<>])? *(\d[\w.*]*)$/.exec(clause.trim()) ?? [];
    if (!version || !["^", "~"].includes(operator)) return version && operator + version;
    const numbers = version.split(".").map((part) => Number.parseInt(part, 10));
    const firstNonZero = numbers.findIndex((number) => number !== 0);
    const fixed = operator === "~" ? 1 : firstNonZero;
    const at = fixed < 0 ? numbers.length - 1 : Math.min(fixed, numbers.length - 1);
    if (numbers.slice(0, at + 1).some(Number.isNaN) || version.includes("*")) return undefined;
    return `>=${version},<${[...numbers.slice(0, at), (numbers[at] ?? 0) + 1].join(".")}`;
  });
  return clauses.includes(undefined) ? "" : clauses.join(",");
}
