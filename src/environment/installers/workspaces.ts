import { posix } from "node:path";
import picomatch from "picomatch";

/** Tells whether a path, relative to a workspace's top, is one that its globs include and do not exclude. */
export function globMatcher(include: string[], exclude: string[]): (path: string) => boolean {
  const clean = (globs: string[]) => globs.map((glob) => posix.join(glob, ".").replace(/(?<=.)\/$/, ""));
  return picomatch(clean(include), { ignore: clean(exclude) });
}
