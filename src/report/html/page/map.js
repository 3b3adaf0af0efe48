// A squarified treemap. What is too small to see is merged into one tile, so the work is bounded by the screen.
const byId = (id) => document.getElementById(id);
const { outcomeNames, severities, files } = JSON.parse(byId("files").textContent);
const map = byId("treemap");
const smallestArea = 260;
const labelHeight = 22;
/** A folder or merged tile takes the first of these that any of its files has. */
const fills = [...severities, "unreviewed", "static-only", "reviewed", "skipped"];
let trail;

const count = (value, noun) => `${value.toLocaleString("en-US")} ${noun}${value === 1 ? "" : "s"}`;
const sum = (nodes, key) => nodes.reduce((total, node) => total + node[key], 0);

function leaves() {
  const bugs = new Map();
  for (const { dataset } of document.querySelectorAll("li[data-shelf=bugs]")) {
    if (!bugs.has(dataset.file)) bugs.set(dataset.file, []);
    bugs.get(dataset.file).push(dataset.severity);
  }
  return files.map(([path, lines, outcome, reason]) => {
    const found = bugs.get(path) ?? [];
    return {
      path,
      // A skipped lock file must not dwarf the code.
      size: outcome === "skipped" ? 10 : Math.max(lines, 10),
      files: 1,
      reviewed: outcome === "reviewed" ? 1 : 0,
      bugs: found.length,
      fill: fills.find((fill) => fill === outcome || found.includes(fill)),
      note: [lines && count(lines, "line"), outcomeNames[outcome], reason].filter(Boolean).join(" · "),
    };
  });
}

function folder(name, path, children) {
  const [size, files, reviewed, bugs] = ["size", "files", "reviewed", "bugs"].map((key) => sum(children, key));
  const fill = fills.find((candidate) => children.some((child) => child.fill === candidate));
  const note = `${reviewed.toLocaleString("en-US")} of ${count(files, "file")} reviewed`;
  return { name, path, size, files, reviewed, bugs, fill, note, children: children.sort((a, b) => b.size - a.size) };
}

function nest(nodes, prefix) {
  const children = [];
  const folders = new Map();
  for (const node of nodes) {
    const slash = node.path.indexOf("/", prefix.length);
    const name = node.path.slice(prefix.length, slash < 0 ? undefined : slash + 1);
    if (slash < 0) children.push({ ...node, name });
    else if (folders.has(name)) folders.get(name).push(node);
    else folders.set(name, [node]);
  }
  for (const [name, inside] of folders) {
    const nested = nest(inside, prefix + name);
    const only = nested.length === 1 && nested[0];
    children.push(only ? { ...only, name: name + only.name } : folder(name, prefix + name, nested));
  }
  return children;
}

/** The children that are big enough to see, and the rest in tiles of up to 500. */
function visibleChildren(node, area) {
  const isSmall = (child) => (child.size / node.size) * area < smallestArea;
  const small = node.children.filter(isSmall);
  if (small.length < 10 || (small.length === node.children.length && small.length <= 500)) return node.children;
  const merged = [];
  for (let start = 0; start < small.length; start += 500) {
    const batch = small.slice(start, start + 500);
    merged.push({ ...folder(`${batch.length} more`, node.path, batch), merged: true });
  }
  return [...node.children.filter((child) => !isSmall(child)), ...merged].sort((a, b) => b.size - a.size);
}

/** Fills strips along the shorter side, closing a strip when one more tile would make its tiles less square. */
function squarify(nodes, { x, y, width, height }) {
  const scale = (width * height) / sum(nodes, "size");
  const placed = [];
  for (let start = 0, end = 1; start < nodes.length; start = end++) {
    const side = Math.min(width, height);
    const stretch = (total, last) => {
      const square = (total * scale) ** 2 / side ** 2;
      return Math.max((nodes[start].size * scale) / square, square / (nodes[last].size * scale));
    };
    let total = nodes[start].size;
    while (end < nodes.length && stretch(total + nodes[end].size, end) <= stretch(total, end - 1)) {
      total += nodes[end++].size;
    }
    const thickness = (total * scale) / side;
    const upright = width >= height;
    let offset = 0;
    for (const node of nodes.slice(start, end)) {
      const length = (node.size / total) * side;
      const across = { x: x + offset, y, width: length, height: thickness };
      placed.push([node, upright ? { x, y: y + offset, width: thickness, height: length } : across]);
      offset += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return placed;
}

function tile(node, box, path, isHeading) {
  const opens = node.children || node.bugs > 0;
  const element = document.createElement(opens ? "button" : "div");
  const caption = [
    node.merged ? `${node.name} in ${node.path || "the top folder"}` : node.path,
    node.bugs && count(node.bugs, "bug"),
    node.note,
  ]
    .filter(Boolean)
    .join(" · ");
  Object.assign(element, { className: isHeading ? "heading" : "tile", title: caption, ariaLabel: caption });
  if (!opens) element.role = "img";
  if (!isHeading) element.dataset.fill = node.fill;
  if (isHeading || (box.width > 44 && box.height > 20)) {
    const label = document.createElement("span");
    label.textContent = node.name;
    element.append(label);
    if (node.bugs > 0 && (isHeading ? box.width > 160 : box.width > 56 && box.height > 38)) {
      element.append(Object.assign(document.createElement("b"), { textContent: count(node.bugs, "bug") }));
    }
  }
  const pixels = { left: box.x, top: box.y, width: box.width, height: isHeading ? labelHeight : box.height };
  for (const [property, value] of Object.entries(pixels)) element.style[property] = `${value}px`;
  element.onclick = () => {
    if (node.children) zoom([...path, node]);
    else if (opens) document.dispatchEvent(new CustomEvent("show-file", { detail: node.path }));
  };
  return element;
}

function tiles(path, area) {
  const parent = path.at(-1);
  return squarify(visibleChildren(parent, area.width * area.height), area).flatMap(([node, box]) => {
    if (!node.children || node.merged || box.width < 90 || box.height < 70) return tile(node, box, path, false);
    const inside = { x: box.x + 4, y: box.y + labelHeight, width: box.width - 8, height: box.height - labelHeight - 4 };
    return [tile(node, box, path, true), ...tiles([...path, node], inside)];
  });
}

function draw() {
  if (map.clientWidth === 0) return;
  trail ??= [folder("All files", "", nest(leaves(), ""))];
  map.replaceChildren(...tiles(trail, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight }));
  const crumb = ({ name }, index) =>
    Object.assign(document.createElement("button"), {
      textContent: name,
      onclick: () => zoom(trail.slice(0, index + 1)),
    });
  byId("trail").replaceChildren(...trail.map(crumb));
}

function zoom(path) {
  trail = path;
  draw();
  byId("trail").lastElementChild.focus();
}

for (const type of ["pointerover", "focusin"]) {
  map.addEventListener(type, ({ target }) => {
    const caption = target.closest("[title]")?.title;
    if (caption) byId("caption").textContent = caption;
  });
}
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && map.clientWidth > 0 && trail.length > 1) zoom(trail.slice(0, -1));
});
new ResizeObserver(draw).observe(map);
