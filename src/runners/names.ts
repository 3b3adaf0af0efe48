import type { TestResult } from "./types.js";

/**
 * The results that a model means by a name. It may leave out the groups, join them as its runner does, or name a
 * parametrised test once for all its cases.
 */
export function testsNamed(tests: TestResult[], name: string): TestResult[] {
  const grouped = name.replace(/::|[.#/]/g, " > ");
  const ways = [
    (full: string) => full === name,
    (full: string) => full.endsWith(` > ${name}`),
    (full: string) => full.replaceAll(" > ", " ") === name,
    (full: string) => ` > ${full.replace(/[[(].*$/s, "")}`.endsWith(` > ${grouped}`),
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

/** Selects a test in a runner that matches against its groups and name, joined. */
export function fullNamePattern(name: string): string {
  return `(^| )${name.split(" > ").map(escapeRegExp).join("( > | )")}$`;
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
