import { join } from "node:path";
import { version } from "../contract/package.js";
import { readCacheFile, writeCacheFile } from "./cache-file.js";
import type { Fingerprint } from "./near-duplicates.js";
import type { NameUse } from "./shared-names.js";
import type { SourceFile } from "./source.js";
import type { SymbolFact } from "./types.js";

/** Raise the number when the layout, or what any language extracts or links, changes. */
const signature = `redhanded graph 4 ${version}`;
const fileName = "graph.bin";

/** `target` is an index into the file's `targets`. */
export interface StoredLinks {
  imports: [specifier: string, line: number, target: number, guess: number][];
  /** `from` is -1 at the top level. */
  calls: [from: number, target: number, symbol: number, line: number, guess: number][];
  inherits: [from: number, target: number, symbol: number, guess: number][];
  owners: [from: number, target: number, symbol: number][];
}

/** Each part is JSON that is parsed only when something needs it, so an update reads little of a large graph. */
interface Parts {
  symbols: SymbolFact[];
  /** The distinct names of `symbols`. */
  names: string[];
  detail: unknown;
  fingerprints: Fingerprint[];
  nameUses: NameUse[];
  links: StoredLinks;
  /** The files that it links to, and whether it depends on each beyond a guessed call. */
  targets: [file: string, depends: number][];
  /** What linking it consulted. See project.ts. */
  needs: number[];
}
const partNames = ["symbols", "names", "detail", "fingerprints", "nameUses", "links", "targets", "needs"] as const;

export interface StoredFile {
  path: string;
  hash: string;
  /** Its size and times when it was hashed. See source.ts. */
  stamp?: string;
  /** Hashes what other files' links can depend on. */
  outline?: string;
  failure?: string;
  counts: { symbols: number; imports: number; calls: number };
  parts: { [Name in keyof Parts]?: Buffer };
}

export interface Store {
  /** Every file in a known language, sorted by path. */
  files: Map<string, StoredFile>;
  otherPaths: string[];
  /** The hash of each file that linking read, empty if it was missing. */
  manifests: [path: string, hash: string][];
  /** What each shared value consulted, as JSON: `[key, needs][]`. */
  sharedNeeds: Buffer;
}

/** The failure is remembered while the content stays the same. With no hash or stamp it is tried again. */
export function failedFile(path: string, source: SourceFile, failure: string): StoredFile {
  const hash = source.bytes ? source.hash : "";
  return { path, hash, stamp: source.stamp, failure, counts: { symbols: 0, imports: 0, calls: 0 }, parts: {} };
}

export function encodeParts(parts: Partial<Parts>): StoredFile["parts"] {
  return Object.fromEntries(
    Object.entries(parts).map(([name, value]) => [name, Buffer.from(JSON.stringify(value ?? null))]),
  );
}

/** Undefined for a file that is absent or was not parsed. */
export function partOf<Name extends keyof Parts>(file: StoredFile | undefined, name: Name): Parts[Name] | undefined {
  const bytes = file?.parts[name];
  return bytes && JSON.parse(bytes.toString());
}

// The layout: the length of the header, the header as JSON, every part, `sharedNeeds`.
interface Header extends Pick<Store, "otherPaths" | "manifests"> {
  files: (Omit<StoredFile, "parts"> & { lengths: number[] })[];
}

/** A store that is missing, damaged or of another version reads as empty, and so is rebuilt. */
export function readStore(cacheDir: string): Store {
  const bytes = readCacheFile(join(cacheDir, fileName), signature);
  if (!bytes) return { files: new Map(), otherPaths: [], manifests: [], sharedNeeds: Buffer.from("[]") };

  let at = 4;
  const take = (length: number) => {
    at += length;
    return bytes.subarray(at - length, at);
  };
  const header: Header = JSON.parse(take(bytes.readUInt32LE(0)).toString());
  const files = new Map<string, StoredFile>();
  for (const { path, hash, stamp, outline, failure, counts, lengths } of header.files) {
    const parts: StoredFile["parts"] = {};
    partNames.forEach((name, index) => {
      if (lengths[index]) parts[name] = take(lengths[index]);
    });
    files.set(path, { path, hash, stamp, outline, failure, counts, parts });
  }
  return { files, otherPaths: header.otherPaths, manifests: header.manifests, sharedNeeds: bytes.subarray(at) };
}

export function writeStore(cacheDir: string, { files, otherPaths, manifests, sharedNeeds }: Store): void {
  const header: Header = { files: [], otherPaths, manifests };
  const blobs: Buffer[] = [];
  for (const { parts, ...fields } of files.values()) {
    header.files.push({ ...fields, lengths: partNames.map((name) => parts[name]?.length ?? 0) });
    for (const name of partNames) if (parts[name]) blobs.push(parts[name]);
  }
  const headerBytes = Buffer.from(JSON.stringify(header));
  const headerLength = Buffer.alloc(4);
  headerLength.writeUInt32LE(headerBytes.length);
  writeCacheFile(join(cacheDir, fileName), signature, [headerLength, headerBytes, ...blobs, sharedNeeds]);
}
