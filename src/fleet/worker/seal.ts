import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { withoutCredentials } from "../../repo/remote.js";
import { readText } from "../../repo/text.js";
import type { Snapshot } from "../../repo/types.js";
import { findSecrets, mask } from "../../report/secret-patterns.js";
import { mapText, maskerFor } from "../../report/secrets.js";
import { oneLine, shorten } from "../../report/text.js";

/** Each secret in a repository, and the reference that stands for it: a file's hash, and its number in that file. */
export type Secrets = [secret: string, reference: string][];

/** It holds the mask, so that a later search for secrets passes it by. */
const references = /\[masked\]\([0-9a-f]{12}\.\d+\)/g;
const secretVariables = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;
/** A reason is kept in the workflow's state, once for each repository. */
const longestReason = 300;

export function secretsOf(snapshot: Snapshot): Secrets {
  return snapshot.files.flatMap(({ path, hash }) => {
    const text = readText(snapshot, path);
    return findSecrets(text).map(({ start, end }, index): Secrets[number] => [
      text.slice(start, end),
      `${mask}(${hash.slice(0, 12)}.${index})`,
    ]);
  });
}

/**
 * Makes a value fit for Temporal's history. A secret of the repository becomes a reference, which only someone who has
 * the repository can follow, so that a quote of it still matches its file. Any other secret is masked for good.
 */
export function seal<T>(value: T, secrets: Secrets): T {
  const referenced = mapStrings(value, replacer([...ownSecrets(), ...secrets.toReversed()]));
  return mapStrings(referenced, maskerFor(referenced));
}

/** Undoes `seal`. A reference to a file that has since changed stays as it is, and the value is not `isWhole`. */
export function unsealer(secrets: Secrets): <T>(value: T) => { value: T; isWhole: boolean } {
  const byReference = new Map(secrets.map(([secret, reference]) => [reference, secret]));
  return (sealed) => {
    let isWhole = true;
    const value = mapStrings(sealed, (text) =>
      text.replace(references, (reference) => {
        isWhole &&= byReference.has(reference);
        return byReference.get(reference) ?? reference;
      }),
    );
    return { value, isWhole };
  };
}

/** Masks for good the repository's secrets that a report's own search would miss, out of their context. */
export function hide<T>(value: T, secrets: Secrets): T {
  const unmistakable = secrets.filter(([secret]) => secret.length >= 8 && /\d/.test(secret) && /\D/.test(secret));
  return mapText(
    value,
    replacer([...unmistakable.map(([secret]): Secrets[number] => [secret, mask]), ...ownSecrets()]),
  );
}

/** An error's or an agent's words, fit for Temporal's history. */
export function safeReason(text: string, secrets: Secrets = []): string {
  return shorten(oneLine(seal(hide(withoutCredentials(text), secrets), [])), longestReason);
}

/** This machine's credentials, which an agent may repeat in an error or an answer. */
function ownSecrets(): Secrets {
  return Object.entries(process.env).flatMap(
    ([name, value = ""]): Secrets =>
      secretVariables.test(name) && /^\S{12,}$/.test(value) && !(isAbsolute(value) && existsSync(value))
        ? [[value, mask]]
        : [],
  );
}

/** In one pass, longest first, so that no replacement is itself replaced. */
function replacer(pairs: Secrets): (text: string) => string {
  const replacements = new Map(pairs);
  const literals = [...replacements.keys()]
    .sort((a, b) => b.length - a.length)
    .map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const pattern = new RegExp([references.source, "\\[masked\\]", ...literals].join("|"), "g");
  return (text) => text.replace(pattern, (found) => replacements.get(found) ?? found);
}

function mapStrings<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "string" ? change(item) : item));
}
