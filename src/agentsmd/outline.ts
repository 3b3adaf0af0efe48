export interface Line {
  kind: "heading" | "text" | "code" | "blank";
  text: string;
}

const blank: Line = { kind: "blank", text: "" };

/** The lines of Markdown or reStructuredText, without fences, underlines, rules and directives. */
export function outlineOf(text: string): Line[] {
  const lines = text.split("\n");
  const outline: Line[] = [];
  let fence: string | undefined;
  for (let at = 0; at < lines.length; at++) {
    const [line = "", next = "", third = ""] = lines.slice(at, at + 3);
    const marks = /^(`{3,}(?!.*`)|~{3,})/.exec(line.trim())?.[1];
    const title = /^ {0,3}#{1,6}\s+(.*)/.exec(line)?.[1];
    const startsBlock = outline.at(-1)?.kind !== "text";
    if (line.trim() === "") outline.push(blank);
    else if (fence) {
      if (marks?.startsWith(fence) && marks === line.trim()) fence = undefined;
      else outline.push({ kind: "code", text: line });
    } else if (title !== undefined) outline.push({ kind: "heading", text: title.trim() });
    else if (line.trim() === third.trim() && isUnderlined(next.trim(), line)) {
      outline.push({ kind: "heading", text: next.trim() });
      at += 2;
    } else if (marks) fence = marks;
    else if (/^(\.\. |([-=*_])\2{2,}\s*$)/.test(line)) outline.push(blank);
    else if (startsBlock && isUnderlined(line, next)) {
      outline.push({ kind: "heading", text: line.trim() });
      at += 1;
    } else outline.push({ kind: "text", text: line });
  }
  return outline;
}

/** Markdown takes any run of `=` or `-`. Other marks must span the title, and three tildes are a fence. */
function isUnderlined(title: string, line: string): boolean {
  const underline = line.trimEnd();
  if (!/^\S/.test(title) || /^([-*+]|\d+[.)])\s/.test(title)) return false;
  if (/^(={2,}|-{2,})$/.test(underline)) return true;
  return /^([~^"'*+#_])\1{3,}$/.test(underline) && underline.length >= title.trimEnd().length;
}
