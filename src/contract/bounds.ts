export const megabyte = 1024 * 1024;

/** The bounds that more than one part keeps. docs/limits.md states them all. */
export const bounds = {
  /** Files in one repository. */
  files: 500_000,
  /** One reply of a model, an agent or the host. */
  replyBytes: 64 * megabyte,
  /** A settings file that people edit. */
  settingsBytes: 16 * megabyte,
  /** A file of data that a user names: a ledger, a corpus, a test matrix. Node cannot hold a longer string. */
  dataBytes: 500 * megabyte,
  /** Arrays and objects inside one another, in JSON from a user, a tool or a model. */
  jsonDepth: 1000,
} as const;

/** Whether parsed JSON is past `bounds.jsonDepth`. `JSON.parse` takes any depth, and `JSON.stringify` does not. */
export function isTooDeep(value: unknown): boolean {
  const isContainer = (member: unknown): member is object => typeof member === "object" && member !== null;
  let level = [value].filter(isContainer);
  for (let depth = 0; depth < bounds.jsonDepth && level.length > 0; depth++)
    level = level.flatMap((container) => Object.values(container).filter(isContainer));
  return level.length > 0;
}
