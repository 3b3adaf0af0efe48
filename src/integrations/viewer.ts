import { join } from "node:path";
import { z } from "zod";
import { hashOf } from "../contract/hash.js";
import { chunk, unique } from "../contract/lists.js";
import { type Draft, whyUnanswered } from "../jobs/asker.js";
import { bullets, section } from "../jobs/prompt.js";
import { type Role, word } from "../jobs/role.js";
import type { Session } from "../jobs/session.js";
import { maskSecrets } from "../report/secrets.js";
import { imagesOf, type Shot } from "./shots.js";
import type { Ruling, Suspect } from "./suspects.js";

const casesPerJob = 6;

export const viewer = {
  name: "viewer",
  tier: "strong",
  instructions: [new URL("./viewer.md", import.meta.url)],
  answer: z.object({
    rulings: z.array(
      z.object({ id: z.string(), reason: z.string(), verdict: word(["drift", "regression", "unseen"]) }),
    ),
  }),
  list: "rulings",
} satisfies Role;

interface Case {
  key: string;
  shot: Shot;
}

export function unviewed(why: string): Ruling {
  return {
    class: "regression",
    mark: "scattered change",
    reason: `The change is small and scattered, but no vision model called it drift: ${why}.`,
  };
}

/**
 * Rules on cells whose pixels do not convict them. One is drift only if the model saw each of its screenshots, and said
 * so of each. Identical pairs of images are shown once. Returns why any went unanswered.
 */
export async function view(session: Session, suspects: Suspect[], dir: string): Promise<string[]> {
  const agent = session.staff.agentFor(viewer.name);
  if (!agent?.seesImages) {
    const why = agent ? `the ${agent.name} agent cannot be shown images` : "no agent was chosen";
    for (const suspect of suspects) suspect.ruling = unviewed(why);
    return [];
  }
  const cases = new Map(suspects.flatMap(casesOf).map((each) => [each.key, each]));
  const outcomes = await session.asker.ask({
    role: viewer,
    subjects: [...cases.values()],
    pack: (open) => chunk(open, casesPerJob, () => 1),
    draft: (batch) => draft(batch, dir),
    desk: { cwd: dir, tools: [], describe: () => "" },
  });

  const shortfalls: string[] = [];
  const ruleOn = ({ key }: Case): Ruling => {
    const outcome = outcomes.get(key);
    if (outcome?.kind !== "answered") {
      shortfalls.push(`A screenshot was not viewed: ${whyUnanswered(outcome)}.`);
      return unviewed(whyUnanswered(outcome));
    }
    const rulings = outcome.answer.rulings.filter(({ id }) => id.trim() === key);
    const ruling = rulings.find(({ verdict }) => verdict !== "drift") ?? rulings[0];
    if (!ruling || ruling.verdict === "unseen") return unviewed(ruling ? "it could not see them" : "it gave no ruling");
    return {
      class: ruling.verdict,
      mark: "scattered change",
      reason: `A vision model says: ${maskSecrets(ruling.reason)}`,
    };
  };
  for (const suspect of suspects) {
    const rulings = casesOf(suspect).map(ruleOn);
    suspect.ruling = rulings.find((ruling) => ruling.class !== "drift") ?? rulings[0];
  }
  return unique(shortfalls);
}

function casesOf({ shots }: Suspect): Case[] {
  return shots.flatMap((shot) => (shot ? { key: hashOf(shot.before, shot.after).slice(0, 10), shot } : []));
}

function draft(batch: Case[], dir: string): Draft {
  const labels = ["golden", "new", "difference"];
  return {
    label: "screenshots",
    files: {},
    images: batch.flatMap(({ shot }) => imagesOf(shot)).map((name) => join(dir, name)),
    sections: batch.map(({ key, shot }) =>
      section(`Case ${key}`, bullets(imagesOf(shot).map((name, index) => `${labels[index]}: ${name}`))),
    ),
  };
}
