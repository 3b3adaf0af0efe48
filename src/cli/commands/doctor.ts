import type { Command } from "commander";
import type { Diagnosis } from "../../install/doctor.js";
import { type OutputFlags, withFolder, withJson } from "../flags.js";
import { printJson, printLines } from "../output.js";

const marks = { ok: "✓", absent: "-", problem: "✗" };

export function addDoctorCommand(program: Command): void {
  const command = program.command("doctor").description("check the agents, logins, sandbox, toolchains and skills");
  withFolder(withJson(command)).action(async ({ json, C: cwd }: OutputFlags) => {
    const result = await (await import("../../install/doctor.js")).doctor(cwd);
    if (json) printJson(result);
    else printLines([`redhanded ${result.version}`, ...linesOf(result.checks)]);
  });
}

function linesOf(checks: Diagnosis[]): string[] {
  const width = Math.max(...checks.map(({ name }) => name.length));
  return checks.flatMap(({ area, name, status, detail, remedy }, index) => [
    ...(area === checks[index - 1]?.area ? [] : ["", area]),
    `  ${marks[status]} ${name.padEnd(width)}  ${detail}`,
    ...(remedy ? [`    ${" ".repeat(width)}  → ${remedy}`] : []),
  ]);
}
