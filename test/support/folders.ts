import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));

export function writeFiles(root: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** A plain folder holding these files, removed when the test file ends. */
export function makeFolder(files: Record<string, string | Uint8Array> = {}) {
  const root = mkdtempSync(join(process.env.TEST_SCRATCH, "folder-"));
  writeFiles(root, files);
  return root;
}

export function git(root: string, ...args: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

export function commitAll(root: string, message = "Change") {
  git(root, "add", "-A");
  git(root, "commit", "-q", "--allow-empty", "-m", message);
}

/** A git repository on `main` with these files in one commit. */
export function makeRepository(files: Record<string, string | Uint8Array> = {}) {
  const root = makeFolder(files);
  git(root, "init", "-q", "-b", "main");
  commitAll(root, "Start");
  return root;
}
