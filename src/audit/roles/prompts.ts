/** The Markdown files beside this one. The skills are built from the same files. */
export function prompts(...names: string[]): URL[] {
  return names.map((name) => new URL(`./${name}.md`, import.meta.url));
}
