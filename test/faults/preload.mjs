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

/** Steps that every run takes. Others, such as opening a second copy, come and go with timing. */
export const isLandmark = (step) => /\/(run|journal\/\w+)\.json$/.test(step);

/** Tells of each step whether it reaches `at`. Each landmark has the number that it had in an undisturbed run. */
function follow({ at, landmarks = [] }) {
  let [position, passed] = [-1, 0];
  return (step) => {
    const [before, next] = [position, landmarks[passed] ?? Infinity];
    const isNext = isLandmark(step) && passed++ < landmarks.length;
    position = isNext ? next : Math.min(position + 1, next - 1);
    return before < at && at <= position;
  };
}

function watch(fault) {
  const isDue = follow(fault);
  for (const step of readFileSync(fault.trace, "utf8").split("\n").slice(0, -1)) isDue(step);
  let isInside = false;
  const wrap = (owner, name, describe) => {
    const real = owner[name];
    owner[name] = function (...args) {
      const subject = !isInside && describe(...args);
      if (!subject) return real.apply(this, args);
      isInside = true;
      try {
        const step = `${name} ${subject.replaceAll("\n", " ")}`;
        appendFileSync(fault.trace, `${step}\n`);
        if (isDue(step)) strikes[fault.kind](fault, [name, ...args]);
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
