/** Each fault, as `[file, text, replacement]` edits to `project/`. */
export const faults = {
  "host-regression": [["hosts/iframe/embed.js", "query.set(name, value)", "query.set(name, encodeURIComponent(value))"]],
  "shared-regression": [["widget/popover.js", "event.composedPath().includes(part)", "part.contains(event.target)"]],
  // Only a run that has visited three other hosts meets the limit.
  flake: [["server.js", "  views.set(", "  if (views.size >= 3 && !views.has(site)) return 503;\n  views.set("]],
  "unfinished-host": [
    ["hosts/ssr/hydrate.js", "mount(container,", 'if (container.firstChild) throw new Error("Cannot hydrate yet");\nmount(container,'],
    ["redhanded.integrations.json", '"underDev": []', '"underDev": ["ssr"]'],
  ],
  drift: [["hosts/spa/app.css", "  max-width: 40rem;\n", "  max-width: 40rem;\n  word-spacing: 0.25px;\n"]],
  "missing-element": [["hosts/element/star-rating.js", 'this.hasAttribute("verified")', 'Boolean(this.getAttribute("verified"))']],
};
