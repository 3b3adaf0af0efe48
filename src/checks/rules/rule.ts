import type { Category, Severity } from "../../contract/finding.js";
import type { OwnFacts, Span } from "./facts.js";
import type { ScriptHandlers, ScriptSource } from "./javascript/source.js";
import type { LinkedCall, LinkedUse, Project } from "./project.js";
import type { Assignment, Binary, Invocation, RuleLanguage, Source } from "./source.js";
import type { TreeNode, TreeSource } from "./tree.js";

/** A rule is a description and one or more hooks. Hooks keep no state, and return nothing for sound code. */
export interface Rule {
  id: string;
  /** What it flags, as the table in docs/rules.md gives it. */
  summary: string;
  languages: RuleLanguage[];
  category: Category;
  severity: Severity;
  /** True when the bug gives a wrong result with no error. */
  silent: boolean;
  tags?: string[];

  // Hooks that see one file. Their hits are cached by its content.
  binary?(expression: Binary, source: Source): Hit | undefined;
  invocation?(call: Invocation, source: Source): Hit | undefined;
  assignment?(assignment: Assignment, source: Source): Hit | undefined;
  /** By node type. */
  javascript?: ScriptHandlers;
  python?: TreeHandlers;
  go?: TreeHandlers;
  /** Runs in place of the others on a JavaScript or TypeScript file that did not parse. */
  unparsed?(source: Pick<ScriptSource, "path" | "text">, error: Span & { message: string }): Hit | undefined;

  // Hooks that see the whole repository.
  /** `calls` are all those of its file. */
  call?(call: LinkedCall, project: Project, calls: LinkedCall[]): Hit | undefined;
  /** A name that was looked up in a module, class or object of the repository, and is not there. */
  missing?(use: LinkedUse, project: Project): Hit | undefined;
  file?(file: string, project: Project, own: OwnFacts): Hit[];
}

export type TreeHandlers = Record<string, (node: TreeNode, source: TreeSource) => Hit | undefined>;

export interface Hit extends Partial<Pick<Rule, "category" | "severity" | "silent">> {
  at: Span;
  title: string;
  what: string;
  why: string;
  fix: string;
  /** The line that the code contradicts. Without `file`, it is in the same file. */
  promise?: { file?: string; start: number };
  /** Set where the rule is wrong too often to be shown to the user without a model's review. */
  lead?: boolean;
  /** Set when one change would mend every hit with this title in the file, so that only the first is reported. */
  once?: boolean;
}

export interface RuleHit extends Hit {
  rule: string;
}
