/** How one runner reads its command line. Each pattern matches an option as it is written, without its value. */
interface Syntax {
  takesValue(option: string): boolean;
  /** These take every word up to the next option. */
  lists?: RegExp;
  /** We choose how results are reported, and every test must run, once. */
  overridden: RegExp;
  /** These choose among tests, and could leave a proof out. */
  filters: RegExp;
}

/** Short options as letters, and long ones as patterns between spaces. */
const named = (letters: string, names: string) =>
  new RegExp(`^(-[${letters}]|--(${names.trim().split(/\s+/).join("|")}))$`);
const only = (valued: RegExp) => (option: string) => valued.test(option);
const allBut = (flags: RegExp) => (option: string) => !flags.test(option) && !/^(--no-|-\w{2})/.test(option);

const syntaxes: Record<string, Syntax> = {
  "node-test": {
    takesValue: only(
      named(
        "rC",
        `require import (experimental-)?loader conditions env-file(-if-exists)? disable-warning tsconfig
        unhandled-rejections watch-path (experimental-)?test-isolation experimental-(config-file|default-type)
        test-(reporter.*|concurrency|timeout|name-pattern|skip-pattern|shard|coverage-.*|global-setup|rerun-failures)`,
      ),
    ),
    overridden: /^--(test|watch.*|test-(reporter.*|coverage.*|update-snapshots)|experimental-test-coverage)$/,
    filters: /^--test-(name-pattern|skip-pattern|shard|only)$/,
  },
  mocha: {
    takesValue: only(
      named(
        "rRutsgfjnO",
        `require import (experimental-)?loader reporter(-options?)? ui timeouts? slow config package opts
        file extension ignore exclude f?grep retries globals? node-option jobs watch-(files|ignore) compilers env-file`,
      ),
    ),
    overridden: named("RObwpj", "reporter(-options?)? watch.* bail parallel jobs"),
    filters: named("gfi", "f?grep invert"),
  },
  jest: {
    takesValue: allBut(
      named(
        "beiouf",
        `all automock cache changedFilesWithAncestor ci clearMocks collectCoverage colors? coverage debug
        detect(Leaks|OpenHandles) errorOnDeprecated expand findRelatedTests forceExit injectGlobals json lastCommit
        logHeapUsage noStackTrace notify only(Changed|Failures) passWithNoTests randomize reset(Mocks|Modules)
        restoreMocks runInBand runTestsByPath showSeed silent skipFilter testLocationInResults updateSnapshot useStderr
        verbose waitForUnhandledRejections watch(All|man)? workerThreads bail`,
      ),
    ),
    lists:
      /^--(reporters|roots|(select|ignore)?[pP]rojects|setupFiles.*|testMatch|testRegex|\w+Patterns|coverageReporters|module(Directories|FileExtensions|Paths))$/,
    overridden: named(
      "bouf",
      `reporters outputFile json ci watch.* bail coverage.* collectCoverage.* only(Changed|Failures)
      lastCommit changedSince updateSnapshot forceExit`,
    ),
    filters: named("t", "testNamePattern shard testPathPatterns?"),
  },
  vitest: {
    takesValue: allBut(
      named(
        "uw",
        `run watch update ui open silent hideSkippedTests coverage(.(enabled|all|clean))? isolate globals dom
        browser(.(enabled|headless))? fileParallelism logHeapUsage allowOnly passWithNoTests typecheck(.(enabled|only))?
        dangerouslyIgnoreUnhandledErrors expandSnapshotDiff disableConsoleIntercept clearScreen color cache threads
        singleThread includeTaskLocation printConsoleTrace sequence.(shuffle.*|concurrent)`,
      ),
    ),
    overridden: named("uw", "reporters? outputFile.* watch run ui open bail coverage.* changed update"),
    filters: named("t", "testNamePattern shard"),
  },
};

/** Splits a runner's arguments into the options that we keep and the files, folders or patterns that it is given. */
export function readArguments(runner: string, words: string[]): { options: string[]; targets: string[] } {
  const groups = grouped(runner, words);
  return {
    options: groups
      .filter(({ name }) => name && !syntaxes[runner]?.overridden.test(name))
      .flatMap(({ words }) => words),
    targets: groups.filter(({ name }) => !name).flatMap(({ words }) => words),
  };
}

export function withoutFilters(runner: string, options: string[]): string[] {
  return grouped(runner, options).flatMap(({ name, words }) =>
    name && syntaxes[runner]?.filters.test(name) ? [] : words,
  );
}

/** Each option with its values, and each other word alone. */
function grouped(runner: string, words: string[]): { name?: string; words: string[] }[] {
  const syntax = syntaxes[runner];
  const groups: { name?: string; words: string[] }[] = [];
  for (const word of words) {
    const last = groups.at(-1);
    const isBare = last?.words.length === 1 && !last.words[0]?.includes("=");
    const isValue =
      last?.name &&
      (syntax?.lists?.test(last.name) ||
        (isBare && (syntax?.takesValue(last.name) || /^(true|false|\d+)$/.test(word))));
    if (word.startsWith("-")) groups.push({ name: nameOf(runner, word), words: [word] });
    else if (isValue) last.words.push(word);
    else groups.push({ words: [word] });
  }
  return groups;
}

/** Jest and Vitest take `--pass-with-no-tests` for `--passWithNoTests`. */
function nameOf(runner: string, word: string): string {
  const [name = word] = word.split("=", 1);
  if (!["jest", "vitest"].includes(runner) || name.startsWith("--no-")) return name;
  return name.replace(/(?<=\w)-(\w)/g, (_, letter: string) => letter.toUpperCase());
}
