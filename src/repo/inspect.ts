import { hashContent } from "../contract/hash.js";
import { type Description, describe } from "./inventory.js";
import { typeOf } from "./languages.js";
import type { Entry } from "./listing.js";
import { notWorthReading, withheldByContent } from "./omissions.js";
import { decodeText } from "./text.js";
import { unreadable } from "./walk.js";

/** What becomes of one file. */
export type Inspected = Entry &
  (
    | { fate: "read"; hash: string; description: Description }
    | { fate: "copied"; hash: string; reason: string }
    | { fate: "left-out"; reason: string }
  );

/** `isNamed` is for a file that the user asked for by its own name, which is read even if it is minified. */
export function inspect(listed: Entry, content: Buffer | Error, isNamed: boolean): Inspected {
  const { path, executable } = listed;
  if (content instanceof Error) return { ...listed, fate: "left-out", reason: unreadable(content) };
  const entry = { path, executable, bytes: content.length };
  const hash = hashContent(content);
  const text = decodeText(content)?.text;
  if (text === undefined) return { ...entry, fate: "copied", hash, reason: "binary" };
  const secret = withheldByContent(path, text);
  if (secret) return { ...entry, fate: "left-out", reason: secret };
  const type = typeOf(path, text);
  const reason = isNamed ? undefined : notWorthReading(path, text, entry.bytes, type.family === "source");
  if (reason) return { ...entry, fate: "copied", hash, reason };
  return { ...entry, fate: "read", hash, description: describe(path, text, type) };
}
