// Node's module hooks for TypeScript. They run in the sandbox, where the environment says where our libraries are.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { compile } from "./compile.mjs";

const isTypeScript = (url = "") => /^file:[^?#]*\.[cm]?ts([?#]|$)/.test(url);
/** Marks JSON that TypeScript imports with no attribute. Unlike Node's own JSON modules, it has named exports. */
const withKeys = "?redhanded-keys";
let resolver;

export async function resolve(specifier, context, next) {
  const found = await locate(specifier, context, next);
  const isImport = context.conditions.includes("import") && !context.importAttributes?.type;
  const isBareJson = isImport && found.url.endsWith(".json") && isTypeScript(context.parentURL);
  return isBareJson ? { url: found.url + withKeys, shortCircuit: true } : found;
}

async function locate(specifier, context, next) {
  try {
    return await next(specifier, context);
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
  if (url.endsWith(withKeys)) return { format: "module", source: jsonModule(fileURLToPath(url)), shortCircuit: true };
  if (!isTypeScript(url)) return next(url, context);
  const parser = await import(pathToFileURL(process.env.REDHANDED_PARSER));
  return { ...compile(fileURLToPath(url), parser), shortCircuit: true };
}

function jsonModule(path) {
  const text = readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  const data = JSON.parse(text);
  const keys = Array.isArray(data) ? [] : Object.keys(data ?? {}).filter((key) => /^(?!default$)[\w$]+$/.test(key));
  const named = keys.map((key, index) => `const $${index} = data["${key}"]; export { $${index} as "${key}" };`);
  return [`const data = JSON.parse(${JSON.stringify(text)}); export default data;`, ...named].join("\n");
}
