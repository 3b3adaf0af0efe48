import { join } from "node:path";
import { scriptedAgent } from "../support/cli.js";
import { makeFolder } from "../support/folders.js";

/** Noon on the nth day of 2020. Pull request n is opened on day 10n. */
export const day = (n: number) => new Date(Date.UTC(2020, 0, n, 12)).toISOString().replace(".000", "");

export function comment(id: number, on: number, body: string, more = {}) {
  const user = { login: "ada", type: "User" };
  return { id, in_reply_to_id: null, user, path: "src/a.js", created_at: day(on), body, ...more };
}

/** With 40 of them, 1-24 are mined, 25-32 select and 33-40 score. Each text names its part. */
export function pullRequests(amount = 40) {
  return Array.from({ length: amount }, (_, index) => {
    const number = index + 1;
    const part = number <= 24 ? "MINEPART" : number <= 32 ? "SELECTPART" : "SCOREPART";
    const bodies = [
      `Please log the error here, ${part} ${number}.`,
      number % 2 === 0 ? `Please name the constant, ${part} ${number}.` : `Please fix the race, ${part} ${number}.`,
      `Nice work on the log, ${part} ${number}.`,
    ];
    return {
      number,
      title: `Change ${number} ${part}`,
      user: { login: "bob", type: "User" },
      created_at: day(number * 10),
      merged_at: day(number * 10 + 5),
      merge_commit_sha: null,
      review_comments: bodies.map((body, at) => comment(number * 100 + at, number * 10 + 1, body)),
    };
  });
}

export const jsonLines = (records: unknown[]) => `${records.map((record) => JSON.stringify(record)).join("\n")}\n`;

export function corpusFile(records: unknown[] = pullRequests()) {
  return join(makeFolder({ "reviews.jsonl": jsonLines(records) }), "reviews.jsonl");
}

export function proposal(rule: string, more = {}) {
  const evidence = [{ id: "1-1", quote: "Please log the error here" }];
  return { rule, reason: "Reviewers ask for it.", scope: "Code", kind: "stylistic", evidence, ...more };
}

export const proposals = [
  proposal("Give each `constant` a name.", { lintable: true, evidence: [{ id: "2-2", quote: "name the constant" }] }),
  proposal("Always `log` an error before you return it to the caller, with its cause and the input that led to it."),
  proposal("Draw a `diagram` first."),
];

/** A rule prevents the comments that hold its `quoted` word, and the placebo's first rule those about a race. */
export const plays = {
  miner: { rules: proposals },
  attacker: (job) => ({
    rulings: [...job.prompt.matchAll(/^\[(\w{8})\]/gm)].map(([, id]) => ({ id, verdict: "stands", reason: "Holds." })),
  }),
  labeller: (job) => ({
    labels: [...job.prompt.matchAll(/^\[(\d+-\d+)\].*\n(.*)/gm)].map(([, id, body]) => ({
      id,
      correction: body.startsWith("Please"),
    })),
  }),
  scorer: (job) => {
    const rules = [...job.prompt.matchAll(/^\[(r\d+)\] (.*)/gm)].map(([, id, text]) => ({
      id,
      word: text.startsWith("Tests:") ? "race" : /`(\w+)`/.exec(text)?.[1],
    }));
    return {
      rulings: [...job.prompt.matchAll(/^\[(\d+-\d+)\].*\n(.*)/gm)].map(([, id, body]) => ({
        id,
        rules: rules.filter(({ word }) => word && body.includes(word)).map((rule) => rule.id),
      })),
    };
  },
};

export const reviewer = (roles = {}, data: unknown = null) => scriptedAgent({ ...plays, ...roles }, data);
