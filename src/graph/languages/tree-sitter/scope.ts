import type { Node } from "web-tree-sitter";
import type { Child, Dialect, Reader } from "./dialect.js";
import { type Definition, fileScope, type Path, Step } from "./facts.js";
import { instanceOf, pathOf } from "./text.js";

/** One place where a name is given a type or a value. */
export interface Binding {
  /** Where it takes effect. */
  from: number;
  /** The scope in which its value is read. */
  scope: Scope;
  type?: Node;
  value?: Node;
  /** Applied to the value, as `Some(x) =` unwraps it. */
  step?: string;
  path?: Path;
}

const longestPath = 200;
const deepestExpression = 60;

/** A file, definition or block, and the reader of the expressions in it. */
export class Scope implements Reader {
  private locals?: Map<string, Binding[]>;
  private held?: Map<string, Path>;
  /** Names of definitions here, which hide the locals further out. */
  private hiding?: Set<string>;
  /** In a closure that lists them, the only outer locals that it sees. */
  private captured?: Set<string>;

  constructor(
    private readonly file: { dialect: Dialect; definitions: Definition[]; depth: number },
    readonly end: number,
    readonly parent?: Scope,
    /** The nearest definition. */
    readonly index = fileScope,
    readonly isBlock = false,
  ) {}

  get definition(): Definition | undefined {
    return this.file.definitions[this.index];
  }

  /** The next scope whose local of this name could be seen from here. */
  outerFor(name: string): Scope | undefined {
    if (this.hiding?.has(name) || this.captured?.has(name) === false) return undefined;
    return this.isBlock || !this.file.dialect.rules.closedFunctions ? this.parent : undefined;
  }

  open(end: number, index?: number): Scope {
    return new Scope(this.file, end, this, index ?? this.index, index === undefined);
  }

  openClosure(end: number): Scope {
    const closure = this.open(end);
    closure.captured = new Set();
    return closure;
  }

  capture(name: string) {
    this.captured?.add(name);
  }

  hide(name: string) {
    this.hiding ??= new Set();
    this.hiding.add(name);
  }

  bind(name: string, binding: Binding) {
    this.locals ??= new Map();
    const earlier = this.locals.get(name);
    if (earlier) earlier.push(binding);
    else this.locals.set(name, [binding]);
  }

  declares(name: string): boolean {
    return this.locals?.has(name) ?? false;
  }

  local(name: string, node: Node): Path | undefined {
    for (let scope: Scope | undefined = this; scope; scope = scope.outerFor(name)) {
      const bindings = scope.locals?.get(name);
      if (!bindings) continue;
      if (this.file.dialect.rules.dynamic) return scope.heldThroughout(name, bindings);
      const binding = bindings.findLast(({ from }) => from <= node.startIndex);
      if (binding) return this.agreed([binding]) ?? Step.unknown;
    }
    return undefined;
  }

  /** What all these bindings hold: unknown when they differ, and undefined when all are null. */
  agreed(bindings: Binding[]): Path | undefined {
    let held: Path | undefined;
    for (const binding of bindings) {
      const declared = binding.path === undefined && binding.type && binding.scope.instance(binding.type.text);
      if (declared) return declared;
      if (binding.value && this.file.dialect.syntax.shapes[binding.value.type] === "nothing") continue;
      binding.path ??= binding.scope.read(binding.value) + (binding.step ? `.${binding.step}` : "");
      held = held === undefined || held === binding.path ? binding.path : Step.unknown;
    }
    return held;
  }

  read(node: Node | null | undefined): Path {
    if (!node || this.file.depth > deepestExpression) return Step.unknown;
    this.file.depth++;
    const path = this.readShape(node);
    this.file.depth--;
    return path && path.length <= longestPath ? path : Step.unknown;
  }

  /** A member's name, without type arguments. */
  nameOf(node: Node): string {
    return node.text.replace(/\b\s*<.*/s, "");
  }

  instance(typeText: string): Path | undefined {
    const path = instanceOf(typeText, this.file.dialect.syntax);
    return path && this.withKeyword(path);
  }

  /** The type itself, where `instance` gives a value of it. */
  type(typeText: string): Path | undefined {
    const path = this.instance(typeText);
    return path?.endsWith(`.${Step.instance}`) ? path.slice(0, -2) : undefined;
  }

  self(): Path {
    const type = this.selfType();
    const inStaticCode = this.file.dialect.rules.separateStatics && (this.definition?.static || this.inTypeBody());
    return type === Step.unknown || inStaticCode ? type : `${type}.${Step.instance}`;
  }

  selfType(): Path {
    const index = this.enclosingType();
    return index === fileScope ? Step.unknown : `#${index}`;
  }

  enclosingType(): number {
    let index = this.index;
    for (let at = this.definition; at && at.role !== "type" && !at.owner; at = this.file.definitions[index]) {
      index = at.parent;
    }
    return index;
  }

  functionName(): string | undefined {
    return this.definition?.role === "function" ? this.definition.name : undefined;
  }

  private inTypeBody(): boolean {
    return this.definition?.role === "type";
  }

  private heldThroughout(name: string, bindings: Binding[]): Path {
    this.held ??= new Map();
    if (!this.held.has(name)) {
      // Set first, so that `node = node.next` ends.
      this.held.set(name, Step.unknown);
      this.held.set(name, this.agreed(bindings) ?? Step.unknown);
    }
    return this.held.get(name) ?? Step.unknown;
  }

  private withKeyword(path: Path): Path {
    const { keywords } = this.file.dialect.syntax;
    const head = path.split(".", 1)[0] ?? "";
    if (!keywords || !Object.hasOwn(keywords, head)) return path;
    const rest = path.slice(head.length);
    if (keywords[head] === "type") return this.selfType() + rest;
    return keywords[head] === "this" ? this.self() + rest : `${this.self()}.${Step.super}${rest}`;
  }

  private readShape(node: Node): Path | undefined {
    const shape = this.file.dialect.syntax.shapes[node.type];
    if (shape === undefined || shape === "nothing") return undefined;
    if (shape === "literal") return Step.outside;
    if (shape === "name") {
      const { text } = node;
      const path = this.local(text, node) ?? this.withKeyword(text);
      // PHP's variables never name a definition.
      return path.startsWith("$") ? undefined : path;
    }
    if (shape === "path") return this.withKeyword(pathOf(node.text) ?? Step.unknown);
    if (typeof shape === "function") return shape(node, this);
    if ("inner" in shape) return this.read(childOf(node, shape.inner));
    if ("call" in shape) return `${this.read(childOf(node, shape.call))}.${Step.call}`;
    if ("instance" in shape) return this.instance(childOf(node, shape.instance)?.text ?? "");
    const [objectAt, nameAt] = "member" in shape ? shape.member : shape.invoke;
    const object = childOf(node, objectAt);
    const name = childOf(node, nameAt);
    if (!name || /^[${]/.test(name.text)) return undefined;
    const path = object ? `${this.read(object)}.${this.nameOf(name)}` : this.nameOf(name);
    return "member" in shape ? path : `${path}.${Step.call}`;
  }
}

function childOf(node: Node, child: Child): Node | null {
  if (typeof child === "string") return node.childForFieldName(child);
  return node.namedChild(child < 0 ? node.namedChildCount + child : child);
}
