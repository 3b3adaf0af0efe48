import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compareImages } from "../../src/integrations/pixels.js";
import { cli, scriptedAgent } from "../support/cli.js";
import { commitAll, git, makeFolder, makeRepository, writeFiles } from "../support/folders.js";
import { bubblewrap, testWith } from "../support/needs.js";
import { classesOf, codeOnly, matrixOf, pass, png, profileOf, project, speckled } from "./support.js";

const sandboxed = testWith(bubblewrap);
const profileFile = (hosts, more?) => ({ "redhanded.integrations.json": JSON.stringify(profileOf(hosts, more)) });

describe("by code alone", () => {
  test("clusters a result in a plain folder, and accounts for every cell", async () => {
    const token = ["ghp", "a1B2".repeat(9)].join("_");
    const matrix = matrixOf({
      "a/x": "404 from localhost:3001",
      "b/x": "404 from localhost:3002",
      "c/x": `500 with ${token}`,
      "a/y": "pass",
      "b/y": "notrun",
      "c/y": "skipped",
    });
    const { exitCode, json, stdout, stderr } = await cli(makeFolder({ "matrix.json": matrix }), codeOnly);

    expect([exitCode, stderr]).toEqual([0, ""]);
    const cells = (...hosts) => hosts.map((host) => ({ host, scenario: "x" }));
    expect(json.clusters).toMatchObject([
      { id: "cl-001", class: "regression", signature: "404 from localhost:<port>", cells: cells("a", "b") },
      { id: "cl-002", class: "regression", signature: "500 with [masked]", cells: cells("c") },
    ]);
    expect(json.counts).toEqual({ cells: 6, pass: 1, fail: 3, partial: 0, skipped: 1, notrun: 1 });
    expect(json.notRun).toEqual([{ host: "b", scenario: "y" }]);
    const [ledger, grid] = [json.ledger, json.grid].map((path) => readFileSync(path, "utf8"));
    expect(JSON.parse(ledger).cells).toHaveLength(6);
    expect(stdout + ledger + grid).not.toContain(token);
  });

  test.each([
    [{ "a/x": "boom", "b/x": "boom" }, "reference-red"],
    [{ "a/x": "notrun", "b/x": "boom" }, "reference-not-run"],
    [{ "b/x": "boom" }, "reference-not-run"],
  ])("%j stops as %s", async (cells, reason) => {
    const root = makeFolder({ ...profileFile(["a", "b"]), "matrix.json": matrixOf(cells) });
    expect(await cli(root, codeOnly)).toMatchObject({ exitCode: 3, json: { stop: { reason }, clusters: [] } });
  });

  test("an unsupported scenario stops nothing, a missing golden is no other file, and a name is masked", async () => {
    const token = ["ghp", "a1B2".repeat(9)].join("_");
    const matrix = matrixOf({ "a/x": "pass", "a/y": "notrun", "b/x": "Screenshot differs" }).replaceAll("works", token);
    const images = { "b/x.png": png(), "shots/b/x.png": speckled };
    const root = makeFolder({
      ...profileFile(["a", "b"], { unsupported: { a: ["y"] } }),
      ...images,
      "matrix.json": matrix,
    });
    const { json } = await cli(root, codeOnly);
    expect(json.clusters.map(({ reason }) => reason)).toEqual(["A screenshot differs, and its images were not found."]);
    expect(readFileSync(json.ledger, "utf8")).not.toContain(token);
  });

  test("stops for a matrix of another build, and for a stale one", async () => {
    const root = makeRepository({ "hosts/a/app.js": "1", ...profileFile(["a"]) });
    const reasonFor = async (more, ageSeconds = 0) => {
      writeFiles(root, { "matrix.json": matrixOf({ "a/x": "pass" }, more) });
      const time = Date.now() / 1000 - ageSeconds;
      utimesSync(join(root, "matrix.json"), time, time);
      return (await cli(root, codeOnly)).json.stop?.reason;
    };
    const fingerprint = git(root, "rev-parse", "HEAD");
    expect(await reasonFor({ fingerprint }, 600)).toBe(undefined);
    expect(await reasonFor({}, 600)).toBe("stale-matrix");
    writeFiles(root, { "hosts/a/app.js": "2" });
    expect(await reasonFor({ fingerprint }, 600)).toBe("stale-matrix");
    commitAll(root);
    expect(await reasonFor({ fingerprint })).toBe("other-build");
  });

  test("a host with no fence is an error, and so is a triage that needs a missing profile", async () => {
    const files = { "matrix.json": matrixOf({ "a/x": "pass", "b/x": "boom" }) };
    const unfenced = await cli(makeFolder({ ...files, ...profileFile(["a"]) }), codeOnly);
    expect(unfenced).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no fence for b") });
    const bare = await cli(makeFolder(files), ["integrations"]);
    expect(bare).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("integrations init") });
  });
});

test("pixels: the share that changed, and the largest region's share of that", () => {
  const diagonal = png((x, y) => (x === y && x < 30) || (y === 90 && x % 10 === 0));
  expect(compareImages(png(), diagonal)).toMatchObject({ changed: 0.004, concentration: 0.75 });
  const acrossTheEdge = png((x, y) => (x === 99 && y === 0) || (x === 0 && y === 1));
  expect(compareImages(png(), acrossTheEdge)).toMatchObject({ concentration: 0.5 });
  expect(compareImages(png(), Buffer.from("text")).kind).toBe("unreadable");
});

sandboxed("statistics convict, and only a model that saw the images acquits", async () => {
  const shots = {
    noise: speckled,
    same: speckled,
    word: png((x, y) => x % 10 === 1 && y % 10 === 1),
    large: png((x, y) => x % 2 === 0 && y % 2 === 0),
    spot: png((x, y) => x < 3 && y < 3),
    wider: png(undefined, 101),
    mixed: speckled,
    lost: undefined,
  };
  const files = Object.entries(shots).flatMap(([name, shot]) => [
    [`goldens/b/${name}.png`, png()],
    ...(shot ? [[`shots/b/${name}.png`, shot]] : []),
  ]);
  const plays = Object.keys(shots).map(
    (name) => `${name}() { throw new Error(${name === "mixed" ? '"404"' : '"Screenshot differs"'}); },`,
  );
  const root = await project({ a: "x() {}", b: plays.join("\n") }, Object.fromEntries(files));
  const viewer = (job) => ({
    rulings: [...job.prompt.matchAll(/## Case (\w+)/g)].map(([, id], index) => ({
      id,
      reason: "Seen.",
      verdict: fs.readFileSync(job.images[index * 3 + 1], "base64") === data ? "drift" : "regression",
    })),
  });
  const agent = scriptedAgent({ viewer }, speckled.toString("base64"));

  const triaged = await cli(root, ["integrations", ...agent.flags]);
  expect(triaged).toMatchObject({ exitCode: 4, json: { gate: "CLUSTERS" } });
  const convicted = ["large", "lost", "mixed", "spot", "wider", "word"].map((name) => `regression: b/${name}`);
  expect(classesOf(triaged.json)).toEqual(["drift: b/noise b/same", ...convicted]);
  expect(agent.jobs().map(({ images }) => images.length)).toEqual([6]);

  const held = await pass(root, "CLUSTERS", "--reject");
  expect([held.json.gate, held.json.rebake]).toEqual(["REBAKE", undefined]);
  const done = await pass(root, "REBAKE");
  expect(done).toMatchObject({ exitCode: 0, json: { rebake: ["bake b noise", "bake b same"] } });
  expect(git(root, "status", "--porcelain")).toBe("");

  const blind = await cli(root, ["integrations", "--triage-only", "--agent", "none"]);
  expect(blind.json.clusters.filter((cluster) => cluster.class !== "regression")).toEqual([]);
});

sandboxed("a flake passes twice alone, a retry that ran nothing is no pass, and ids stay text", async () => {
  const odd = "$(touch x); 'y'";
  const inCrowd = '({ alone }) { if (!alone) throw new Error("busy"); ';
  const root = await project(
    {
      a: `x${inCrowd}}`,
      b: `${JSON.stringify(odd)}${inCrowd}},\nshy${inCrowd}return "skip"; },\nreal() { throw new Error("busy"); },\nprint() { throw new Error("busy"); }`,
    },
    {},
    {
      unsupported: { b: ["print"] },
      commands: { ...profileOf([]).commands, cell: 'node run.cjs "$REDHANDED_HOST" "$REDHANDED_SCENARIO"' },
    },
  );
  const { json } = await cli(root, ["integrations", "--triage-only"]);
  expect(classesOf(json)).toEqual([`flake: a/x b/${odd}`, "regression: b/shy b/real", "under-dev: b/print"]);
});

sandboxed(
  "a changed profile runs nothing until it is confirmed, and a committed result is not this run's",
  async () => {
    const root = await project({ a: "x() {}" }, { "out/matrix.json": matrixOf({ "a/x": "pass" }) });
    writeFiles(root, profileFile(["a"], { commands: { ...profileOf([]).commands, full: "echo broken" } }));
    expect(await cli(root, ["integrations"])).toMatchObject({ exitCode: 4, json: { gate: "PROFILE" } });
    const stop = { reason: "no-result", detail: expect.stringContaining("broken") };
    expect(await pass(root, "PROFILE")).toMatchObject({ exitCode: 3, json: { stop } });
  },
);

sandboxed("the adapter converts another runner's output, and the profile's command names the build", async () => {
  const adapter = `const [fingerprint, status] = require("fs").readFileSync(process.argv[2], "utf8").split(" ");
    console.log(JSON.stringify({ fingerprint, hosts: [{ id: "a", scenarios: [{ id: "x", status }] }] }));`;
  const commands = { ...profileOf([]).commands, fingerprint: "echo v2" };
  const profile = { commands, matrixAdapter: ["node", "adapt.cjs", "{results}"] };
  const root = await project({ a: "x() {}" }, { "adapt.cjs": adapter, "matrix.json": "v2 pass" }, profile);
  expect(await cli(root, codeOnly)).toMatchObject({ exitCode: 0, json: { counts: { cells: 1, pass: 1 } } });
  writeFiles(root, { "matrix.json": "v1 pass" });
  expect((await cli(root, codeOnly)).json.stop.reason).toBe("other-build");
});

test("init leaves blank what it cannot find out, and a blank is never an open fence", async () => {
  const root = makeRepository({ "hosts/vue/app.js": 'import "../../core/a.js";', "core/a.js": "" });
  expect(await cli(root, ["integrations", "init"])).toMatchObject({
    exitCode: 3,
    json: { stop: { reason: "profile-incomplete" } },
  });
  expect(JSON.parse(readFileSync(join(root, "redhanded.integrations.json"), "utf8")).fences).toEqual({
    vue: { allowed: ["hosts/vue/**"], forbidden: [], shared: ["core/**"] },
  });
  expect(await cli(root, ["integrations"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("commands") });
});
