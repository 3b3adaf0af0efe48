// Node's module hooks for TypeScript. They run in the sandbox, where the environment says where our libraries are.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { strip } from "./strip.mjs";

const isTypeScript = (url = "") => /^file:.*\.[cm]?ts$/.test(url);
let resolver;

export async function resolve(specifier, context, next) {
  try {
    const found = await next(specifier, context);
    const isBareJson = found.url.endsWith(".json") && isTypeScript(context.parentURL);
    return isBareJson ? { ...found, importAttributes: { type: "json" } } : found;
  } catch (error) {
    const url = resolveAsTypeScript(specifier, context.parentURL);
    // Plain JavaScript keeps Node's own rules, so that a broken import in it still fails.
    if (!url || !(isTypeScript(url) || isTypeScript(context.parentURL))) throw error;
    return { url, shortCircuit: true };
  }
}

/** Allows what the compiler does: no extension, `.js` for `.ts`, a folder's index, and `paths` in tsconfig.json. */
function resolveAsTypeScript(specifier, parent) {
  if (!parent?.startsWith("file:")) return undefined;
  const { ResolverFactory } = createRequire(import.meta.url)(process.env.REDHANDED_RESOLVER);
  resolver ??= new ResolverFactory({
    extensions: [".ts", ".mts", ".js", ".mjs", ".cjs"],
    extensionAlias: { ".js": [".ts", ".js"], ".mjs": [".mts", ".mjs"], ".cjs": [".cts", ".cjs"] },
    conditionNames: ["node", "import"],
  });
  const from = fileURLToPath(parent);
  const path =
    resolver.sync(dirname(from), specifier).path ??
    resolver
      .cloneWithOptions({ extensions: [".ts", ".js"], extensionAlias: { ".js": [".ts", ".js"] }, tsconfig: "auto" })
      .resolveFileSync(from, specifier).path;
  return path && pathToFileURL(path).href;
}

export async function load(url, context, next) {
  if (!isTypeScript(url)) return next(url, context);
  const path = fileURLToPath(url);
  const { parseSync } = await import(pathToFileURL(process.env.REDHANDED_PARSER));
  const text = readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  const { program, errors, module } = parseSync(path, text);
  if (errors.length > 0) throw new SyntaxError(`${path}: ${errors[0].message}\n${errors[0].codeframe ?? ""}`);

  const { code, free } = strip(text, program, path);
  const usesExports = program.body.some(({ type }) => type === "TSExportAssignment") || free.has("module");
  const isCommonJs = usesExports && module.staticImports.length === 0 && !/^export (?!=)/m.test(text);
  const source = isCommonJs ? code : code + commonJsNames(path, free);
  if (path === process.env.REDHANDED_COVER) writeFileSync(new URL("stripped.js", import.meta.url), source);
  return { format: isCommonJs ? "commonjs" : "module", source, shortCircuit: true };
}

/** TypeScript that is compiled to CommonJS may use these. An import is hoisted, so it can go last and move no line. */
function commonJsNames(path, free) {
  const names = ["require", "__filename", "__dirname"].filter((name) => free.has(name));
  if (names.length === 0) return "";
  const shim = `import { createRequire } from "node:module";
    export const __filename = ${JSON.stringify(path)}, __dirname = ${JSON.stringify(dirname(path))};
    export const require = createRequire(__filename);`;
  return `\nimport { ${names} } from "data:text/javascript,${encodeURIComponent(shim)}";`;
}
