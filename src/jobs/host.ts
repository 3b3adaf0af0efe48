import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../contract/errors.js";
import type { Job } from "../contract/job.js";
import { readStored, writeAtomically, writeStored } from "../repo/stored.js";
import type { Folders } from "./folders.js";
import { type Entry, Journal } from "./journal.js";
import { type Role, readReply } from "./role.js";
import { loadRecord } from "./run-record.js";

const postedShape = z.object({
  job: z.object({ id: z.string(), prompt: z.string(), files: z.array(z.string()), findings: z.array(z.object({})) }),
});

const postedPath = ({ cache }: Folders, id: string): string => join(cache, "run", "jobs", `${id}.json`);

/** The job's prompt as a file, so that a host can hand it to a fresh context without reading it. */
export function promptPath(folders: Folders, id: string): string {
  return postedPath(folders, id).replace(/json$/, "md");
}

export function postJob(folders: Folders, job: Job): void {
  writeAtomically(promptPath(folders, job.id), `${job.prompt}\n`);
  writeStored(postedPath(folders, job.id), 1, { job });
}

/** Whether the host can still find the job, and all of its prompt. */
export function isPosted(folders: Folders, id: string): boolean {
  const job = postedJob(folders, id);
  const prompt = statSync(promptPath(folders, id), { throwIfNoEntry: false });
  return job !== undefined && prompt?.size === Buffer.byteLength(job.prompt) + 1;
}

export function postedJob(folders: Folders, id: string): Job | undefined {
  return readStored<{ job: Job }>(postedPath(folders, id), 1, postedShape)?.job;
}

/** The jobs of the current run that wait for the host. */
export function pendingJobs(folders: Folders): Job[] {
  const journal = new Journal(folders.state);
  const awaited = loadRecord(folders)?.awaited ?? [];
  return awaited.filter((id) => journal.get(id)?.state === "pending").flatMap((id) => postedJob(folders, id) ?? []);
}

/** Validates and stores the host's answer. Returns what was wrong with any items that had to be set aside. */
export function storeAnswer(folders: Folders, roles: Role[], id: string, text: string): string[] {
  const journal = new Journal(folders.state);
  const entry = issuedEntry(folders, journal, id);
  const role = roles.find(({ name }) => name === entry.role);
  if (!role) throw new UsageError(`Job ${id} has the unknown role ${entry.role}.`, "Upgrade redhanded.");

  const reading = readReply(role, text);
  if (reading.kind === "invalid") {
    const kept = join(folders.state, journal.keepReply(entry.id, 1, text));
    throw new UsageError(
      `That is not a valid ${role.name} answer: ${reading.reason}. It is kept in ${kept}.`,
      `Correct it to fit the job's schema and answer again, or give up with \`redhanded answer ${id} --fail <why>\`.`,
    );
  }
  journal.put({ ...entry, state: "answered", answer: reading.value });
  return reading.setAside.map(({ reason }) => reason);
}

/** Lets the run go on without an answer to this job. */
export function storeFailure(folders: Folders, id: string, reason: string): void {
  const journal = new Journal(folders.state);
  const entry = issuedEntry(folders, journal, id);
  if (entry.state === "answered") throw new UsageError(`Job ${id} already has an answer.`, "Run `redhanded resume`.");
  journal.put({ ...entry, state: "failed", reason });
}

/** By its id, or by a prefix that only it has among the jobs that the run stopped for. */
function issuedEntry(folders: Folders, journal: Journal, id: string): Entry {
  const exact = journal.get(id);
  if (exact) return exact;
  const matches = (loadRecord(folders)?.awaited ?? []).filter((awaited) => id !== "" && awaited.startsWith(id));
  if (matches.length > 1)
    throw new UsageError(`${matches.length} jobs have an id that starts with "${id}".`, "Give more of the id.");
  const entry = matches[0] && journal.get(matches[0]);
  if (entry) return entry;
  throw new UsageError(`There is no job ${id} in this repository.`, "`redhanded jobs` lists the jobs that wait.");
}
