import type { Finding } from "../contract/finding.js";
import { inert } from "../fix/commits.js";
import { code, inline } from "../report/markdown/escape.js";
import { maskFinding } from "../report/secrets.js";
import { oneLine, shorten } from "../report/text.js";
import { aboutAi, checkbox, type Policy } from "./policy.js";

export interface Submission {
  fixed: Finding[];
  policy: Policy;
  issue?: number;
  /** The agent and its models, in words. */
  tool: string;
  /** Whether any test of the project's own passed before the change, and so after it. */
  hasTests: boolean;
  /** Whether the project's subjects read `fix: …`. */
  isConventional: boolean;
  /** A security fix says what changes, and not how to use the bug. */
  isDiscreet: boolean;
  isUnattended: boolean;
  /** Some of the issue's bugs are left, so merging must not close it. */
  isPartial?: boolean;
}

export interface Description {
  title: string;
  body: string;
  /** The commit's. It names no issue, since each push of it would show on that issue. */
  message: string;
}

/** GitHub refuses a longer one. */
const longestBody = 65_536;

type Topic = "ai" | "issue" | "tests" | "summary";

const headings: [Topic, RegExp][] = [
  ["ai", aboutAi],
  ["tests", /\b(test|verif)/i],
  ["summary", /summary|descri|what|change|motivation|overview/i],
  ["issue", /issue|related|fixes/i],
];

const ai = "(an? )?(generative )?(AI|LLMs?)([- ](tools?|assistance|assistants?|agents?|help))?";
const change = "this (PR|pull request|change|contribution|patch)";
const made = "(assisted|generated|written|created|made)";
const statements = [
  `(${ai} (was|were) used|(I|${change}) (have )?use[ds] ${ai})( (in|for|to (write|create|generate)) ${change})?`,
  `(${change} (is|was|contains|includes) )?((AI|LLM)[- ]${made}( code| content)?|${made} (by|with|using) ${ai})`,
];
/** A whole label that says only that AI was used. */
const disclosure = new RegExp(`^(yes[,:] )?(${statements.join("|")})$`, "i");

/** A line break, unless a wrapped label goes on after it: indented or in lower case, and no item of its own. */
const startOfItem = /\n(?![a-z]|[ \t]+(?![-*+] )\S)/;

/** Written by code from what was verified, so that it claims nothing else. It never signs off or pledges for a person. */
export function describe(submission: Submission): Description {
  const { policy, issue, tool, isConventional, isDiscreet, isUnattended } = submission;
  const fixed = submission.fixed.map((finding) => maskFinding(finding));
  const topic = isDiscreet ? "a small correction" : oneLine(fixed[0]?.title ?? "").replace(/\.$/, "");
  const subject = `${isConventional ? "fix" : "Fix"}: ${topic}`;
  const title = [policy.titleTag, inert(shorten(subject, 120))].filter(Boolean).join(" ");
  const trailer = policy.trailer && `${policy.trailer}: ${trailerValue(policy.trailer, tool)}`;
  const explained = isDiscreet ? [] : fixed.map(({ what }) => inert(shorten(oneLine(what), 600)));
  const parts: Record<Topic, string[]> = {
    issue: issue ? [`${submission.isPartial ? "Part of" : "Fixes"} #${issue}`] : [],
    summary: isDiscreet ? ["A small correction, with its test."] : explained.map(inline),
    tests: [describeTests(fixed, submission.hasTests)],
    ai: [
      `AI disclosure: this change and its description were written with AI assistance, by ${tool}.${isUnattended ? " No person has reviewed it yet." : ""}`,
      ...(trailer ? [trailer] : []),
    ],
  };
  const signOff = policy.wantsSignOff ? ["The commit has no sign-off: only the submitter can give one."] : [];
  const bodyFrom = (template: string): string => [...fillTemplate(template, parts), ...signOff].join("\n\n");
  const body = bodyFrom(policy.template ?? "");
  return {
    title,
    body: body.length <= longestBody ? body : bodyFrom(""),
    message: `${[title, ...explained.map(wrap), trailer ?? "Written with AI assistance."].join("\n\n")}\n`,
  };
}

function describeTests(fixed: Finding[], hasTests: boolean): string {
  const added = fixed.flatMap(({ proof }) =>
    proof ? `${code(proof.test.path)} fails without this change and passes with it.` : [],
  );
  const suite = hasTests ? "Every existing test that passed before still passes." : "No existing test was run.";
  return [...added, suite].join(" ");
}

function trailerValue(trailer: string, tool: string): string {
  if (/^co-/i.test(trailer)) return `${tool} <redhanded@localhost>`;
  return /-(by|with|tools?|model)$/i.test(trailer) ? tool : `yes, ${tool}`;
}

/** Keeps a template's boxes and the headings that there is something to say under. Its other text is for the author. */
function fillTemplate(template: string, parts: Record<Topic, string[]>): string[] {
  const left = new Map(Object.entries(parts));
  const take = (topic: string): string[] => {
    const paragraphs = left.get(topic) ?? [];
    left.delete(topic);
    return paragraphs;
  };
  const sections = withoutCode(template.replace(/<!--.*?(-->|$)/gs, "")).split(/^(?=#+ )/m);
  const hasPlaceForTests = sections.some((section) => topicOf(/^#+ (.*)/.exec(section)?.[1] ?? "") === "tests");
  if (!hasPlaceForTests) left.set("summary", [...take("summary"), ...take("tests")]);
  const filled = sections.slice(0, 30).flatMap((section) => {
    const lines = section
      .replace(/^#+ .*/, "")
      .split(startOfItem)
      .map(oneLine);
    const [, hashes, heading = ""] = /^(#+) +(.*)/.exec(section) ?? [];
    const boxes = lines
      .filter((line) => checkbox.test(line))
      .slice(0, 30)
      .map(answerBox)
      .join("\n");
    const topic = topicOf(heading);
    const isChoice = boxes !== "" && topic === "summary";
    const content = [...(isChoice ? [] : take(topic)), boxes].filter(Boolean);
    return hashes && content.length > 0 ? [`${hashes} ${inline(inert(shorten(heading, 300)))}`, ...content] : content;
  });
  return [...take("issue"), ...take("summary"), ...take("tests"), ...filled, ...take("ai")];
}

/** What looks like a heading or a box in a fenced block is neither. */
function withoutCode(text: string): string {
  let open: string | undefined;
  const lines = text.split(/\r?\n/).map((line) => {
    const fence = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
    if (!open && !fence) return line;
    open = open && fence?.startsWith(open) ? undefined : (open ?? fence);
    return "";
  });
  return lines.join("\n");
}

function topicOf(heading: string): string {
  return headings.find(([, pattern]) => pattern.test(heading))?.[0] ?? "";
}

/** Only a box that says no more than that AI was used is ticked. */
function answerBox(line: string): string {
  const label = line.replace(checkbox, "").trim();
  const isDisclosure = disclosure.test(label.replace(/[*_]|\.$/g, ""));
  return `- [${isDisclosure ? "x" : " "}] ${inline(inert(shorten(label, 300)))}`;
}

function wrap(text: string): string {
  // A finding's words must not pass for a trailer.
  return text
    .replace(/-by:/gi, " by")
    .replace(/(.{1,72})(?: +|$)/g, "$1\n")
    .trimEnd();
}
