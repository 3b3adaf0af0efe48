const { kinds, clusters, cells, cellKinds } = JSON.parse(document.getElementById("data").textContent);
for (const [index, cell] of cells.entries()) cell.kind = cellKinds[index];
const [grid, detail, filters, zoom] = ["grid", "detail", "filters", "zoom"].map((id) => document.getElementById(id));
const order = (key) => new Map([...new Set(cells.map((cell) => cell[key]))].map((id, index) => [id, index]));
const [hostOrder, scenarioOrder] = [order("host"), order("scenario")];
cells.sort(
  (a, b) =>
    scenarioOrder.get(a.scenario) - scenarioOrder.get(b.scenario) || hostOrder.get(a.host) - hostOrder.get(b.host),
);
const members = Map.groupBy(cells, (cell) => cell.cluster);
const retries = {
  failed: "It failed again when run alone.",
  "failed-otherwise": "Run alone, it failed in another way.",
  "no-result": "Its retry gave no result.",
};
/** The chosen cluster and cell, the cells on show by row, and the element of each. */
const view = { cluster: undefined, cell: undefined, rows: [], squares: new Map(), cellOf: new Map() };

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function swatch(kind) {
  const element = document.createElement("i");
  element.dataset.kind = kind;
  element.textContent = kinds[kind][0];
  return element;
}

const counted = (amount, noun) => `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;
const percent = (share) => `${Number((share * 100).toPrecision(3))}%`;

function visibleCells() {
  const words = filters.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = cells.filter((cell) =>
    words.every((word) => `${cell.host} ${cell.scenario}`.toLowerCase().includes(word)),
  );
  if (!view.cluster && !filters.trouble.checked) return found;
  const wanted = found.filter((cell) => (view.cluster ? cell.cluster === view.cluster.id : cell.kind !== "pass"));
  const [hosts, scenarios] = ["host", "scenario"].map((key) => new Set(wanted.map((cell) => cell[key])));
  // A small matrix stays whole, so that a cluster is seen among its neighbours.
  if (cells.length <= 400 && !filters.trouble.checked) return found;
  return found.filter(({ host, scenario }) => hosts.has(host) && scenarios.has(scenario));
}

function drawGrid() {
  const shown = visibleCells();
  const hosts = [...new Set(shown.map(({ host }) => host))].sort((a, b) => hostOrder.get(a) - hostOrder.get(b));
  const columns = new Map(hosts.map((host, index) => [host, index]));
  view.rows = [...Map.groupBy(shown, ({ scenario }) => scenario).values()];
  view.squares.clear();
  view.cellOf.clear();
  const rows = view.rows.map((row) => {
    const element = make("div", { className: "row" }, make("b", { title: row[0].scenario }, row[0].scenario));
    let next = 0;
    for (const cell of row) {
      const square = swatch(cell.kind);
      const gap = columns.get(cell.host) - next;
      if (gap > 0) square.style.marginLeft = `calc(${gap} * var(--size))`;
      next += gap + 1;
      if (view.cluster && cell.cluster !== view.cluster.id) square.className = "other";
      view.squares.set(cell, square);
      view.cellOf.set(square, cell);
      element.append(square);
    }
    return element;
  });
  const names = hosts.map((host) => make("span", { title: host }, host));
  grid.dataset.size = filters.compact.checked ? "tiny" : cells.length <= 400 ? "large" : "small";
  grid.style.setProperty("--columns", hosts.length);
  grid.replaceChildren(make("div", { className: "row head" }, make("b", {}), ...names), ...rows);
  if (shown.length === 0) grid.replaceChildren(make("p", {}, "No cell matches."));
  view.squares.get(view.cell)?.classList.add("chosen");
  document.getElementById("tally").textContent =
    `${counted(hosts.length, "host")} × ${counted(rows.length, "scenario")}`;
}

function chooseCluster(cluster) {
  view.cluster = cluster;
  for (const button of document.querySelectorAll("#clusters button")) button.ariaPressed = button.value === cluster?.id;
  drawGrid();
  if (cluster) chooseCell(members.get(cluster.id)[0]);
}

function chooseCell(cell) {
  if (!cell) return;
  view.squares.get(view.cell)?.classList.remove("chosen");
  view.cell = cell;
  view.squares.get(cell)?.classList.add("chosen");
  view.squares.get(cell)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  const cluster = clusters.find(({ id }) => id === cell.cluster);
  const facts = [kinds[cell.kind][1], cell.cluster, cell.status === "partial" && "some of its tests pass"];
  const command = `redhanded integrations --from-ledger .bugaudit/integrations/ledger.json --clusters ${cell.cluster}`;
  const parts = [
    make("h2", {}, `${cell.host} / ${cell.scenario}`),
    make("p", { className: "facts" }, swatch(cell.kind), facts.filter(Boolean).join(" · ")),
    cell.reason && make("p", {}, [cell.reason, retries[cell.retry]].filter(Boolean).join(" ")),
    ...(cell.shots ?? []).map(shotView),
    ...(cell.failures ?? []).flatMap(({ test, error }) => [make("h3", {}, test), error && make("pre", {}, error)]),
    ...(cluster ? [make("h3", {}, "Signature"), make("pre", {}, cluster.signature)] : []),
    ...(cluster?.leads?.length ? [make("h3", {}, "Where to look"), make("pre", {}, cluster.leads.join("\n"))] : []),
    ...(cell.kind === "regression"
      ? [make("h3", {}, "To repair"), make("pre", { className: "command" }, command)]
      : []),
  ];
  detail.replaceChildren(...parts.filter(Boolean));
  detail.scrollTop = 0;
}

function shotView({ before, after, diff, change }) {
  const images = Object.entries({ Before: before, After: after, Difference: diff }).filter(([, name]) => name);
  const figures = images.map(([label, name]) => {
    const image = make("img", { src: `images/${name}`, alt: label });
    const button = make("button", { title: "Enlarge", onclick: () => enlarge(images, label) }, image);
    return make("figure", {}, make("figcaption", {}, label), button);
  });
  const caption =
    change &&
    `${percent(change.changed)} of the pixels changed; the largest region holds ${percent(change.concentration)} of them.`;
  return make("div", { className: "shot" }, ...figures, caption && make("small", {}, caption));
}

/** The images take turns in one place, which shows a small shift better than side by side. */
function enlarge(images, chosen) {
  const image = zoom.querySelector("img");
  const buttons = images.map(([label, name]) => {
    const show = () => {
      Object.assign(image, { src: `images/${name}`, alt: label });
      for (const button of buttons) button.ariaPressed = button.textContent === label;
    };
    return make("button", { type: "button", onfocus: show, onclick: show }, label);
  });
  zoom.querySelector("span").replaceChildren(...buttons);
  zoom.showModal();
  buttons.find((button) => button.textContent === chosen).focus();
}

function neighbour(key) {
  const all = view.rows.flat();
  const at = all.indexOf(view.cell);
  const column = all.filter(({ host }) => host === view.cell?.host);
  const isWanted = (cell) => cell.failures && (!view.cluster || cell.cluster === view.cluster.id);
  return {
    ArrowLeft: () => all[at - 1],
    ArrowRight: () => all[at + 1],
    ArrowUp: () => column[column.indexOf(view.cell) - 1],
    ArrowDown: () => column[column.indexOf(view.cell) + 1],
    n: () => all.slice(at + 1).find(isWanted) ?? all.find(isWanted),
  }[key]?.();
}

for (const cluster of clusters) {
  const own = members.get(cluster.id);
  const hosts = [...new Set(own.map(({ host }) => host))];
  const where = hosts.length <= 2 ? hosts.join(", ") : counted(hosts.length, "host");
  const onclick = () => chooseCluster(view.cluster === cluster ? undefined : cluster);
  document
    .getElementById("clusters")
    .append(
      make(
        "button",
        { value: cluster.id, ariaPressed: false, onclick },
        make("span", { className: "facts" }, swatch(cluster.kind), make("strong", {}, cluster.id), cluster.kind),
        make("small", {}, `${counted(own.length, "cell")} in ${where}`),
        make("code", {}, cluster.signature),
      ),
    );
}
grid.addEventListener("click", ({ target }) => chooseCell(view.cellOf.get(target)));
grid.addEventListener("mouseover", ({ target }) => {
  const cell = view.cellOf.get(target);
  if (cell)
    target.title = [`${cell.host} / ${cell.scenario}`, kinds[cell.kind][1], cell.cluster ?? []].flat().join(" · ");
});
grid.addEventListener("keydown", (event) => {
  if (event.key === "Escape") return chooseCluster(undefined);
  const cell = event.ctrlKey || event.metaKey || event.altKey ? undefined : neighbour(event.key);
  if (cell) event.preventDefault();
  chooseCell(cell);
});
filters.addEventListener("input", drawGrid);
filters.addEventListener("submit", (event) => event.preventDefault());
filters.compact.checked = cells.length > 2000;
drawGrid();
chooseCell(clusters[0] ? members.get(clusters[0].id)[0] : (cells.find(({ failures }) => failures) ?? cells[0]));
