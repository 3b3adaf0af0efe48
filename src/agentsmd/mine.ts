import { hashOf } from "../contract/hash.js";
import { chunk, groupBy, sortByWeights, unique } from "../contract/lists.js";
import { fenced, section } from "../jobs/prompt.js";
import { oneLine, shorten, unquoted } from "../report/text.js";
import { consolidator, miner, type Wording } from "./roles/index.js";
import { type MinedRule, ruleText, squeezed, standing, supportOf } from "./rule.js";
import type { Exhibit, Quotable } from "./shards.js";
import { bareId } from "./show.js";
import { answerIn, bareDesk, jobSize, type Study } from "./study.js";

const mostCandidates = 51;
/** A shorter quote would be found somewhere by chance. */
const shortestQuote = 10;

type Evidence = MinedRule["evidence"];

/** Rules with checked evidence, likeliest first. Undefined when no miner has answered. */
export async function mine(study: Study, shards: Exhibit[][]): Promise<MinedRule[] | undefined> {
  const { asker } = study.session;
  const subjects = shards.map((exhibits) => ({ key: hashOf(exhibits.map(({ text }) => text)), exhibits }));
  const outcomes = await asker.ask({
    role: miner,
    subjects,
    desk: bareDesk(study.session),
    draft: (batch) => {
      const texts = batch.flatMap(({ exhibits }) => exhibits.map(({ text }) => text));
      return {
        label: oneLine(texts[0]?.split("\n")[0]?.slice(4) ?? ""),
        files: {},
        sections: [section("Reviews", ...texts)],
      };
    },
  });
  const answers = subjects.flatMap(({ key, exhibits }) => {
    const outcome = outcomes.get(key);
    const answer = answerIn(study, outcome);
    return answer
      ? [{ ...answer, job: outcome?.job ?? "", quotables: exhibits.flatMap(({ quotables }) => quotables) }]
      : [];
  });
  if (asker.isWaiting || answers.length === 0) return undefined;

  const proposals = answers.flatMap(({ rules, job, quotables }) => {
    const texts = quotables.map((quotable) => ({ ...quotable, text: comparable(quotable.text) }));
    return rules.flatMap((wording) => {
      const evidence = wording.evidence.flatMap((claim) => located(claim, texts));
      if (evidence.length > 0) return [ruleOf(wording, evidence)];
      study.rejected.push({ job, title: wording.rule, reason: "none of its quotes is in what the miner was given" });
      return [];
    });
  });
  const ranked = sortByWeights(withoutTwins(proposals), (rule) => [-supportOf(rule)]);
  const rules = answers.length > 1 && ranked.length > 1 ? await consolidate(study, ranked) : ranked;
  const overflow = { stage: "mine", reason: `only ${mostCandidates} candidates are tested` } as const;
  return rules.map((rule, index) => (index < mostCandidates || rule.cut ? rule : { ...rule, cut: overflow }));
}

/** A right quote under a wrong id is moved to the text that holds it. */
function located(claim: { id: string; quote: string }, texts: Quotable[]): Evidence {
  const quote = comparable(claim.quote).replace(/…$/, "");
  const holders = quote.length < shortestQuote ? [] : texts.filter(({ text }) => text.includes(quote));
  const holder = holders.find(({ source }) => source === bareId(claim.id)) ?? holders[0];
  return holder ? [{ source: holder.source, pullRequest: holder.pullRequest, quote }] : [];
}

/** Models straighten quotation marks as they copy. */
function comparable(text: string): string {
  return squeezed(text).replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** The consolidator words the rules. Their evidence stays what code has checked. */
async function consolidate(study: Study, proposals: MinedRule[]): Promise<MinedRule[]> {
  const listed = proposals.map((rule, index) => ({
    id: `p${index + 1}`,
    rule,
    text: showProposal(rule, `p${index + 1}`),
  }));
  const [shown = []] = chunk(listed, jobSize, ({ text }) => text.length);
  const listing = shown.map(({ text }) => text).join("\n\n");
  const key = hashOf(listing);
  const outcomes = await study.session.asker.ask({
    role: consolidator,
    subjects: [{ key }],
    desk: bareDesk(study.session),
    draft: () => ({ label: `${shown.length} proposals`, files: {}, sections: [section("Proposals", fenced(listing))] }),
  });
  const answer = answerIn(study, outcomes.get(key));
  if (!answer) return proposals;

  const byId = new Map(shown.map(({ id, rule }) => [id, rule]));
  const used = new Set<MinedRule>();
  const merged = answer.rules.flatMap((wording) => {
    const origins = unique(wording.from.flatMap((id) => byId.get(bareId(id)) ?? []));
    for (const origin of origins) used.add(origin);
    if (origins.length > 0)
      return [
        ruleOf(
          wording,
          origins.flatMap(({ evidence }) => evidence),
        ),
      ];
    study.rejected.push({
      job: outcomes.get(key)?.job ?? "",
      title: wording.rule,
      reason: "it comes from no proposal",
    });
    return [];
  });
  const cut = { stage: "mine", reason: "left out when the miners' lists were merged" } as const;
  return withoutTwins([...merged, ...proposals.filter((rule) => !used.has(rule)).map((rule) => ({ ...rule, cut }))]);
}

function showProposal(rule: MinedRule, id: string): string {
  const pulls = unique(rule.evidence.map(({ pullRequest }) => pullRequest ?? "a commit")).join(", ");
  const traits = [rule.kind, rule.lintable && "lintable", rule.command && `command: ${rule.command}`].filter(Boolean);
  return `[${id}] ${ruleText(rule)}\n(${traits.join("; ")}) Seen in ${pulls}: "${shorten(rule.evidence[0]?.quote ?? "", 120)}"`;
}

function ruleOf({ rule, reason, scope, kind, lintable, command }: Wording, evidence: Evidence): MinedRule {
  return {
    id: hashOf(squeezed(rule).toLowerCase()).slice(0, 8),
    rule: oneLine(rule),
    reason: oneLine(reason),
    scope: oneLine(scope),
    kind,
    lintable: lintable ?? false,
    command: unquoted(command ?? "") || undefined,
    evidence,
  };
}

/** Rules with the same words become one, with all their scopes and one quote from each source. */
function withoutTwins(rules: MinedRule[]): MinedRule[] {
  return [...groupBy(rules, ({ id }) => id).values()].flatMap((twins) => {
    const bySource = groupBy(
      twins.flatMap(({ evidence }) => evidence),
      ({ source }) => source,
    );
    const evidence = [...bySource.values()].flatMap((quotes) => quotes.slice(0, 1));
    const scopes = [...groupBy(standing(twins), ({ scope }) => scope.toLowerCase()).values()].map(
      ([rule]) => rule?.scope,
    );
    const scope = scopes.includes("") ? "" : scopes.join(", ");
    return twins.slice(0, 1).map((rule) => ({ ...rule, scope: rule.cut ? rule.scope : scope, evidence }));
  });
}
