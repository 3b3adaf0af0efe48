import { type Ref, unknown } from "./terms.js";

/** Terms are made only after the whole file was walked, when every hoisted name is in its scope. */
export type Lazy = () => Ref;

/** Computes once. A value that is defined by itself is unknown. */
export function lazy(compute: Lazy): Lazy {
  let value: Ref | undefined;
  return () => {
    if (value === undefined) {
      value = unknown;
      value = compute();
    }
    return value;
  };
}

export interface Binding {
  value: Lazy;
  symbol?: number;
  /** True for `let x` and `let x = null`, which take the value of their first assignment. */
  unset?: boolean;
}

/** What the innermost function or class member gives the code inside it. */
export interface Frame {
  /** The symbol that makes the calls found here; -1 at the top level. */
  from: number;
  /** The value of `this`. */
  self?: Lazy;
  /** The symbol that gains a member from `this.name = …`. */
  owner?: { symbol: number; side: "statics" | "instance" };
  /** The value of `super`. */
  base?: Lazy;
  /** Collects what the function returns. Absent outside functions. */
  returns?: Lazy[];
  /** What the function is declared or expected to return. */
  expectedReturn?: Lazy;
}

export class Scope {
  private bindings?: Map<string, Binding>;
  /** For each function that is declared here, what visits it ahead of its turn. */
  private ahead?: Map<string, () => void>;
  /** Where `var` declarations go. */
  readonly hoisted: Scope;

  constructor(
    readonly frame: Frame,
    readonly parent?: Scope,
    hoists = false,
  ) {
    this.hoisted = hoists || !parent ? this : parent.hoisted;
  }

  block(): Scope {
    return new Scope(this.frame, this);
  }

  /** The same names, with some of the frame replaced. */
  within(frame: Partial<Frame>): Scope {
    return new Scope({ ...this.frame, ...frame }, this);
  }

  own(name: string): Binding | undefined {
    return this.bindings?.get(name);
  }

  bind(name: string, binding: Binding): void {
    this.bindings ??= new Map();
    this.bindings.set(name, binding);
  }

  announce(name: string, visit: () => void): void {
    this.ahead ??= new Map();
    this.ahead.set(name, visit);
  }

  /** For use during the walk: it also finds a function that is declared further down. */
  lookupHoisted(name: string): Binding | undefined {
    if (!this.own(name)) this.ahead?.get(name)?.();
    return this.own(name) ?? this.parent?.lookupHoisted(name);
  }

  lookup(name: string): Binding | undefined {
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) {
      const binding = scope.bindings?.get(name);
      if (binding) return binding;
    }
    return undefined;
  }
}
