import { rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { UsageError } from "../contract/errors.js";
import { hashContent } from "../contract/hash.js";
import { type Image, storesPath } from "../sandbox/confinement.js";
import { callEngine, type Engine, runInContainer } from "../sandbox/container.js";
import { findProgram, isExecutable } from "../sandbox/files.js";
import { shorten, succeeded } from "../sandbox/output.js";
import { claimFolder } from "../sandbox/storage.js";
import { hostPath } from "../sandbox/toolchains.js";
import { failure } from "./install.js";
import { installers } from "./installers/index.js";
import { systemPackages } from "./system-packages.js";
import type { Tree } from "./tree.js";
import type { EnvironmentOptions, Unbuildable } from "./types.js";

const imageEnv = {
  PATH: "/usr/local/cargo/bin:/usr/local/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
  RUSTUP_HOME: "/usr/local/rustup",
};
const asking = 60_000;

/** The first of Docker and Podman whose engine answers. */
export async function findEngine(signal?: AbortSignal): Promise<Engine> {
  const named = process.env.REDHANDED_CONTAINER_ENGINE;
  const problems: string[] = [];
  for (const name of named ? [named] : ["docker", "podman"]) {
    const program = name.startsWith("/") ? name : findProgram(name, hostPath());
    if (!program || !isExecutable(program)) {
      problems.push(`${name} is not installed.`);
      continue;
    }
    const info = await callEngine(program, ["info"], { timeoutMs: asking, signal });
    // Docker lists it among its security options, and Podman gives it a value.
    if (succeeded(info)) return { program, rootless: /^\s*rootless(: true)?$/m.test(info.stdout) };
    problems.push(`${basename(name)} does not answer: ${shorten(info.stderr, 300)}`);
  }
  throw new UsageError(
    `--env container needs Docker or Podman. ${problems.join(" ")}`,
    "Install or start one, or use --env sandbox.",
  );
}

/** Builds the image unless the engine has it. Repositories that need the same toolchains and libraries share one. */
export async function ensureImage(
  engine: Engine,
  tree: Tree,
  { signal, onEvent }: EnvironmentOptions,
): Promise<{ kind: "built"; tag: string; image: Image } | Unbuildable> {
  const dockerfile = dockerfileFor(tree);
  const tag = `localhost/redhanded-env:${hashContent(dockerfile).slice(0, 16)}`;
  if (!succeeded(await callEngine(engine.program, ["image", "inspect", tag], { timeoutMs: asking, signal }))) {
    onEvent?.({ type: "stage", stage: "environment", detail: "building the image" });
    // The context is the Dockerfile alone: a build has no caps, so none of the repository's code may run in it.
    const context = claimFolder();
    try {
      writeFileSync(join(context, "Dockerfile"), dockerfile);
      const args = ["build", "--tag", tag, context];
      const built = await callEngine(engine.program, args, { timeoutMs: 3_600_000, signal });
      if (!succeeded(built)) return failure("The image's build", built);
    } finally {
      rmSync(context, { recursive: true, force: true });
    }
  }
  const launch = { argv: ["sh", "-c", "IFS=:; ls $PATH 2>/dev/null; true"], cwd: "/", mounts: [], masks: [] };
  const listed = await runInContainer({ engine, tag }, launch, { env: imageEnv, timeoutMs: asking, signal });
  if (!succeeded(listed)) {
    throw new UsageError(
      `${basename(engine.program)} cannot start a container: ${shorten(listed.stderr, 600)}`,
      "It must be able to limit CPU and memory, which a rootless engine does only with cgroups v2. Or use --env sandbox.",
    );
  }
  const programs = listed.stdout.split("\n").filter((line) => /^[^/]+$/.test(line));
  return { kind: "built", tag, image: { programs, env: imageEnv } };
}

export function dockerfileFor(tree: Tree): string {
  // A script needs no manifest, and the base image has no Node.
  const hasScripts = tree.matching(/\.[cm]?[jt]sx?$/).length > 0;
  const used = installers.filter((each) => each.packages(tree).length > 0 || (each.program === "node" && hasScripts));
  const libraries = systemPackages(tree);
  const lines = [
    "FROM docker.io/library/buildpack-deps:bookworm",
    ...used.flatMap((installer) => installer.image(tree)),
    ...(libraries.length > 0
      ? [`RUN apt-get update && apt-get install --yes --no-install-recommends ${libraries.join(" ")}`]
      : []),
    // A new volume takes this folder's mode, so any user can fill it.
    `RUN mkdir -p ${storesPath} && chmod 1777 ${storesPath}`,
  ];
  return `${lines.join("\n")}\n`;
}
