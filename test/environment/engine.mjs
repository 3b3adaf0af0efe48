// A stand-in for Docker and Podman. It refuses any option that is not in both manuals, logs each call, and runs
// "containers" under bubblewrap with this machine's /usr as the image. Usage: engine.mjs <state folder> <arguments…>
import { spawnSync } from "node:child_process";
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";

const [state, ...args] = process.argv.slice(2);
appendFileSync(join(state, "calls.jsonl"), `${JSON.stringify(args)}\n`);
const placeOf = (name) => join(state, name.replaceAll("/", "_"));
const last = placeOf(args.at(-1));

const commands = {
  info: () => {
    process.stdout.write(readFileSync(join(state, "info")));
  },
  "image inspect": () => (existsSync(last) ? 0 : 1),
  "build --tag": () => copyFileSync(join(args[3], "Dockerfile"), placeOf(args[2])),
  "volume create": () => mkdirSync(last),
  "volume inspect": () => (existsSync(last) ? 0 : 1),
  "volume rm": () => rmSync(last, { recursive: true, force: true }),
  "rm --force": () => 0,
  "run --rm": run,
};
process.exit(commands[args.slice(0, 2).join(" ")]() ?? 0);

function run() {
  const valued =
    "name pull network cpus memory memory-swap pids-limit cap-drop security-opt user tmpfs workdir mount env";
  const options = Object.fromEntries([
    ...["rm", "init", "read-only"].map((name) => [name, { type: "boolean" }]),
    ...valued.split(" ").map((name) => [name, { type: "string", multiple: true }]),
  ]);
  const image = args.findIndex((arg) => arg.startsWith("localhost/"));
  const { values } = parseArgs({ args: args.slice(1, image), options });
  if (!existsSync(placeOf(args[image]))) return 125;
  const mounts = (values.mount ?? [])
    .map((line) => line.match(/"[^"]*"|[^,]+/g).map((field) => field.replaceAll('"', "").split("=")))
    .map(Object.fromEntries)
    .sort((a, b) => a.target.length - b.target.length);
  const node = dirname(dirname(process.execPath));
  const env = Object.fromEntries(values.env.map((entry) => entry.split(/=(.*)/s, 2)));
  const confined = [
    ...["--unshare-all", "--die-with-parent", ...(values.network?.[0] === "none" ? [] : ["--share-net"])],
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", values.workdir[0]],
    ...["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", node].flatMap((path) => ["--ro-bind-try", path, path]),
    ...mounts.flatMap((mount) => [
      "readonly" in mount ? "--ro-bind" : "--bind",
      mount.type === "volume" ? placeOf(mount.source) : mount.source,
      mount.target,
    ]),
    ...Object.entries({ ...env, PATH: `${env.PATH}:${node}/bin` }).flatMap((entry) => ["--setenv", ...entry]),
  ];
  return spawnSync("bwrap", ["--clearenv", ...confined, "--", ...args.slice(image + 1)], { stdio: "inherit" }).status;
}
