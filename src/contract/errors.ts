export const exitCode = {
  finished: 0,
  findings: 1,
  usage: 2,
  partial: 3,
  waiting: 4,
  deferred: 10,
  interrupted: 130,
} as const;

/** Bad usage, config or set-up. The CLI prints it without a stack and exits 2. */
export class UsageError extends Error {
  override name = "UsageError";
  constructor(
    readonly problem: string,
    readonly remedy: string,
  ) {
    super(`${problem}\n${remedy}`);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Ours come with a code. Those of git and other programs only say so. */
export function isDiskFull(error: unknown): boolean {
  const said = `${codeOf(error)} ${messageOf(error)}`;
  // Git gives no cause when it has made a ref's lock file and cannot write the few bytes in it.
  if (/couldn't write '[^\n]*\.lock'/.test(said)) return true;
  return /\b(ENOSPC|EDQUOT)\b|No space left on device|Dis[ck] quota exceeded|Out of diskspace/i.test(said);
}
