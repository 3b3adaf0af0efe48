/** A false start costs a scan. All of them together may read the text this many times, which keeps the work linear. */
const mostRereads = 20;
const mostFalseStarts = 1000;

/**
 * The outermost JSON objects in a text, in order, whatever stands around them.
 * The members of an object that is broken or cut short are not among them.
 */
export function jsonValuesIn(text: string): object[] {
  const values: object[] = [];
  const opening = /\{\s*["}]/g;
  let allowance = mostRereads * text.length;
  const leastCharge = allowance / mostFalseStarts;
  let brokenUntil = 0;
  for (let match = opening.exec(text); match && allowance > 0; match = opening.exec(text)) {
    const start = match.index;
    const end = endOfObject(text, start);
    const value = end === undefined ? undefined : parsed(text.slice(start, end));
    if (end !== undefined && value) {
      if (start >= brokenUntil || !isMember(text, start)) values.push(value);
      opening.lastIndex = end;
    } else {
      brokenUntil = Math.max(brokenUntil, end ?? text.length);
      allowance -= Math.max((end ?? text.length) - start, leastCharge);
    }
  }
  return values;
}

/** Undefined when the object is never closed. */
function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index += 1) {
    const character = text[index];
    if (inString && character === "\\") index += 1;
    else if (character === '"') inString = !inString;
    else if (!inString && character === "{") depth += 1;
    else if (!inString && character === "}" && --depth === 0) return index + 1;
  }
  return undefined;
}

function parsed(json: string): object | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Whether what stands before `start` is a key, the opening of an array, or an earlier item. */
function isMember(text: string, start: number): boolean {
  const afterMember = /(?<=(?:"\s*:|\[|(?:["}\]\d]|true|false|null)\s*,)\s*)/y;
  afterMember.lastIndex = start;
  return afterMember.test(text);
}
