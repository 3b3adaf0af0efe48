import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { strip } from "./strip.mjs";

/** A TypeScript file as JavaScript, and the kind of module that it is. */
export function compile(path, { parseSync }) {
  const text = readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  const { program, errors } = parseSync(path, text);
  if (errors.length > 0) throw new SyntaxError(`${path}: ${errors[0].message}\n${errors[0].codeframe ?? ""}`);

  const { code, free, isModule } = strip(text, program, path);
  const assigns = program.body.some(({ type }) => type === "TSExportAssignment");
  const isCommonJs = !isModule && (assigns || free.has("module") || free.has("exports") || path.endsWith(".cts"));
  // A module that asks whether `module` exists would go on to write its exports there.
  if (/\btypeof\s*\(?module\b(?!\.)/.test(code)) free.delete("module");
  const source = isCommonJs ? code : code + importOfCommonJsNames(path, free);
  if (path === process.env.REDHANDED_COVER) writeFileSync(new URL("stripped.js", import.meta.url), source);
  return { format: isCommonJs ? "commonjs" : "module", source };
}

/** TypeScript that is compiled to CommonJS may use these. An import is hoisted, so it can go last and move no line. */
function importOfCommonJsNames(path, free) {
  const names = ["require", "module", "__filename", "__dirname"].filter((name) => free.has(name));
  if (names.length === 0) return "";
  const shim = `import { commonJsNames } from ${JSON.stringify(import.meta.url)};
    export const { ${names} } = commonJsNames(${JSON.stringify(path)});`;
  return `\nimport { ${names} } from "data:text/javascript,${encodeURIComponent(shim)}";`;
}

export function commonJsNames(path) {
  const require = createRequire(path);
  // Module hooks do not reach this `require`.
  require.extensions[".ts"] = (module, file) => {
    const { source, format } = compile(file, require(process.env.REDHANDED_PARSER));
    module._compile(source, file, format);
  };
  // Writing to `exports` would be lost, so it fails.
  const module = Object.freeze({ id: path, filename: path, require });
  if (process.argv[1] === path) require.main = module;
  return { require, module, __filename: path, __dirname: dirname(path) };
}
