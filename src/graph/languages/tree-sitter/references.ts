import type { Node } from "web-tree-sitter";
import type { Dialect } from "./dialect.js";
import { constructorName, type Detail, type Path, Step } from "./facts.js";
import type { Match } from "./match.js";
import type { Scope } from "./scope.js";
import { lastStep } from "./text.js";

const longestTokenPath = 10;

/** Collects a file's imports, bases and calls. */
export class References {
  /** The last statement that listed mixins, and how many of them have been seen. */
  private mixinList = { id: -1, length: 0 };

  constructor(
    private readonly dialect: Dialect,
    private readonly detail: Detail,
  ) {}

  refer(match: Match, scope: Scope) {
    const { what, node, parts } = match;
    const line = (parts.name ?? node).startPosition.row + 1;
    if (what === "import") {
      for (const clause of this.dialect.syntax.imports(node)) {
        this.detail.imports.push({ ...clause, scope: scope.index, line });
      }
    } else if (what === "package.name") {
      this.detail.package = node.text;
    } else if (what === "base" || what === "mixin") {
      this.inherit(match, scope);
    } else {
      let callee = this.calleeOf(match, scope);
      if (!callee || callee === Step.unknown || callee === Step.outside) return;
      const name = lastStep(callee);
      if (name === this.dialect.syntax.constructorMethod) callee = callee.slice(0, -name.length) + constructorName;
      const count = this.dialect.rules.overloads ? argumentCount(parts.arguments) : -1;
      // A chain that is written over several lines calls each method on the line of its name.
      this.detail.calls.push([scope.index, what === "callee" ? node.endPosition.row + 1 : line, count, callee]);
    }
  }

  private inherit({ what, node }: Match, scope: Scope) {
    const holder = scope.definition;
    if (!holder || holder.role === "function") return;
    const base = scope.type(node.text) ?? Step.unknown;
    const path = scope.local(base, node) === undefined ? base : Step.unknown;
    if (what === "base") {
      holder.bases ??= [];
      holder.bases.push(path);
      return;
    }
    // A later statement's mixins are searched first, in the order in which it lists them.
    const id = node.parent?.id ?? -1;
    if (id !== this.mixinList.id) this.mixinList = { id, length: 0 };
    holder.mixins ??= [];
    holder.mixins.splice(this.mixinList.length++, 0, [this.dialect.syntax.mixedIn?.(node) ?? "included", path]);
  }

  private calleeOf({ what, node }: Match, scope: Scope): Path | undefined {
    if (what === "callee") {
      // Calling an object is not constructing it.
      const path = scope.read(node);
      return path.endsWith(`.${Step.instance}`) ? undefined : path;
    }
    if (what === "new") return scope.instance(node.text);
    if (what === "new.this") return scope.self();
    if (what === "new.super") return `${scope.self()}.${Step.super}`;
    if (what === "tokens") return this.pathEndingAt(node, scope);
    if (node.childCount === 0 && scope.local(node.text, node)) return undefined;
    const path = scope.read(node);
    if (path.endsWith(`.${Step.call}`)) return path.slice(0, -3);
    return path.endsWith(`.${Step.instance}`) ? path : undefined;
  }

  /** For code that the grammar leaves as tokens, such as a macro's arguments. */
  private pathEndingAt(node: Node, scope: Scope): Path | undefined {
    let written = node.text;
    let before = tokenBefore(node);
    for (let steps = 0; before?.type === "." || before?.type === "::"; steps++) {
      if (steps > longestTokenPath) return undefined;
      written = before.type + written;
      before = tokenBefore(before);
      if (!before || !/^(?:identifier|self|super|crate|primitive_type)$/.test(before.type)) break;
      written = before.text + written;
      before = tokenBefore(before);
    }
    if (/^(?:fn|\$)$/.test(before?.type ?? "") || written.startsWith("::")) return undefined;
    if (written.startsWith(".")) return Step.unknown + written;
    if (written.includes("::")) return scope.type(written);
    const [head = "", ...rest] = written.split(".");
    return [scope.local(head, node) ?? head, ...rest].join(".");
  }
}

function tokenBefore(node: Node): Node | null {
  let before = node.previousSibling;
  while (before?.isExtra) before = before.previousSibling;
  return before;
}

function argumentCount(list: Node | undefined): number {
  if (!list) return -1;
  const given = list.namedChildren.filter((child) => !child.isExtra);
  if (given.some((child) => /^(?:parameter_pack_expansion|spread_expression)$/.test(child.type))) return -1;
  // Kotlin writes a last argument that is a lambda after the list.
  if (list.type === "annotated_lambda") return 1;
  return (
    given.length + Number(list.type === "value_arguments" && list.parent?.nextSibling?.type === "annotated_lambda")
  );
}
