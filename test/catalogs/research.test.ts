import { expect, onTestFinished, test, vi } from "vitest";
import { findAdvisories } from "../../src/audit/research/index.js";
import { snapshotOf } from "../support/snapshot.js";
import { startOsv } from "./osv-mock.js";

const jinja = () => snapshotOf({ "requirements.txt": "Jinja2==2.4.1\nsix==1.16.0\n" });
const hits = ["PyPI jinja2 2.4.1"];
const affected = (name: string, ...events: object[]) => ({
  package: { ecosystem: "PyPI", name },
  ranges: [{ type: "ECOSYSTEM", events }],
});

test("reports each flaw once, with the fix for the locked version's own range", async () => {
  const { url } = await startOsv([
    { id: "PYSEC-1", hits, aliases: ["CVE-1"], details: "The same flaw." },
    {
      id: "GHSA-1",
      hits,
      aliases: ["CVE-1"],
      summary: "Sandbox\nescape",
      affected: [
        affected("other", { introduced: "0" }, { fixed: "2.5" }),
        affected("Jinja2", { introduced: "3.0" }, { fixed: "3.0.1" }),
        affected("Jinja2", { introduced: "0" }, { fixed: "2.4.1rc1" }, { introduced: "2.4.1" }, { fixed: "2.10.1" }),
      ],
    },
    { id: "GHSA-2", hits, withdrawn: "2024-01-01T00:00:00Z" },
    { id: "GHSA-3", hits, details: "Unfixed.", affected: [affected("jinja2", { introduced: "0" })] },
  ]);
  const locked = { package: "jinja2", version: "2.4.1", ecosystem: "PyPI", lockFile: "requirements.txt" };
  expect(await findAdvisories(await jinja(), { url })).toEqual({
    advisories: [
      { id: "GHSA-1", ...locked, summary: "Sandbox escape", fixedIn: "2.10.1" },
      { id: "GHSA-3", ...locked, summary: "Unfixed." },
    ],
    checked: 2,
    limitations: [],
  });
});

test("asks again only for the queries that have another page, at the address in the environment", async () => {
  const { url, batches } = await startOsv(
    ["A-1", "A-2", "A-3"].map((id) => ({ id, hits })),
    { pageSize: 2 },
  );
  vi.stubEnv("REDHANDED_OSV_URL", `${url}/`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { advisories, checked } = await findAdvisories(await jinja());
  expect([advisories.map(({ id }) => id), checked]).toEqual([["A-1", "A-2", "A-3"], 2]);
  expect(batches[1]).toEqual([{ package: { name: "jinja2", ecosystem: "PyPI" }, version: "2.4.1", page_token: "2" }]);
});

test("bounds packages, pages and details, and says so", async () => {
  const records = Array.from({ length: 400 }, (_, index) => ({ id: `A-${index}`, hits: ["PyPI p0 1"] }));
  const { url, batches } = await startOsv(records, { pageSize: 31 });
  const pins = Array.from({ length: 10_001 }, (_, index) => `p${index}==1`).join("\n");
  const { advisories, limitations } = await findAdvisories(await snapshotOf({ "requirements.txt": pins }), { url });
  expect(batches.map((batch) => batch.length)).toEqual([...Array(10).fill(1000), ...Array(9).fill(1)]);
  expect(advisories).toHaveLength(310);
  expect(limitations).toEqual([
    "Only the first 10000 of 10001 locked versions were looked up.",
    "OSV answered for 9999 of 10001 locked versions: some have more than 10 pages of advisories.",
    "10 of 310 advisories have no details: at most 300 are fetched.",
  ]);
});

test.each([
  ["HTTP 503", (response) => response.writeHead(503, { "retry-after": "0" }).end()],
  ["HTTP 400", (response) => response.writeHead(400).end()],
  ["its reply is not in OSV's format", (response) => response.end("<html>")],
  ["its reply does not match the queries", (response) => response.end('{"results":[{}]}')],
  ["other side closed", (response) => response.destroy()],
  ["the limit of 0.2 s was reached", () => true],
])("a failure is a limitation: %s", async (reason, answer) => {
  const { url } = await startOsv([], { intercept: (_, response) => answer(response) });
  const timeoutMs = reason.includes("limit") ? 200 : undefined;
  expect(await findAdvisories(await jinja(), { url, timeoutMs })).toEqual({
    advisories: [],
    checked: 0,
    limitations: [`OSV answered for 0 of 2 locked versions: ${reason}.`],
  });
});

test("retries a 429, and keeps an advisory whose details fail", async () => {
  let requests = 0;
  const { url } = await startOsv([{ id: "A-1", hits }], {
    intercept: (path, response) =>
      (requests++ === 0 || path.includes("vulns")) && response.writeHead(429, { "retry-after": "0" }).end(),
  });
  const { advisories, limitations } = await findAdvisories(await jinja(), { url });
  expect(advisories).toMatchObject([{ id: "A-1", summary: "Its details were not fetched." }]);
  expect(limitations).toEqual(["1 of 1 advisories have no details: HTTP 429."]);
});

test("an interruption rejects", async () => {
  const controller = new AbortController();
  const { url } = await startOsv([], { intercept: () => controller.abort(new Error("Stopped")) ?? true });
  await expect(findAdvisories(await jinja(), { url, signal: controller.signal })).rejects.toThrow("Stopped");
});

test("names what it could not look up", async () => {
  const { url, batches } = await startOsv([]);
  const snapshot = await snapshotOf({ "Cargo.lock": "<<<<<<<", "bun.lock": "{}", "requirements.txt": "flask>=2\n" });
  expect((await findAdvisories(snapshot, { url })).limitations).toEqual([
    "No advisories were looked up for Cargo.lock: it could not be parsed.",
    "requirements.txt: 1 not locked to a registry's version, and so not looked up.",
    "No advisories were looked up for bun.lock: the format is not supported.",
  ]);
  expect((await findAdvisories(await snapshotOf({ "a.js": "1;\n" }), { url })).limitations).toEqual([
    "No advisories were looked up: no supported lock file is in scope.",
  ]);
  expect(batches).toEqual([]);
});
