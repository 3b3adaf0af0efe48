import { existsSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** Whether the skills and the plugin will find the engine by name. */
export function engineOnPath(): { status: "ok" | "absent"; detail: string; remedy?: string } {
  // `npx` and `npm run` put these folders on PATH only while they run.
  const lasting = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !/node_modules[\\/]\.bin[\\/]?$/.test(folder));
  const path = lasting
    .map((folder) => join(folder, "redhanded"))
    .find((file) => existsSync(file) && statSync(file).isFile());
  if (path) return { status: "ok", detail: path };
  return {
    status: "absent",
    detail: "redhanded is not on PATH",
    remedy:
      "Run `npm link` in its checkout, or add npm's global bin folder to PATH. Until then the skills use the project's node_modules/.bin/redhanded, or else prose mode, which proves nothing.",
  };
}
