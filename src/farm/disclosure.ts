// How a project wants AI help to be disclosed, read from the sentences of its policy that are about AI.

const trailers =
  /\b(?:(?:[a-z]{1,20}-){0,2}(?:assisted|generated)-(?:by|with)|(?:ai|llm)(?:-[a-z]{1,20}){1,3}(?=:)|co-(?:authored|developed)-by)\b/gi;
const titleTags = /\[(?:AI|LLM)[\w -]{0,20}\]/gi;

const startOfClause = /;|, (?=add|use|include|put|mark|please|but)/i;
/** "Commits without it are not accepted" asks for it. */
const whenLacking = /\b(without|unless|lack\w*|missing|omit\w*|forget)\b/i;
const ruledOutBefore = /\b(no|not|never|avoid|instead of|rather than)\b|n['’]t/i;
const ruledOutAfter =
  /^[^,;]{0,40}((\b(not|never)|n['’]t) (be )?(used|added|included|allowed|accepted|permitted|wanted)|\b(is|are) (forbidden|prohibited|banned))/i;

export function trailerAskedIn(sentences: string[]): string | undefined {
  return sentences.flatMap((sentence) => {
    // "AI-generated:" is as likely to be prose.
    const isOnCommits = /`|\b(trailer|commit)/i.test(sentence);
    return askedIn(sentence, trailers).filter((name) => isOnCommits || /-(by|with)$/i.test(name));
  })[0];
}

export function titleTagAskedIn(sentences: string[]): string | undefined {
  return sentences.filter((sentence) => /\btitle/i.test(sentence)).flatMap((each) => askedIn(each, titleTags))[0];
}

/** The matches that the sentence does not rule out. */
function askedIn(sentence: string, pattern: RegExp): string[] {
  return [...sentence.matchAll(pattern)].flatMap(({ 0: name, index }) => {
    const before =
      sentence
        .slice(Math.max(index - 200, 0), index)
        .split(startOfClause)
        .at(-1) ?? "";
    const after = sentence.slice(index + name.length, index + name.length + 100);
    return whenLacking.test(before) || !(ruledOutBefore.test(before) || ruledOutAfter.test(after)) ? name : [];
  });
}
