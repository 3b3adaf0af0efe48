import { posix } from "node:path";

/** For each language, its extensions (with a dot) and whole file names, in lower case. */
const families = {
  source: {
    typescript: ".ts .tsx .mts .cts",
    javascript: ".js .jsx .mjs .cjs",
    vue: ".vue",
    svelte: ".svelte",
    astro: ".astro",
    python: ".py .pyi .pyw .pyx",
    go: ".go",
    rust: ".rs",
    java: ".java",
    kotlin: ".kt .kts",
    scala: ".scala .sc",
    groovy: ".groovy",
    csharp: ".cs .cshtml .razor",
    fsharp: ".fs .fsx",
    visualbasic: ".vb",
    c: ".c .h",
    cpp: ".cc .cpp .cxx .hh .hpp .hxx .ino .cu",
    objectivec: ".m .mm",
    swift: ".swift",
    php: ".php .phtml",
    ruby: ".rb .rake .erb",
    perl: ".pl .pm",
    lua: ".lua",
    r: ".r",
    julia: ".jl",
    dart: ".dart",
    elixir: ".ex .exs",
    erlang: ".erl .hrl",
    haskell: ".hs",
    ocaml: ".ml .mli",
    clojure: ".clj .cljs .cljc",
    zig: ".zig",
    nim: ".nim",
    fortran: ".f .f90 .f95",
    solidity: ".sol",
    sql: ".sql",
    shell: ".sh .bash .zsh .ksh .fish .bats",
    powershell: ".ps1 .psm1",
    batch: ".bat .cmd",
    html: ".html .htm",
    graphql: ".graphql .gql",
    protobuf: ".proto",
  },
  docs: {
    markdown: ".md .mdx .markdown",
    restructuredtext: ".rst",
    asciidoc: ".adoc",
    text: ".txt .rdoc .org .tex .1 readme license licence copying notice authors contributors changelog changes history",
  },
  config: {
    json: ".json .jsonc .json5 .webmanifest",
    yaml: ".yml .yaml",
    toml: ".toml pipfile",
    xml: ".xml .csproj .fsproj .vbproj .props .targets .plist .config",
    ini: ".ini .cfg .conf .properties",
    css: ".css .scss .sass .less",
    terraform: ".tf .tfvars .hcl",
    dockerfile: ".dockerfile dockerfile containerfile",
    make: ".mk makefile gnumakefile justfile",
    cmake: ".cmake cmakelists.txt",
    groovy: ".gradle jenkinsfile",
    ruby: ".gemspec gemfile rakefile",
    text: ".sln .in .example .sample go.mod go.work requirements.txt procfile codeowners py.typed",
  },
  data: {
    csv: ".csv .tsv",
    json: ".jsonl .ndjson .geojson .ipynb",
    xml: ".svg .resx .xlf",
    text: ".log .snap .po .pot .dat .patch .diff .pem .crt .pub .golden",
  },
} as const;

export interface FileType {
  language: string;
  family: keyof typeof families;
}

const known = new Map<string, FileType>();
for (const family of ["source", "docs", "config", "data"] as const) {
  for (const [language, names] of Object.entries(families[family])) {
    for (const name of names.split(" ")) known.set(name, { language, family });
  }
}

const interpreters: [RegExp, string][] = [
  [/\b(ts-node|tsx|deno|bun)\b/, "typescript"],
  [/\bnode/, "javascript"],
  [/\bpython/, "python"],
  [/\bruby/, "ruby"],
  [/\bperl/, "perl"],
  [/\bphp/, "php"],
  [/\b(ba|z|k|da|fi)?sh\b/, "shell"],
];

export function typeByName(path: string): FileType | undefined {
  const name = posix.basename(path).toLowerCase();
  return known.get(name) ?? known.get(posix.extname(name));
}

/** Text that nothing identifies counts as source: a language that we have never heard of is still audited. */
export function typeOf(path: string, text: string): FileType {
  const shebang = /^#!.*/.exec(text)?.[0];
  const named = typeByName(path);
  if (named && (named.family === "source" || !shebang)) return named;
  if (shebang) {
    return { language: interpreters.find(([pattern]) => pattern.test(shebang))?.[1] ?? "text", family: "source" };
  }
  const name = posix.basename(path);
  if (name.startsWith("Dockerfile.")) return { language: "dockerfile", family: "config" };
  if (name.startsWith(".")) return { language: "text", family: "config" };
  return { language: "text", family: /^([A-Z_-]+|LICEN[CS]E.*)$/.test(name) ? "docs" : "source" };
}
