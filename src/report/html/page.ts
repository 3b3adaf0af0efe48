import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Html, html } from "./markup.js";

interface Page {
  title: string;
  /** Names of files in `page/`. */
  styles: string[];
  scripts: string[];
  body: Html;
  /** Whether it may show image files that lie beside it. */
  hasImages?: boolean;
}

/** A whole document. Its policy lets only its own scripts and styles run, and bans HTML from strings but for one named use. */
export function pageOf({ title, styles, scripts: names, body, hasImages }: Page): string {
  const style = styles.map(pageFile).join("\n");
  const scripts = names.map(pageFile);
  const images = hasImages ? " img-src 'self' file:;" : "";
  const policy = `default-src 'none';${images} style-src ${digest(style)}; script-src ${scripts.map(digest).join(" ")}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types detail`;
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title><style>${{ markup: style }}</style></head>
    <body>${body}
    ${scripts.map((script) => html`<script type="module">${{ markup: script }}</script>`)}</body></html>
    `.markup;
}

/** JSON for a page's script to read. */
export function dataBlock(id: string, value: unknown): Html {
  const markup = JSON.stringify(value).replaceAll("<", "\\u003c");
  return html`<script type="application/json" id="${id}">${{ markup }}</script>`;
}

function pageFile(name: string): string {
  return readFileSync(new URL(`./page/${name}`, import.meta.url), "utf8").replaceAll("\r\n", "\n");
}

function digest(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
