import { PNG } from "pngjs";
import { cli } from "../support/cli.js";
import { makeRepository } from "../support/folders.js";
import { program } from "../support/needs.js";

export const browser = program("chromium", ["chromium", "--version"], "apt install chromium");
export const codeOnly = ["integrations", "--from-matrix", "matrix.json", "--no-regen", "--triage-only"];

/** A matrix from `{ "host/scenario": status or error }`. */
export function matrixOf(cells: Record<string, string>, more = {}) {
  const hosts = Object.entries(cells).map(([name, outcome]) => {
    const [id, scenario] = name.split("/");
    const isStatus = /^(pass|skipped|notrun)$/.test(outcome);
    const status = isStatus ? outcome : "fail";
    const tests = [{ name: "works", status, error: isStatus ? undefined : outcome }];
    return { id, scenarios: [{ id: scenario, status, tests }] };
  });
  return JSON.stringify({ hosts, ...more });
}

/** Each cluster as `class: host/scenario …`, sorted. */
export function classesOf({ clusters }) {
  const names = (cells) => cells.map(({ host, scenario }) => `${host}/${scenario}`).join(" ");
  return clusters.map((cluster) => `${cluster.class}: ${names(cluster.cells)}`).sort();
}

/** A white image, 100 pixels square unless told, with black pixels where `isBlack` says. */
export function png(isBlack: (x: number, y: number) => boolean = () => false, width = 100) {
  const image = new PNG({ width, height: 100 });
  image.data.fill(255);
  for (let at = 0; at < width * 100; at++)
    if (isBlack(at % width, Math.floor(at / width))) image.data.fill(0, at * 4, at * 4 + 3);
  return PNG.sync.write(image);
}

export const speckled = png((x, y) => x % 10 === 0 && y % 10 === 0);

export function profileOf(hosts: string[], more = {}) {
  const fence = (host) => ({ allowed: [`hosts/${host}/**`], forbidden: [`hosts/${host}/vendor`], shared: ["core"] });
  return {
    commands: {
      full: ["node", "run.cjs"],
      cell: ["node", "run.cjs", "{host}", "{scenario}"],
      rebake: ["bake", "{host}", "{scenario}"],
    },
    results: "out/matrix.json",
    goldens: "goldens/{host}/{scenario}.png",
    failureImages: "shots/{host}/{scenario}.png",
    referenceHost: hosts[0],
    fences: Object.fromEntries(hosts.map((host) => [host, fence(host)])),
    ...more,
  };
}

/** A small real runner. Each host's `app.cjs` exports its scenarios: functions of `{ alone }` that throw to fail. */
const runner = `const fs = require("fs");
const [onlyHost, onlyScenario] = process.argv.slice(2);
const hosts = fs.readdirSync("hosts").filter((id) => !onlyHost || id === onlyHost).map((id) => {
  const all = Object.entries(require("./hosts/" + id + "/app.cjs"));
  return { id, scenarios: all.filter(([id]) => !onlyScenario || id === onlyScenario).map(([id, play]) => {
    const test = { name: "works" };
    try { test.status = play({ alone: !!onlyHost }) === "skip" ? "skipped" : "pass"; }
    catch (error) { Object.assign(test, { status: "fail", error: error.stack }); process.exitCode = 1; }
    return { id, status: test.status, tests: [test] };
  }) };
});
fs.writeFileSync("out/matrix.json", JSON.stringify({ hosts }));`;

/** A repository whose profile has been confirmed. `hosts` are the bodies of the objects that they export. */
export async function project(hosts: Record<string, string>, files = {}, profile = {}) {
  const apps = Object.entries(hosts).map(([host, body]) => [
    `hosts/${host}/app.cjs`,
    `const assert = require("assert");\nmodule.exports = {\n${body}\n};\n`,
  ]);
  const root = makeRepository({
    "run.cjs": runner,
    "redhanded.integrations.json": JSON.stringify(profileOf(Object.keys(hosts), profile)),
    ...Object.fromEntries(apps),
    ...files,
  });
  await cli(root, ["integrations", "init"]);
  await pass(root, "PROFILE");
  return root;
}

/** Answers a gate, and goes on. */
export async function pass(root: string, gate: string, answer = "--approve") {
  await cli(root, ["gate", gate, answer]);
  return cli(root, ["resume"]);
}
