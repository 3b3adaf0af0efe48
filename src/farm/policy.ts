// A project's rules are read by code and never shown to a model, so nothing in them can act as an instruction.
import { posix } from "node:path";
import { defined } from "../contract/options.js";
import { oneLine, shorten } from "../report/text.js";
import { titleTagAskedIn, trailerAskedIn } from "./disclosure.js";

/** Strictest first. `silent` projects say nothing of AI. */
const stances = ["refused", "human", "unclear", "allowed", "silent"] as const;
export type Stance = (typeof stances)[number];

export interface Citation {
  file: string;
  line: number;
  quote: string;
}

export interface Policy {
  ai: Stance;
  /** The line that `ai` rests on. */
  citation?: Citation;
  /** Where the project asks that vulnerabilities be reported privately, or has a security policy that may. */
  privateReports?: Citation;
  /** The trailer that discloses AI help, such as `Assisted-by`. */
  trailer?: string;
  /** What a title must carry to disclose it, such as `[AI]`. */
  titleTag?: string;
  wantsSignOff: boolean;
  template?: string;
}

/** A file whose text is undefined exists, or may, and could not be read. */
export interface PolicyFile {
  file: string;
  text: string | undefined;
}

const kinds = {
  ai: /^((gen(erative)?[-_]?)?ai|llms?)([-_.](policy|usage|use|guidelines?|contribut[a-z]+|tools?|assist[a-z]+|disclosure))*$/i,
  contributing: /^contribut(ing|e|ions?)([-_]guide\w*)?$/i,
  template: /^pull_request_template$/i,
  security: /^security$/i,
  general: /^(readme|agents|code[-_]of[-_]conduct)$/i,
};

export function kindOf(file: string): keyof typeof kinds | undefined {
  // An index of documentation for models, and no policy.
  if (/^llms\.txt$/i.test(posix.basename(file))) return undefined;
  const stem = posix.basename(file).replace(/\.(md|markdown|rst|txt|adoc)$/i, "");
  if (kinds.template.test(posix.basename(posix.dirname(file)))) return "template";
  return (Object.keys(kinds) as (keyof typeof kinds)[]).find((kind) => kinds[kind].test(stem));
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

export const aboutAi = anyOf(
  /(?<![\w.])(ai|a\.i|llms?|gen-?ai|chatgpt|copilot|claude|codex)\b/,
  /\b(artificial intelligence|language models?|(machine|auto\w*|bot)[- ](generated|written) (code|pull|PR|patch|contrib)|vibe[- ]?cod)/,
  /\b(coding|autonomous|automated) (agents?|assistants?)|\bgenerative\b|\b(assisted|generated)-by\b/,
  /\b(automated|bot) (pull requests?|PRs?|contributions?|submissions?)/,
  /\b(KI|IA)\b|人工智能|人工知能|大模型|인공지능|нейросет|(?<![а-я])ИИ(?![а-я])/,
);
const aboutContributing =
  /contribut|pull request|\bPRs?\b|\bpatch|submi|(generated|written|assisted) code|\bcode (\w+ ){0,2}(generated|written) (by|with)/i;
const forbids = anyOf(
  /(\b(not|never|no longer|cannot|unable to)|n['’]t)\s+(\w+\s+){0,2}(accept|allow|permit|welcome|merge|review|consider|tolerate|want|use\b|submit|send|open\b|contribute|contain|include)/,
  /\b(prohibit|forbid|disallow|refus|reject|declin|unwelcome|unacceptable|ban(s|ned)?\b|zero[- ]tolerance|refrain)/,
  /\b(will|may|shall|are|get)s? (\w+ ){0,2}(closed|deleted|ignored)\b|\bwe (\w+ )?close\b/,
  /\bno[- ](generative |use of )?(ai|llms?|genai|copilot|chatgpt)\b(?![- ](policy|restriction))/,
  /\b(accept|allow|permit|welcome|merge)s? (no|none|neither)\b/,
  /(\b(not|never)|n['’]t) (be |been )?(\w+ )?(generated|written|produced|created) (by|with|using)\b|\bnot (ai|llm)[- ]/,
);
/** What makes a refusal less than total. */
const condition = anyOf(
  /\b(unless|undisclosed|unreviewed|untested|unverified|low[- ](effort|quality)|blindly|purely|solely|autonomous|unattended)\b/,
  /(?<!(partially|partly|in part) or )\b(fully|entirely)[- ](?=ai\b|a\.i|llm|machine|bot|auto|vibe|generated|written|created|produced|made|(by|with|on|using)\b)(?!.{0,40}\bor (partial|partly|in part))/,
  /\bwithout (\w+ ){0,2}(disclos|human|understand|oversight|supervis|test|verif)/,
  /\b(you|they) (\w+ )?(not|cannot|can['’]t|don['’]t|haven['’]t) (\w+ )?(understand|explain|review|test|read)/,
);
const conditionInPledge = anyOf(
  /\b(if I (did|have|used)|or I|or (\w+ ){0,3}(disclos|review)\w*|without (\w+ ){0,2}review\w*)\b/,
  /\bI (\w+ )?(not|cannot|\w+n['’]t) (\w+ )?(underst|explain|review|test|read)/,
);
const nonDisclosure = /(?<!\bor )\bundisclosed\b(?! or\b)|\b(without|unless) (\w+ ){0,3}disclos/gi;
/** What shows that a sentence has more than one thing to say. */
const secondClause = /;|\b(and|or|but|also|even|especially)\b/i;
const denial = /(\b(not|never)|n['’]t) (\w+ )?(prohibit|forbid|ban|reject|disallow)/i;
const wantsPerson = anyOf(
  /\bhumans?\b|\ba (real )?person\b|\b(personally|yourself|own words|manually)\b/,
  /\b(understand|understood|explain|accountable|responsib\w+|reviewed|verified|vouch)\b/,
  /\b(you|must|should|please) (\w+ ){0,2}(review|verify|check)\b|\b(prior|first) (approval|permission)|\b(ask|discuss)\w* (\w+ ){0,3}first/,
);
const permits =
  /\b(welcome[sd]?|allow(ed|s)?|accept(ed|s|able)?|permit(ted|s)?|encouraged?|fine|okay|may use|can use|free to)\b/i;
const wantsDisclosure = /\b(disclos|declare|mention|indicate|say so|state (that|which|whether|so)|trailer)|-by:/i;
const hedges =
  /\b(discourag|avoid|undecided|not (yet )?decided|case[- ]by[- ]case|maybe|might|sometimes|depend|only|prefer|rather|not|never|(no|none|neither|nor)\b)|n['’]t/i;
const discourages = /\b(discourag|avoid|undecided|case[- ]by[- ]case|prefer (not|that)|rather not)/i;
export const checkbox = /^[-*+] \[[ x]\]/i;
const negation = /\b(no|not|none|never|without)\b|n['’]t/i;

export function policyOf(files: PolicyFile[]): Policy {
  const rules = files.filter(({ file }) => kindOf(file) !== "general");
  const sentences = rules.flatMap(sentencesOf);
  const asides = files.filter(({ file }) => kindOf(file) === "general").flatMap(sentencesOf);
  const onAi = [
    ...sentences.filter((sentence) => isAboutAi(sentence) || sentence.isNearAi),
    ...asides.filter(
      (aside) => isAboutAi(aside) && (isOnContributing(aside) || /\b(commit|trailer)/i.test(aside.quote)),
    ),
  ].map(({ quote }) => quote);
  const opinions = files.flatMap(opinionsIn);
  const strictest = stances.flatMap((stance) => opinions.find(({ ai }) => ai === stance) ?? [])[0];
  return {
    ai: strictest?.ai ?? "silent",
    citation: strictest && cite(strictest),
    privateReports: privateReportsIn(rules) ?? privateReportsIn(files),
    trailer: trailerAskedIn(onAi),
    titleTag: titleTagAskedIn(onAi),
    wantsSignOff: sentences.some(({ quote }) => /signed-off-by|sign[- ]off|\bDCO\b|certificate of origin/i.test(quote)),
    template: files.find(({ file }) => kindOf(file) === "template")?.text,
  };
}

/** Two readings of one project: each may have seen a file that the other could not, such as one behind a link. */
export function strictestOf(newer: Policy, older: Policy): Policy {
  const { ai, citation } = stances.indexOf(older.ai) < stances.indexOf(newer.ai) ? older : newer;
  return { ...older, ...defined(newer), ai, citation, wantsSignOff: newer.wantsSignOff || older.wantsSignOff };
}

export function describeCitation({ file, line, quote }: Citation): string {
  return `${file}:${line}: "${quote}"`;
}

/** Why no pull request may be opened without a person, if that is so. */
export function whyAttended({ ai, citation }: Policy): string | undefined {
  if (!citation || (ai !== "human" && ai !== "unclear")) return undefined;
  const what = ai === "human" ? "the project asks for a human in the loop" : "the project's AI policy is unclear";
  return `${what} (${describeCitation(citation)})`;
}

export function whyRefused({ ai, citation }: Policy): string | undefined {
  return ai === "refused" && citation
    ? `the project refuses AI contributions (${describeCitation(citation)})`
    : undefined;
}

interface Sentence extends Citation {
  isHeading: boolean;
  /** The heading that it stands under. */
  heading: string;
  /** It follows a mention of AI, under the same heading. */
  isNearAi: boolean;
}

function isAboutAi({ quote }: Sentence): boolean {
  return aboutAi.test(quote);
}

/** A security policy's headings are about reports, whatever their words. */
function isOnContributing({ file, heading, quote }: Sentence): boolean {
  return aboutContributing.test(quote) || (/contribut|pull request/i.test(heading) && kindOf(file) === "general");
}

function opinionsIn(policyFile: PolicyFile): (Citation & { ai: Stance })[] {
  const { file, text } = policyFile;
  const kind = kindOf(file);
  if (text === undefined)
    return kind === "general" ? [] : [{ file, line: 1, quote: "(it could not be read)", ai: "unclear" }];
  const sentences = sentencesOf(policyFile);
  const opinions = sentences.flatMap((sentence) => {
    const ai = stanceOf(sentence, kind);
    return ai ? [{ ...sentence, ai }] : [];
  });
  // "No AI was used" is a pledge, unless another box offers the opposite.
  const boxes = sentences.filter((sentence) => checkbox.test(sentence.quote) && isAboutAi(sentence));
  if (kind !== "general" && boxes.every(({ quote }) => negation.test(quote))) {
    const isConditional = (label: string) => condition.test(label) || conditionInPledge.test(label);
    for (const box of boxes) opinions.push({ ...box, ai: isConditional(box.quote) ? "human" : "refused" });
  }
  const topic = kind === "ai" ? sentences[0] : kind === "contributing" ? sentences.find(isAboutAi) : undefined;
  return opinions.length === 0 && topic ? [{ ...topic, ai: "unclear" }] : opinions;
}

function stanceOf(sentence: Sentence, kind: ReturnType<typeof kindOf>): Stance | undefined {
  const { quote, isHeading, isNearAi } = sentence;
  const isNamed = isAboutAi(sentence);
  // A README may be about AI itself, and a security policy about AI-written reports.
  const isAside = kind === "general" || kind === "security";
  if (isAside && !(isNamed && isOnContributing(sentence))) return undefined;
  if (!isNamed && !isNearAi && kind !== "ai") return /human[- ]in[- ]the[- ]loop/i.test(quote) ? "human" : undefined;

  if (checkbox.test(quote)) return isNamed && wantsPerson.test(quote) ? "human" : undefined;
  if (forbids.test(quote)) {
    if (condition.test(quote)) {
      if (condition.test(quote.replace(nonDisclosure, "")) || wantsPerson.test(quote)) return "human";
      return secondClause.test(quote) ? "unclear" : "allowed";
    }
    const isMixed =
      denial.test(quote) || (permits.test(quote.split(forbids)[0] ?? "") && /\b(but|though)\b/i.test(quote));
    return isNamed && !isMixed ? "refused" : "unclear";
  }
  if (wantsPerson.test(quote)) return "human";
  if (!isNamed || isHeading) return undefined;
  if (isAside) return discourages.test(quote) ? "unclear" : undefined;
  if (hedges.test(quote)) return "unclear";
  return permits.test(quote) || wantsDisclosure.test(quote) ? "allowed" : kind === "template" ? undefined : "unclear";
}

/** A security policy counts as asking for private reports unless it plainly says otherwise. */
function privateReportsIn(files: PolicyFile[]): Citation | undefined {
  const discreet =
    /privat|confidential|\bresponsibl\w+ disclos|coordinated|advisor|e-?mail|\w@\w|(not|n['’]t|never|avoid|instead of|rather than) .{0,40}(public|issue)/i;
  const isOnSecurity = ({ file, heading, quote }: Sentence) =>
    kindOf(file) === "security" || /secur|vulnerab/i.test(`${heading} ${quote}`);
  const asked = files.flatMap(sentencesOf).find((sentence) => isOnSecurity(sentence) && discreet.test(sentence.quote));
  if (asked) return cite(asked);
  const policy = files.find(({ file }) => kindOf(file) === "security");
  const isOnOtherBugs = (quote: string) =>
    /\b(non-?\s?security|other|else|ordinary|regular|normal|general|unrelated)\b/i.test(quote) ||
    (/\b(bugs?|features?|questions?)\b/i.test(quote) && !/secur|vulnerab/i.test(quote));
  const invites = ({ quote }: Sentence) =>
    /\bpublic (issue|pull request)|\b(open|send) a pull request/i.test(quote) &&
    !isOnOtherBugs(quote) &&
    !hedges.test(quote) &&
    !forbids.test(quote);
  if (!policy || sentencesOf(policy).some(invites)) return undefined;
  return { file: policy.file, line: 1, quote: "(the project has a security policy)" };
}

/** Of a heading or a lead-in, which is read again with each sentence under it. */
const longestContext = 300;

/** Wrapped lines are joined, and each sentence keeps the line on which it starts. */
function sentencesOf({ file, text = "" }: PolicyFile): Sentence[] {
  const sentences: Sentence[] = [];
  let open: Sentence | undefined;
  let isNearAi = false;
  let heading = "";
  // A line such as "We do not accept:" is part of each item under it.
  let leadIn = "";
  for (const [index, written] of text.split(/\r?\n/).entries()) {
    const line = written.replace(/<!--|-->|\*\*|__|^\s*>|(?<!\w)[*_](?=\w)|(?<=\S)[*_](?!\w)/g, "").trim();
    const isHeading = /^#+ /.test(line);
    if (isHeading) [isNearAi, heading] = [false, line.slice(0, longestContext)];
    const isItem = /^([-*+]|\d+\.) /.test(line);
    if (line && !isItem && !/^\s/.test(written))
      leadIn = line.endsWith(":") && forbids.test(line) ? `${line.slice(-longestContext)} ` : "";
    if (!line || isHeading || isItem) open = undefined;
    for (const part of line.split(/(?<=[.!?])(?<!e\.g\.|i\.e\.|A\.I\.)\s+/).filter(Boolean)) {
      if (open) open.quote += ` ${part}`;
      else {
        const quote = isItem && !checkbox.test(line) ? leadIn + part : part;
        open = { file, line: index + 1, quote, isHeading, heading, isNearAi };
        sentences.push(open);
      }
      isNearAi ||= aboutAi.test(part);
      if (isHeading || /[.!?]$/.test(part) || open.quote.length > 1000) open = undefined;
    }
  }
  return sentences;
}

function cite({ file, line, quote }: Citation): Citation {
  return { file, line, quote: shorten(oneLine(quote), 300) };
}
