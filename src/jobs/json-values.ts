/** Each false start costs one scan, so this keeps the work linear in the reply. */
const mostFalseStarts = 20;

/** The outermost JSON objects in a text, in order, whatever stands around them. */
export function jsonValuesIn(text: string): unknown[] {
  const values: unknown[] = [];
  const opening = /\{\s*["}]/g;
  let falseStarts = 0;
  for (let match = opening.exec(text); match && falseStarts < mostFalseStarts; match = opening.exec(text)) {
    const end = closingBrace(text, match.index);
    try {
      values.push(JSON.parse(text.slice(match.index, end + 1)));
      opening.lastIndex = end + 1;
    } catch {
      falseStarts += 1;
    }
  }
  return values;
}

/** -1 when the object is never closed. */
function closingBrace(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index += 1) {
    const character = text[index];
    if (inString && character === "\\") index += 1;
    else if (character === '"') inString = !inString;
    else if (!inString && character === "{") depth += 1;
    else if (!inString && character === "}" && --depth === 0) return index;
  }
  return -1;
}
