import { XMLParser, XMLValidator } from "fast-xml-parser";
import { messageOf, UsageError } from "../../contract/errors.js";
import { cellsOfRows, type Row, retriedNote, scenarioOfFile, specSuffix } from "./assemble.js";
import type { Matrix, ScenarioUnit, TestResult } from "./types.js";

type Attribute = "name" | "classname" | "hostname" | "message" | "type" | "value" | "status" | "failures" | "errors";
type Child = "testsuites" | "testsuite" | "testcase" | "failure" | "error" | "skipped" | "properties" | "property";
type Element = { [Name in `@${Attribute}` | "#text"]?: string } & {
  [Name in Child | "flakyFailure" | "flakyError" | "system-out"]?: Element[];
};

const remedy = "Give the whole file, as the runner wrote it.";

/** What a suite hands down to its tests. */
interface Context {
  /** The outermost suite, and the one in it. */
  path: Element[];
  host?: string;
  scenario?: string;
}

/** docs/integrations.md lists the layouts that this tells apart. */
export function readJUnit(xml: string, source: string, unit: ScenarioUnit | undefined): Matrix {
  const root = parse(xml, source);
  const holders = root.testsuites ?? [];
  const suites = [root, ...holders].flatMap((holder) => holder.testsuite ?? []);
  // Vitest also names a suite after its file, but its hostname is the machine's.
  if (holders[0]?.["@name"] === "vitest tests") for (const suite of suites) suite["@hostname"] = undefined;
  const rows: Row[] = [];
  const notes: string[] = [];
  const retried: Row[] = [];

  function add(testcase: Element, context: Context, classesAreHosts: boolean): void {
    const row = rowOf(testcase, context, classesAreHosts);
    rows.push(row);
    if (row.test.status === "pass" && (testcase.flakyFailure ?? testcase.flakyError)) retried.push(row);
  }
  function visit(suite: Element, outer: Context): void {
    const context = { path: [...outer.path, suite].slice(0, 2), ...labelsOf(suite, outer) };
    const cases = suite.testcase ?? [];
    const isOnlySuite = suites.length <= 1 && outer.path.length === 0;
    const classesAreHosts =
      isOnlySuite && (isNameless(suite) || (!unit && new Set(cases.map((each) => each["@classname"])).size > 1));
    for (const testcase of cases) add(testcase, context, classesAreHosts);
    for (const inner of suite.testsuite ?? []) visit(inner, context);
    const claimed = Number(suite["@failures"] ?? 0) + Number(suite["@errors"] ?? 0);
    const listed = cases.some(({ failure, error }) => failure ?? error);
    if (suite.error || suite.failure || (claimed > 0 && !listed && !suite.testsuite))
      notes.push(`The suite ${suite["@name"]} reports a failure outside any test.`);
  }
  for (const suite of suites) visit(suite, { path: [] });
  for (const testcase of holders.flatMap((holder) => holder.testcase ?? [])) add(testcase, { path: [] }, true);

  const fingerprint = [...holders, ...suites].map((owner) => propertyOf("fingerprint", owner)).find(Boolean);
  return { fingerprint, cells: cellsOfRows(rows, unit), notes: [...notes, ...retriedNote(retried, "the runner")] };
}

function parse(xml: string, source: string): Element {
  // The parser alone would take a file that was cut short, and its lost tests would go unnoticed.
  const validity = XMLValidator.validate(xml);
  if (validity !== true)
    throw new UsageError(`${source} is not valid XML at line ${validity.err.line}: ${validity.err.msg}`, remedy);
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    removeNSPrefix: true,
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  try {
    return parser.parse(xml);
  } catch (error) {
    throw new UsageError(`${source} cannot be read as XML: ${messageOf(error)}`, remedy);
  }
}

function rowOf(testcase: Element, context: Context, classesAreHosts: boolean): Row {
  const test = resultOf(testcase);
  const place = placeOf(testcase, context.path, classesAreHosts);
  const { host, scenario } = labelsOf(testcase, context);
  return {
    host: host ?? (place.host || "default"),
    file: scenario ?? place.file ?? "",
    title: scenario ?? place.title ?? test.name.split(" › ")[0] ?? "",
    test,
  };
}

function placeOf(testcase: Element, path: Element[], classesAreHosts: boolean): Partial<Omit<Row, "test">> {
  const [outer = "", inner] = path.map((suite) => suite["@name"] ?? "");
  const className = testcase["@classname"] ?? "";
  if (inner) return { host: outer, file: scenarioOfFile(inner), title: scenarioOfFile(inner) };
  // Playwright names a suite after its file, and gives the project as its hostname. "Vue.js" is no such file.
  const isFile = specSuffix.test(outer) && (className === outer || !/^[^./]+\.js$/.test(outer));
  if (isFile && path[0]?.["@hostname"] !== undefined)
    return { host: path[0]["@hostname"], file: scenarioOfFile(outer) };
  if (classesAreHosts) return { host: className };
  const isPrefixed = className.startsWith(outer) && /^[./ ]/.test(className.slice(outer.length));
  return { host: outer, file: isPrefixed ? className.slice(outer.length + 1) : className === outer ? "" : className };
}

function isNameless(suite: Element): boolean {
  return ["", "pytest"].includes(suite["@name"] ?? "");
}

function resultOf(testcase: Element): TestResult {
  const name = testcase["@name"] ?? "";
  const problems = [...(testcase.failure ?? []), ...(testcase.error ?? [])];
  const stated = testcase["@status"]?.toLowerCase() ?? "";
  if (problems.length > 0 || /^(fail|error)/.test(stated)) {
    const output = (testcase["system-out"] ?? []).map((element) => element["#text"]).join("\n");
    const attachments = [...output.matchAll(/\[\[ATTACHMENT\|([^|\n]+?)\]\]/g)].map(([, path = ""]) => path);
    return { name, status: "fail", errors: problems.flatMap(errorsIn), attachments };
  }
  if (testcase.skipped || /^(skip|disabled)/.test(stated)) return { name, status: "skipped", errors: [] };
  return { name, status: stated === "notrun" ? "notrun" : "pass", errors: [] };
}

function errorsIn({ "@message": message = "", "@type": type = "", "#text": body = "" }: Element): string[] {
  // Playwright puts a heading with the test's name first, then all its errors and their retries.
  const [heading = "", ...rest] = body.split("\n");
  if (/:\d+:\d+ › /.test(heading)) {
    const [firstTry = ""] = rest.join("\n").split(/^ *Retry #\d+/m);
    return firstTry.split(/^(?= {4}\w*Error: )/m).filter((error) => error.trim());
  }
  const text = body.includes(message) ? body : `${message}\n${body}`;
  return [/(Error|Exception)$/.test(type) && !text.includes(type) ? `${type}: ${text}` : text].filter(Boolean);
}

/** The nearest property wins. */
function labelsOf(owner: Element, outer: Context): Omit<Context, "path"> {
  return { host: propertyOf("host", owner) ?? outer.host, scenario: propertyOf("scenario", owner) ?? outer.scenario };
}

function propertyOf(name: string, owner: Element): string | undefined {
  const properties = (owner.properties ?? []).flatMap((holder) => holder.property ?? []);
  return properties.find((property) => property["@name"] === name)?.["@value"] || undefined;
}
