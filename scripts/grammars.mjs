// The grammar packages weigh 285 MB and only their WASM is needed, so they are development
// dependencies and the build copies these files to dist/grammars/.
const packages = {
  c: "tree-sitter-c/tree-sitter-c.wasm",
  cpp: "tree-sitter-cpp/tree-sitter-cpp.wasm",
  csharp: "tree-sitter-c-sharp/tree-sitter-c_sharp.wasm",
  go: "tree-sitter-go/tree-sitter-go.wasm",
  java: "tree-sitter-java/tree-sitter-java.wasm",
  kotlin: "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm",
  php: "tree-sitter-php/tree-sitter-php.wasm",
  python: "tree-sitter-python/tree-sitter-python.wasm",
  ruby: "tree-sitter-ruby/tree-sitter-ruby.wasm",
  rust: "tree-sitter-rust/tree-sitter-rust.wasm",
};

/** Name in dist/grammars/ to path in node_modules/. Each grammar's licence travels with it. */
export const grammarFiles = Object.fromEntries(
  Object.entries(packages).flatMap(([id, wasm]) => [
    [`${id}.wasm`, wasm],
    [`${id}.LICENSE`, wasm.replace(/[^/]+$/, "LICENSE")],
  ]),
);
