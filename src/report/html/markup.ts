import { blocksOf, piecesOf } from "../prose.js";
import { forTerminal } from "../text.js";

/** Markup that is safe to embed. A plain string never is. */
export interface Html {
  markup: string;
}

type Content = Html | string | number | false | undefined | Content[];

/** A template that escapes every string put into it. Attributes must be in double quotes. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  return { markup: strings.map((text, index) => text.replace(/\n */g, "\n") + render(values[index])).join("") };
}

function render(content: Content): string {
  if (content === undefined || content === false) return "";
  if (Array.isArray(content)) return content.map(render).join("");
  if (typeof content === "object") return content.markup;
  return forTerminal(`${content}`).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** One line of a model's text, with its code spans. */
export function inline(text: string): Html {
  return html`${piecesOf(text).map((piece) => (piece.code ? html`<code>${piece.text}</code>` : piece.text))}`;
}

export function prose(text: string): Html {
  return html`${blocksOf(text).map((block) =>
    block.kind === "code"
      ? html`<pre class="output" tabindex="0">${block.text}</pre>`
      : html`<p class="${block.kind}">${inline(block.text)}</p>`,
  )}`;
}

/** Labels and values. Those with no value are left out. */
export function pairs(rows: [string, Content][]): Html {
  return html`<dl>${rows.map(([label, value]) => !!value && html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
}
