import { Source } from "../audit/source.js";
import { hashOf } from "../contract/hash.js";
import { count } from "../contract/words.js";
import { fenced, section } from "../jobs/prompt.js";
import { safeRelativePath } from "../repo/paths.js";
import { countOf } from "../repo/text.js";
import { runCommands } from "./commands.js";
import type { ExistingGuide } from "./existing.js";
import { type AttackRuling, attacker } from "./roles/index.js";
import { type Citation, type MinedRule, ruleText, squeezed, standing } from "./rule.js";
import { bareId } from "./show.js";
import { answerIn, codeDesk, jobSize, packEvenly, type Study } from "./study.js";

const rulesPerJob = 17;
const fewestCounterexamples = 3;

type Attack = NonNullable<MinedRule["attack"]>;

/**
 * Tries each rule against today's code, docs and linters. That code is newer than the held-out reviews,
 * so an attacker can cut a rule and can never word one.
 */
export async function attack(study: Study, rules: MinedRule[], existing?: ExistingGuide): Promise<MinedRule[]> {
  const attacks = await askAttackers(study, standing(rules), existing);
  if (study.session.asker.isWaiting) return rules;
  const attacked = rules.map((rule): MinedRule => {
    const found = attacks.get(rule.id);
    if (!found || found.verdict === "stands" || found.verdict === "unverified") return { ...rule, attack: found };
    return { ...rule, attack: found, cut: { stage: "attack", reason: `${found.verdict}: ${found.reason}` } };
  });
  const unverified = attacked.filter((rule) => rule.attack?.verdict === "unverified").length;
  if (unverified > 0)
    study.limitations.push(`${count(unverified, "rule")} stayed in unverified by the attack; the ledger says why.`);
  return runCommands(study, attacked);
}

async function askAttackers(study: Study, rules: MinedRule[], existing?: ExistingGuide): Promise<Map<string, Attack>> {
  const { asker, snapshot } = study.session;
  if (snapshot.files.length === 0) return new Map(rules.map(({ id }) => [id, unverified("the folder holds no code")]));

  const source = new Source(snapshot);
  const subjects = rules.map((rule) => {
    const text = `[${rule.id}] ${ruleText(rule)}`;
    return { key: hashOf(text, snapshot.id, existing?.text), rule, text };
  });
  const outcomes = await asker.ask({
    role: attacker,
    subjects,
    desk: codeDesk(source),
    pack: (open) => packEvenly(open, rulesPerJob, jobSize),
    draft: (batch) => ({
      label: count(batch.length, "rule"),
      files: {},
      sections: [
        existing ? section(`The repository's ${existing.file}`, fenced(existing.text)) : "",
        section("Rules", fenced(batch.map(({ text }) => text).join("\n"))),
      ],
    }),
  });
  return new Map(
    subjects.map(({ key, rule }) => {
      const ruling = answerIn(study, outcomes.get(key))?.rulings.find(({ id }) => bareId(id) === rule.id);
      return [rule.id, ruling ? checked(ruling, rule, source, existing) : unverified("no attacker ruled on it")];
    }),
  );
}

/** A verdict against a rule holds only as far as its evidence is in the repository. */
function checked(ruling: AttackRuling, rule: MinedRule, source: Source, existing?: ExistingGuide): Attack {
  const { verdict, reason } = ruling;
  const citations = locate(ruling.citations ?? [], source, existing);
  const isBorneOut = {
    stands: () => true,
    contradicted: () => citations.length >= fewestCounterexamples,
    restated: () => citations.length > 0,
    obsolete: () => isGone(ruling.gone?.replaceAll("`", "").trim() ?? "", rule, source),
  }[verdict]();
  if (isBorneOut) return { verdict, reason, citations };
  return { ...unverified(`called ${verdict}, on evidence that code could not confirm: ${reason}`), citations };
}

/** Each citation gets a line of its own, so a quote that is given three times must occur on three lines. */
function locate(claims: { file: string; quote: string }[], source: Source, existing?: ExistingGuide): Citation[] {
  const { dir, repository } = source.snapshot;
  const citations = new Map<string, Citation>();
  for (const { file: given, quote } of claims) {
    const file = source.resolve(given) ?? safeRelativePath(given, dir) ?? safeRelativePath(given, repository.root);
    if (file === undefined) continue;
    const text = source.text(file) || (file === existing?.file ? existing.text : "");
    for (const line of linesWith(quote, text)) {
      if (citations.has(`${file}:${line}`)) continue;
      citations.set(`${file}:${line}`, { file, line, quote: squeezed(quote) });
      break;
    }
  }
  return [...citations.values()];
}

function* linesWith(quote: string, text: string): Iterable<number> {
  if (quote.trim() === "") return;
  const words = squeezed(quote).slice(0, 1000).trimEnd().split(" ");
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+"), "g");
  let [line, counted] = [1, 0];
  for (const { index } of text.matchAll(pattern)) {
    line += countOf(text.slice(counted, index), "\n");
    counted = index;
    yield line;
  }
}

/** Docs do not count: a changelog names what was removed. `helper()` is sought as `helper`. */
function isGone(spelling: string, rule: MinedRule, source: Source): boolean {
  if (!ruleText(rule).includes(spelling)) return false;
  const name = spelling.replace(/\(.*\)$/, "");
  const { files, skipped } = source.snapshot;
  const paths = [...files, ...skipped].map(({ path }) => path);
  if (name === "" || paths.some((path) => path.includes(name))) return false;
  return !files.some(({ path, kind }) => kind !== "docs" && source.text(path).includes(name));
}

function unverified(reason: string): Attack {
  return { verdict: "unverified", reason, citations: [] };
}
