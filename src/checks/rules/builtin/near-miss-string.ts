import { eventSubject, type NamedString } from "../facts.js";
import type { Project } from "../project.js";
import type { Rule } from "../rule.js";
import { everyLanguage } from "../source.js";
import { bare, listed, nearMiss, sameButForUnderscores } from "../words.js";

/** A name with more values than this holds open-ended text, not one of a set. */
const mostValues = 24;

export const nearMissString: Rule = {
  id: "near-miss-string",
  summary: "A value is compared with, or an event awaited as, a near miss of the only strings that it is ever given",
  languages: everyLanguage,
  category: "typo",
  severity: "high",
  silent: true,
  file(file, project) {
    const compared = project.facts.get(file)?.strings.compared ?? [];
    return compared.flatMap((each) => {
      const { subject, value, at } = each;
      const meant = meantBy(each, project);
      // Code that accepts both spellings knows that there are two.
      if (
        !meant ||
        compared.some((other) => other.value === meant.value && Math.abs(other.at.start - at.start) < 200)
      ) {
        return [];
      }
      // So does code that turns one into the other.
      if (
        meant.file === file &&
        meant.at.start > at.end &&
        meant.at.start - at.end < 60 &&
        bare(value) === bare(meant.value)
      )
        return [];
      const isEvent = subject === eventSubject;
      return {
        at,
        title: `"${value}" looks like a misspelling of "${meant.value}"`,
        what: isEvent
          ? `This listens for "${value}", which nothing emits. "${meant.value}" is emitted.`
          : `\`${subject}\` is compared with "${value}", which nothing in the repository produces. It is given ${listed([...project.valuesOf(subject).keys()])}.`,
        why: isEvent ? "The listener never runs." : "The two are never equal, so this always goes the same way.",
        fix: `Use "${meant.value}" in both places.`,
        promise: { file: meant.file, start: meant.at.start },
        // Two styles of one word, or two forms of it, often come from two systems.
        lead: bare(value) === bare(meant.value) ? isEvent || meant.file !== file : isInflection(value, meant.value),
      };
    });
  },
};

function meantBy({ subject, value }: NamedString, project: Project) {
  const values = project.valuesOf(subject);
  if (project.anyFile("written", value) || (values.size > mostValues && subject !== eventSubject)) return undefined;
  const meant = nearMiss(value, values.keys());
  return meant && !sameButForUnderscores(value, meant) ? values.get(meant) : undefined;
}

function isInflection(a: string, b: string): boolean {
  return `${a}s` === b || `${b}s` === a;
}
