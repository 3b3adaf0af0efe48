import type { Cause } from "./types.js";

/** Whether a failure with this output is the code's fault or this machine's. */
export function causeOf(output: string): Cause {
  const missing = missingModule(output);
  const isPackage = missing !== undefined && !/^([./#~]|@\/|file:)/.test(missing);
  return isPackage || environmental.some((pattern) => pattern.test(output)) ? "environment" : "code";
}

/** What an import could not find. A Python module inside a package that was found starts with a dot. */
export function missingModule(output: string): string | undefined {
  const python = /No module named '?([\w.]+)/.exec(output)?.[1];
  if (python) return python.includes(".") ? `.${python}` : python;
  return /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?([^'"\s]+)/.exec(output)?.[1];
}

const environmental = [
  /\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|EROFS|ENOSPC)\b/,
  /network is unreachable|connection refused|name resolution|UnknownHostException|read-only file system|no space left/i,
  /^(\S*\/)?(ba|da|z)?sh: (\d+: )?\S+: not found$|^\S+: \d+: (exec: )?\S+: not found$|: command not found$/m,
  /spawn(Sync)? \S+ ENOENT|executable file not found|error while loading shared libraries/,
  /cannot open shared object file|was compiled against a different Node\.js version|Executable doesn't exist at/,
  /module lookup disabled by GOPROXY|missing go\.sum entry|go\.mod requires go >=|toolchain not available/,
  /no matching package named|--offline was specified|failed to (download|unpack|load source)|toolchain '[^']*' is not installed/,
  /in offline mode|Could not create local repository|Could not resolve dependencies/,
];
