import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startMockModel } from "../agents/mock-model.js";
import { cart } from "../audit/support.js";
import { makeFolder, makeRepository, projectRoot, writeFiles } from "../support/folders.js";
import { program, testWith } from "../support/needs.js";
import { startServer, startWorker } from "./cluster.mjs";
import { fleet, listOf, readHistories, temporal } from "./support.js";

const openssl = program("openssl", ["openssl", "version"], "apt install openssl");

/** What Temporal Cloud puts in front of a server: TLS with a client certificate, and an API key. */
async function startGateway(target: string, apiKey: string) {
  const dir = makeFolder();
  const make = (line: string) => execFileSync("openssl", line.split(" "), { cwd: dir, stdio: "pipe" });
  const newKey = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1";
  make(`${newKey} -subj /CN=authority -keyout ca.key -out ca.pem`);
  make(
    `${newKey} -subj /CN=fleet -keyout leaf.key -out leaf.pem -CA ca.pem -CAkey ca.key -addext basicConstraints=CA:false -addext subjectAltName=DNS:fleet.test`,
  );
  const paths = ["ca.pem", "leaf.pem", "leaf.key"].map((name) => join(dir, name));
  const [ca, cert, key] = paths.map((path) => readFileSync(path));

  const gateway = createSecureServer({ ca, cert, key, requestCert: true, rejectUnauthorized: true });
  gateway.on("stream", (stream, { authorization, ...headers }) => {
    stream.on("error", () => {});
    if (authorization !== `Bearer ${apiKey}`) {
      const refusal = { ":status": 200, "content-type": "application/grpc", "grpc-status": "16" };
      return stream.resume().respond({ ...refusal, "grpc-message": "Wrong key" }, { endStream: true });
    }
    // One for each call, because the server ends every connection after five minutes.
    const upstream = connect(`http://${target}`).on("error", () => {});
    const call = upstream.request({ ...headers, ":scheme": "http" }).on("error", () => stream.destroy());
    let trailers = {};
    call.on("trailers", (sent) => {
      trailers = sent;
    });
    call.on("response", (response) => {
      if (stream.destroyed) return;
      if (response["grpc-status"]) return stream.respond(response, { endStream: true });
      stream.respond(response, { waitForTrailers: true });
      call.pipe(stream.on("wantTrailers", () => stream.sendTrailers(trailers)));
    });
    stream.on("close", () => upstream.destroy()).pipe(call);
  });
  await new Promise<void>((resolve) => gateway.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void gateway.close());
  return [
    ...["--temporal", `127.0.0.1:${(gateway.address() as AddressInfo).port}`, "--tls-server-name", "fleet.test"],
    ...["--tls-ca", paths[0], "--tls-cert", paths[1], "--tls-key", paths[2]],
  ];
}

testWith(temporal, openssl)(
  "over TLS with an API key, the audit's own agent uses tools within a token limit",
  async () => {
    const [apiKey, modelKey] = [1, 2].map(() => randomBytes(16).toString("hex"));
    const server = await startServer(makeFolder());
    onTestFinished(server.stop);
    const at = await startGateway(server.address, apiKey);
    const env = { TEMPORAL_API_KEY: apiKey };
    expect(await fleet(["status", ...at], { TEMPORAL_API_KEY: "another" })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("Wrong key"),
    });
    expect((await fleet(["status", ...at], env)).json).toMatchObject({ id: null, status: "none", workers: [] });

    const mock = await startMockModel((_, { toolResults }) =>
      toolResults.length > 0 ? '{ "findings": [] }' : { tool: "read_source", input: { path: "src/age.js" } },
    );
    const config = { agents: { api: { baseUrl: mock.url, apiKeyEnv: "TEAM_KEY" } } };
    const home = makeFolder({ "config/redhanded/config.json": JSON.stringify(config) });
    const worker = await startWorker(home, [...at, "--concurrency", "1"], { ...env, TEAM_KEY: modelKey });
    onTestFinished(async () => void (await worker.stop("SIGKILL")));

    // A job takes 2,100 tokens, and hunters may begin until 70%, and then 90%, of the limit is spent.
    const list = listOf(...[1, 2, 3, 4].map(() => makeRepository(cart)));
    const choice = ["--agent", "api", "--model", "house/model", "--max-tokens", "4000"];
    const { exitCode, json, stderr } = await fleet(["audit", list, ...at, ...choice], env);
    expect(exitCode, stderr).toBe(3);
    expect(json.usage).toMatchObject({ jobs: 2, inputTokens: 4000, outputTokens: 200 });
    expect(json.repos.map(({ status }) => status).sort()).toEqual(["complete", "complete", "partial", "partial"]);
    expect(mock.requests[1].toolResults).toEqual([expect.stringContaining("age > 18")]);
    const { text } = await readHistories(server.address);
    expect([apiKey, modelKey].filter((secret) => text.includes(secret))).toEqual([]);
  },
);

test("without Temporal's packages, the rest works and each fleet command says what to install", async () => {
  const home = makeFolder({ "repos.txt": "somewhere\n", "code/a.js": "export const a = 1;\n" });
  const installed = join(home, "node_modules/redhanded");
  for (const name of ["dist", "catalogs", "package.json"]) {
    cpSync(join(projectRoot, name), join(installed, name), { recursive: true });
  }
  for (const name of readdirSync(join(projectRoot, "node_modules")).filter((name) => name !== "@temporalio")) {
    symlinkSync(join(projectRoot, "node_modules", name), join(home, "node_modules", name));
  }
  const node = (...args: string[]) =>
    execa(process.execPath, args, { cwd: home, reject: false, env: { NODE_PATH: "" } });
  const redhanded = (line: string) => node(join(installed, "dist/cli/main.js"), ...line.split(" "));

  for (const command of ["fleet audit repos.txt", "fleet status", "fleet cancel"]) {
    const { exitCode, stderr } = await redhanded(command);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/npm install @temporalio\/client$/)]);
  }
  expect((await redhanded("worker")).stderr).toContain("@temporalio/worker @temporalio/workflow @temporalio/activity");
  expect((await redhanded("audit -C code --agent none")).exitCode).toBe(0);

  mkdirSync(join(home, "use"));
  const compilerOptions = { module: "nodenext", strict: true, noEmit: true, types: ["node"] };
  writeFiles(home, {
    "use/use.mts": 'import { fleetAudit } from "redhanded";\nconsole.log(typeof fleetAudit);\n',
    "use/tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  const checked = await node(join(projectRoot, "node_modules/typescript/bin/tsc"), "-p", "use", "--listFiles");
  expect(checked.stdout).toContain("dist/fleet/index.d.ts");
  expect(checked.stdout).not.toMatch(/temporalio|error TS/);
  const imported = await node(
    "--input-type=module",
    "-e",
    'console.log(typeof (await import("redhanded")).fleetAudit)',
  );
  expect(imported.stdout).toBe("function");
});

test.each([
  [["audit", "nowhere.txt", "--temporal", "127.0.0.1:1"], "Cannot read nowhere.txt"],
  [["audit", listOf("# none")], "The list names no repository."],
  [["audit", listOf("a"), "--agent", "host"], "The host agent cannot"],
  [["audit", listOf("a"), "--concurrency", "1501"], "concurrency"],
  [["status"], "No Temporal server is named."],
  [["status", "--temporal", "https://me:word@127.0.0.1"], "https://127.0.0.1 is not a Temporal address."],
  [["cancel", "--temporal", "127.0.0.1:1", "--tls-cert", "a.pem"], "A client certificate needs its key."],
])("fleet %j is refused before it connects", async (args, cause) => {
  const { exitCode, stderr } = await fleet(args, { TEMPORAL_ADDRESS: "" });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
});
