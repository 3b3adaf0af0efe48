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
