import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";

/** What a CLI printed, if it is JSON. `T` is what its current version prints, so its fields should be optional. */
export function parseOutput<T>(text: string | undefined): T | undefined {
  try {
    return JSON.parse(text ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}

export function parseEvents<T>(lines: string): T[] {
  return lines.split("\n").flatMap((line) => parseOutput<T>(line) ?? []);
}

/** A settings file, which may have comments or be empty. */
export function parseSettings(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new Error(`${printParseErrorCode(errors[0].error)} at character ${errors[0].offset}`);
  return value;
}
