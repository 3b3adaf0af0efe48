import { posix } from "node:path";
import { asGap, remarksIn } from "./messages.js";
import type { Project } from "./project.js";
import type { Session } from "./session.js";
import type { Check, Message, Remark, Toolchain } from "./types.js";

export const go: Toolchain = {
  programs: [{ name: "Go", program: "go", howToGet: "https://go.dev/dl/" }],
  detect: (project) =>
    project
      .packages(/\.go$/, /^go\.mod$/)
      .flatMap(([dir]) => [
        check(dir, ["go", "build", "-o", "/dev/null", "./..."], (text, session) =>
          read(text, located, "error", session),
        ),
        check(dir, ["go", "vet", "./..."], readVet),
      ]),
};

function check(dir: string, argv: string[], parse: (text: string, session: Session) => Message[]): Check {
  async function run(session: Session) {
    let { text, code } = await session.run(argv);
    // Go refuses a module that lies under a go.work and is not listed in it.
    if (/modules? listed in go\.work/.test(text))
      ({ text, code } = await session.run(argv, { env: { GOWORK: "off" } }));
    const messages = parse(text, session);
    if (messages.length === 0 && code !== 0) throw session.failure(lacking);
    return messages;
  }
  return { tool: argv.slice(0, 2).join(" "), dir, command: argv.join(" "), run };
}

const place = String.raw`(?<file>[^:\n]+\.go):(?<line>\d+):(?:\d+:)? (?<message>.*(?:\n\t.*){0,50})`;
const located = new RegExp(`^(?!vet: )${place}`, "gm");
const failedToCompile = new RegExp(`^vet: ${place}`, "gm");

/** Vet also compiles the tests, which `go build` leaves out. */
function readVet(text: string, session: Session): Message[] {
  const errors = read(text, failedToCompile, "error", session);
  return [
    ...errors.map((error) =>
      error.file?.endsWith("_test.go") || error.kind === "gap" ? error : { ...error, kind: "lead" as const },
    ),
    ...read(text, located, "lead", session),
  ];
}

const lacking =
  /no required module|missing go\.sum|cannot find (module|package)|module lookup disabled|GOPROXY=off|is not in (std|GOROOT)|could not import|no matching files found|no embeddable files|build constraints exclude|replacement directory|requires go1|fatal error: |-mod=/;

function read(text: string, format: RegExp, kind: Remark["kind"], session: Session): Message[] {
  return remarksIn(text, format, kind, session)
    .filter(({ message }) => message !== "too many errors")
    .map((remark) =>
      !remark.file || lacking.test(remark.message) || mayBeElsewhere(remark, session.project) ? asGap(remark) : remark,
    );
}

/** Whether a missing name may be in a file that is generated, or is built only on another system. */
function mayBeElsewhere({ file = "", message }: Remark, project: Project): boolean {
  const name =
    /^undefined: (?:\w+\.)?(\w+)|no field or method (\w+)|^unknown field '?(\w+)|missing method (\w+)|function (main) is undeclared/
      .exec(message)
      ?.slice(1)
      .join("");
  if (!name) return false;
  const qualifier = /^undefined: (\w+)\.|(?:\(|literal of )type \*?"?(\w+)"?\./.exec(message)?.slice(1).join("");
  if (/^(syscall|unix|windows)$/.test(qualifier ?? "")) return true;
  return [posix.dirname(file), ...(qualifier ? project.foldersNamed(qualifier) : [])].some((dir) => {
    if (project.mayLackSource(dir, ".go")) return true;
    const sources = project.namesIn(dir, /\.go$/).map((each) => ({ each, text: project.text(dir, each) }));
    const has = (pattern: RegExp) => sources.some(({ text }) => pattern.test(text));
    if (has(/^\/\/go:generate /m) && !has(/^\/\/ Code generated /m)) return true;
    return sources.some(
      ({ each, text }) =>
        each !== posix.basename(file) &&
        (/_(windows|darwin|linux|\w+bsd|js|wasm|arm64|amd64)\.go$/.test(each) ||
          /^(\/\/go:build |import "C")/m.test(text)) &&
        new RegExp(`\\b${name}\\b`).test(text),
    );
  });
}
