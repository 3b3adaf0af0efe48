// A `command` agent for tests. Its script is an ES module that exports a function for any role it wants to play,
// taking the job and returning the answer, or a string to print as it is. `other` plays the roles that are not
// an audit's. Every job is appended to the log.
import { appendFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [scriptPath, logPath] = process.argv.slice(2);
const job = JSON.parse(await text(process.stdin));
appendFileSync(logPath, `${JSON.stringify(job)}\n`);

const each = (fields) => job.findings.map(({ id }) => ({ id, reason: "Scripted.", ...fields }));
const agreeable = {
  context: () => ({}),
  hunter: () => ({ findings: [] }),
  skeptic: () => ({ rulings: each({ verdict: "stands" }) }),
  referee: () => ({ rulings: each({ verdict: "bug", severity: "high", confidence: "high" }) }),
  prover: () => ({ proofs: [] }),
};
const script = await import(pathToFileURL(scriptPath));
const answer = await (script[job.role] ?? agreeable[job.role] ?? script.other)(job, each);
console.log(typeof answer === "string" ? answer : JSON.stringify(answer));
