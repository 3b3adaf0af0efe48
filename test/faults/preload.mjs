// Loaded into the CLI with `--import`. It numbers each step that changes the disk or starts a program, lists it in a
// trace, and strikes just before the step that FAULT names. A count, unlike a clock, gives the same fault every time.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { appendFileSync, readFileSync, writeFileSync } = fs;
const readOnlyGit =
  / (config|rev-parse|ls-files|ls-tree|cat-file|status|log|diff|for-each-ref|symbolic-ref|merge-base) /;

const strikes = {
  kill(_fault, [name, path, content, options]) {
    if (/^(write|append)FileSync$/.test(name)) fs[name](path, content.slice(0, content.length >> 1), options);
    process.kill(process.pid, "SIGKILL");
  },
  fill({ filler }) {
    try {
      for (;;) appendFileSync(filler, Buffer.alloc(1 << 20));
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    }
  },
  rival({ rivalResult }) {
    const { status, stderr } = childProcess.spawnSync(process.execPath, process.argv.slice(1), { encoding: "utf8" });
    writeFileSync(rivalResult, JSON.stringify({ exitCode: status, stderr }));
  },
};

function watch(fault) {
  let steps = readFileSync(fault.trace, "utf8").split("\n").length - 1;
  let isInside = false;
  const wrap = (owner, name, describe) => {
    const real = owner[name];
    owner[name] = function (...args) {
      const subject = !isInside && describe(...args);
      if (!subject) return real.apply(this, args);
      isInside = true;
      try {
        appendFileSync(fault.trace, `${name} ${subject.replaceAll("\n", " ")}\n`);
        if (steps++ === fault.at) strikes[fault.kind](fault, [name, ...args]);
        return real.apply(this, args);
      } finally {
        isInside = false;
      }
    };
  };
  for (const name of ["writeFileSync", "appendFileSync", "rmSync", "mkdtempSync"]) wrap(fs, name, (path) => `${path}`);
  for (const name of ["renameSync", "linkSync", "copyFileSync"]) wrap(fs, name, (_from, to) => `${to}`);
  wrap(childProcess.ChildProcess.prototype, "spawn", ({ file, args }) => {
    const line = `${args.join(" ")} `;
    return !(file === "git" && readOnlyGit.test(line)) && line.slice(0, 400);
  });
  syncBuiltinESMExports();
}

const { FAULT } = process.env;
// The CLI's own children may inherit this preload.
delete process.env.FAULT;
if (FAULT) watch(JSON.parse(FAULT));
