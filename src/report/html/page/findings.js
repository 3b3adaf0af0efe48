// The views, the list, its filters and the keyboard. All markup was rendered beforehand.
const byId = (id) => document.getElementById(id);
const [list, filters, reader, detail] = ["list", "filters", "reader", "detail"].map(byId);
const rows = [...byId("offstage").children];
const picked = new Set();
/** Only for the details, which were escaped when the page was made. */
const policy = globalThis.trustedTypes?.createPolicy("detail", { createHTML: (markup) => markup });
/** A browser takes seconds to lay out many more rows. */
const pageSize = 1000;
/** The rows that pass the filters. One page of them is in the list, and every other row is offstage. */
let visible = [];
let current;
let onlyFile;
let toastTimer;

function detailOf(row) {
  const template = document.createElement("template");
  const markup = row.querySelector("noscript").textContent;
  template.innerHTML = policy?.createHTML(markup) ?? markup;
  return template.content;
}

function isShown({ status, traits }, show) {
  if (show === status) return true;
  return status !== "dismissed" && status !== "fixed" && (!show || traits.split(" ").includes(show));
}

function applyFilters() {
  const { search, show, category, severity: boxes } = filters.elements;
  const words = search.value.toLowerCase().replaceAll("`", "").split(/\s+/).filter(Boolean);
  const severities = [...boxes].filter((box) => box.checked).map((box) => box.value);
  const matching = rows.filter(
    (row) =>
      isShown(row.dataset, show.value) &&
      (!category.value || row.dataset.category === category.value) &&
      (!onlyFile || row.dataset.file === onlyFile) &&
      words.every((word) => row.dataset.text.includes(word)),
  );
  for (const box of boxes) {
    box.parentElement.lastElementChild.textContent = matching.filter(
      (row) => row.dataset.severity === box.value,
    ).length;
  }
  visible = matching.filter((row) => severities.length === 0 || severities.includes(row.dataset.severity));
  byId("tally").value = `${visible.length} of ${rows.length}`;
  byId("empty").hidden = visible.length > 0;
  list.hidden = visible.length === 0;
  Object.assign(byId("only-file"), { hidden: !onlyFile, textContent: `Only ${onlyFile} ✕` });
  if (visible.includes(current)) showPageOf(current);
  else select(visible[0]);
}

const pageStart = (row) => Math.floor(Math.max(visible.indexOf(row), 0) / pageSize) * pageSize;

function showPageOf(row) {
  const start = pageStart(row);
  const page = visible.slice(start, start + pageSize);
  const shown = [...list.children];
  if (page.length !== shown.length || page.some((each, index) => each !== shown[index])) {
    list.replaceChildren();
    byId("offstage").append(...shown);
    list.append(...page);
  }
  const next = start + pageSize < visible.length ? "Next page" : "First page";
  const textContent = `${start + 1} to ${start + page.length} of ${visible.length} · ${next}`;
  Object.assign(byId("more"), { hidden: visible.length <= pageSize, textContent });
}

function select(row) {
  current?.setAttribute("aria-selected", "false");
  current = row;
  showPageOf(row);
  detail.replaceChildren(row ? detailOf(row) : "");
  list.setAttribute("aria-activedescendant", row?.id ?? "");
  row?.setAttribute("aria-selected", "true");
  row?.scrollIntoView({ block: "nearest" });
  reader.scrollTop = 0;
  showPicks();
}

function open(row) {
  if (!row) return;
  select(row);
  history.replaceState(null, "", `#${row.dataset.id}`);
}

function step(by) {
  if (!reader.contains(document.activeElement)) list.focus();
  else reader.focus();
  open(visible[Math.max(0, Math.min(visible.length - 1, visible.indexOf(current) + by))]);
}

/** On a narrow screen, the list and the finding take turns. */
function setReading(reading) {
  document.body.classList.toggle("reading", reading);
  (reading ? reader : list).focus();
}

function showPicks() {
  detail.querySelector("[data-action=pick]")?.setAttribute("aria-pressed", picked.has(current));
  const textContent = `Copy the command that fixes ${picked.size} picked`;
  Object.assign(byId("tray"), { hidden: picked.size === 0, textContent });
}

function route() {
  const name = location.hash.slice(1);
  const view = name === "map" || name === "run" ? name : "findings";
  for (const section of document.querySelectorAll("[data-view]")) section.hidden = section.dataset.view !== view;
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${view}`);
  if (view === "run") document.querySelector("[data-view=run]").focus();
  if (view === "findings") setReading(false);
  const row = rows.find(({ dataset }) => dataset.id === name);
  if (!row) return;
  if (!visible.includes(row)) {
    actions.clear();
    if (!isShown(row.dataset, "")) filters.elements.show.value = row.dataset.status;
    applyFilters();
  }
  select(row);
  document.body.classList.add("reading");
}

const shellWord = (word) => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

async function copy(...words) {
  const command = ["redhanded", ...words].map(shellWord).join(" ");
  try {
    await navigator.clipboard.writeText(command);
  } catch {
    prompt("Copy this command:", command);
    return;
  }
  byId("toast").value = `Copied: ${command}`;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 3000);
}

const offers = (action) => detail.querySelector(`[data-action=${action}]`);

const actions = {
  fix() {
    if (picked.size > 0) copy("fix", ...[...picked].map((row) => row.dataset.id));
    else if (offers("fix")) copy("fix", current.dataset.id);
  },
  pick() {
    if (!offers("pick")) return;
    if (current.classList.toggle("picked")) picked.add(current);
    else picked.delete(current);
    showPicks();
  },
  reproduce: () => offers("reproduce") && copy("reproduce", current.dataset.id),
  dismiss: () => offers("dismiss") && byId("dismiss").showModal(),
  help: () => byId("help").showModal(),
  more: () => open(visible[pageStart(current) + pageSize] ?? visible[0]),
  back: () => setReading(false),
  clear() {
    onlyFile = undefined;
    filters.reset();
    applyFilters();
  },
  theme() {
    const { dataset } = document.documentElement;
    const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = dark ? "light" : "dark";
  },
};

const keys = {
  1: () => location.assign("#findings"),
  2: () => location.assign("#map"),
  3: () => location.assign("#run"),
  t: actions.theme,
  "?": actions.help,
};
const findingKeys = {
  j: () => step(1),
  k: () => step(-1),
  x: actions.pick,
  f: actions.fix,
  r: actions.reproduce,
  d: actions.dismiss,
  "/"() {
    setReading(false);
    filters.elements.search.focus();
    filters.elements.search.select();
  },
  Escape() {
    if (document.activeElement === list || list.hidden) actions.clear();
    setReading(false);
  },
};
const listKeys = {
  ArrowDown: () => step(1),
  ArrowUp: () => step(-1),
  Home: () => open(visible[0]),
  End: () => open(visible.at(-1)),
  Enter: () => setReading(true),
};
const searchKeys = { Enter: actions.back, ArrowDown: actions.back, Escape: findingKeys.Escape };

function keysFor(target) {
  if (target.matches("[type=search]")) return searchKeys;
  if (target.matches("select")) return { Escape: actions.back };
  if (!filters.closest("[data-view]").hidden) return { ...keys, ...findingKeys, ...(target === list && listKeys) };
  return keys;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const run = keysFor(event.target)[event.key];
  if (!run) return;
  event.preventDefault();
  run();
});
document.addEventListener("click", ({ target }) => {
  actions[target.closest("[data-action]")?.dataset.action]?.();
  const row = target.closest("[role=option]");
  if (!row) return;
  open(row);
  document.body.classList.add("reading");
});
document.addEventListener("show-file", ({ detail: file }) => {
  filters.reset();
  onlyFile = file;
  applyFilters();
  location.assign("#findings");
});
byId("dismiss").addEventListener("submit", ({ target: form }) => {
  copy("dismiss", current.dataset.id, "--why", form.elements.why.value);
  current.classList.add("struck");
});
byId("dismiss").addEventListener("close", ({ target }) => target.querySelector("form").reset());
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", route);
applyFilters();
route();
