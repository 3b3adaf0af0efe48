import type { TestResult } from "./types.js";

/**
 * The results that a model means by a name. It may leave out the groups, join them as its runner does, or name a
 * parametrised test once for all its cases.
 */
export function testsNamed(tests: TestResult[], name: string): TestResult[] {
  const [, path = "", parameters = ""] = /^([^[(]*)(.*)$/s.exec(name) ?? [];
  const grouped = ` > ${path.replace(/::|[.#/]/g, " > ")}${parameters}`;
  const ways = [
    (full: string) => full === name,
    (full: string) => full.endsWith(` > ${name}`),
    (full: string) => full.replaceAll(" > ", " ") === name,
    (full: string) => ` > ${full}`.endsWith(grouped),
    (full: string) => ` > ${full.replace(/[[(].*$/s, "")}`.endsWith(grouped),
  ];
  for (const matches of ways) {
    const found = tests.filter((test) => matches(test.name));
    if (found.length > 0) return found;
  }
  return [];
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\/]/g, "\\$&");
}

/**
 * Selects a test in a runner that matches against its groups and name, joined by spaces. That would also select a
 * title that merely ends with it, so `except` is ruled out.
 */
export function fullNamePattern(name: string, except?: string): string {
  const ending = (text: string) => `(^| )${text.split(" > ").map(escapeRegExp).join("( > | )")}$`;
  const isConfusable = except && except !== name && new RegExp(ending(name)).test(except);
  return isConfusable ? `^(?!.*${ending(except)}).*${ending(name)}` : ending(name);
}

/** The function's own name, from `Class.method`, `module::function` or `Class#method`. */
export function functionName(name: string): string {
  return (
    name
      .replace(/[[(].*$/s, "")
      .split(/::|[.#]| > /)
      .at(-1) ?? name
  );
}
