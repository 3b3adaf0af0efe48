// What a snapshot leaves out or does not review, and the reasons it gives.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { bounds, megabyte } from "../contract/bounds.js";
import { UsageError } from "../contract/errors.js";
import { typeByName } from "./languages.js";
import { selfAndParents } from "./paths.js";
import { countOf } from "./text.js";

/** A larger file is never opened. */
export const largestCopied = 8 * megabyte;
const largestSource = 4 * megabyte;
const largestOther = megabyte / 2;

export function tooLarge(bytes: number): string {
  return `too large (${(bytes / megabyte).toFixed(1)} MB)`;
}

const deepestNesting = 500;
/** Linux allows 4,096 bytes, of which the snapshot's own folder needs some. */
const longestPath = 3_800;
const longestName = 255;

/** Why a path cannot be part of a snapshot. */
export function beyondBounds(path: string): string | undefined {
  if (countOf(path, "/") > deepestNesting) return `nested more than ${deepestNesting} folders deep`;
  const bytes = Buffer.byteLength(path);
  if (bytes > longestPath) return `its path is over ${longestPath} bytes`;
  const hasLongName = bytes > longestName && path.split("/").some((name) => Buffer.byteLength(name) > longestName);
  return hasLongName ? `a name in its path is over ${longestName} bytes` : undefined;
}

/** Throws past the bound. Naming paths would not help, since the files around them are copied too. */
export function checkFileCount(files: number, where: string): void {
  if (files <= bounds.files) return;
  throw new UsageError(
    `${where} has more than ${bounds.files.toLocaleString("en-US")} files, which is the most that one audit takes.`,
    "Add what is not source to .gitignore, or audit a part at a time in a work tree made with `git sparse-checkout set <folders>`.",
  );
}

export const excluded = "excluded by the configuration";
export const notUtf8 = "its name is not UTF-8";

/** Tells redhanded's own files, which a snapshot does not so much as list. */
export function ownOutputs(outputs: string[]): (path: string) => boolean {
  const named = new Set(outputs.map((output) => posix.normalize(output).replace(/\/$/, "")));
  return (path) =>
    /(^|\/)(\.bugaudit(\/|$)|BUG_REPORT\.md$)/.test(path) || selfAndParents(path).some((part) => named.has(part));
}

const agentConfiguration = new RegExp(
  "(^|/)(\\.(claude|codex|agents|opencode|gemini|cursor|windsurf)(/|$)|" +
    "(\\.mcp\\.json|\\.claude\\.json|\\.cursorrules|\\.windsurfrules|\\.geminiignore|opencode\\.jsonc?|" +
    "(CLAUDE|AGENTS|GEMINI)(\\.local|\\.override)?\\.md)$)",
  // Where file names ignore case, an agent that opens AGENTS.md gets docs/agents.md too.
  process.platform === "linux" ? "" : "i",
);
const credentialFile =
  /^(\.envrc|\.dev\.vars|[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|master\.key|id_(rsa|dsa|ecdsa|ed25519))$|\.(p12|pfx|jks|keystore|ppk|tfstate|tfstate\.backup)$/;
const environmentFile = /^\.env([._-]|$)|\.env$/;
const credentials = "may hold credentials";

/** Why a file must never reach a model, by its name. */
export function withheldByName(path: string): string | undefined {
  if (agentConfiguration.test(path)) return "agent configuration";
  const name = posix.basename(path).toLowerCase();
  if (credentialFile.test(name) || /(^|\/)\.aws\/credentials$/.test(path)) return credentials;
  const isTemplate = /\b(example|sample|template|dist)\b/.test(name);
  return environmentFile.test(name) && !isTemplate && !isCode(path) ? credentials : undefined;
}

const privateKey =
  /-----BEGIN [A-Z ]{0,40}PRIVATE KEY( BLOCK)?-----(\s|\\[rn]){1,500}([A-Za-z0-9+/]{40}|(Proc-Type|Version|Comment|Charset|Hash):)/;
const registryToken =
  /^[^#;\n]*(_auth(Token)?|_password|npmAuth(Token|Ident))["']?(\s*[=:]\s*["']?[^\s$"']|[ \t]+["']?[^\s$"'=:])/m;

/** Why a file must never reach a model, by its content. A key written into source is a bug to find, so source stays. */
export function withheldByContent(path: string, text: string): string | undefined {
  if (isCode(path) || text.startsWith("#!")) return undefined;
  if (privateKey.test(text)) return "holds a private key";
  return /(^|\/)\.(npmrc|yarnrc(\.yml)?)$/.test(path) && registryToken.test(text) ? credentials : undefined;
}

function isCode(path: string): boolean {
  return typeByName(path)?.family === "source";
}

const lockFile =
  /(\.lock|\.lockfile|\.lock\.(json|ya?ml|hcl)|(\b(packages?|pnpm|conda|devcontainer)-lock\.(json|ya?ml))|(^|\/)(npm-shrinkwrap\.json|go(\.work)?\.sum))$/;

/** Why a text file is copied, since a build may need it, but is not worth a model's reading. */
export function notWorthReading(path: string, text: string, bytes: number, isSource: boolean): string | undefined {
  if (lockFile.test(path)) return "lock file";
  if (/\.([cm]?[jt]s|css)\.map$/.test(path)) return "source map";
  if (text.startsWith("version https://git-lfs.github.com/spec/")) return "Git LFS pointer";
  if (isMinified(path, text)) return "minified";
  return bytes > (isSource ? largestSource : largestOther) ? tooLarge(bytes) : undefined;
}

/** An inline source map or one embedded table makes a long line too, but one with few statements in it. */
function isMinified(path: string, text: string): boolean {
  if (!/\.([cm]?js|css)$/.test(path)) return false;
  const lines = text.split("\n");
  if (/\.min\.\w+$/.test(path) || (/-min\.\w+$/.test(path) && lines.some(({ length }) => length > 400))) return true;
  const dense = lines.filter((line) => line.length > 1000 && countOf(line, ";") > line.length / 500 + 2);
  return dense.join("").length > text.length / 2;
}

const dependencyFolder =
  /^(node_modules|bower_components|__pycache__|site-packages|\.(venv|tox|nox|gradle|terraform|next|nuxt|svelte-kit|turbo|pnpm-store|(mypy|pytest|ruff)_cache|hg|svn|jj))$/;
const dependencyMarkers = ["pyvenv.cfg", "CACHEDIR.TAG", "conda-meta", "composer/installed.json"];

/** Why a folder that git does not track is no part of the project. */
export function foreignFolder(root: string, folder: string): string | undefined {
  const has = (name: string) => existsSync(join(root, folder, name));
  if (dependencyFolder.test(posix.basename(folder)) || dependencyMarkers.some(has)) {
    return "installed dependencies or a cache";
  }
  return has(".git") ? "a separate repository" : undefined;
}
