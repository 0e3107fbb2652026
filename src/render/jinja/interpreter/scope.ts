import type { BoundValues } from "../../escaping/bound-values.ts";
import { andThen } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { FinalError, TemplateError } from "../errors.ts";
import type { TemplateFile, TemplateHost } from "../host.ts";
import { MAX_CALL_DEPTH } from "../limits.ts";
import type { RenderBudget } from "../limits.ts";
import type { AssignTarget, Expression, Node, StatementNode, SyntaxOptions } from "../syntax/ast.ts";
import { itemsOf } from "../values/convert.ts";
import type { Dict, TemplateObject, Val } from "../values/types.ts";
import { GLOBALS, Namespace } from "./globals.ts";
import { Output } from "./output.ts";
import type { TaintTracker } from "./taint.ts";

/** Statements and expressions nest in each other. The code for one kind of node goes back in through this. */
interface Interpreter {
  execute(body: readonly StatementNode[], scope: TemplateScope): Awaitable<Jump>;
  trace(node: Expression, scope: TemplateScope): Awaitable<{ value: Val }>;
}

/** How a body ended, if not by reaching its end. */
export type Jump = "break" | "continue" | void;

type Use<T, Extra, R> = (value: T, scope: TemplateScope, extra: Extra) => Awaitable<R>;

function runCode<R>(
  _: void,
  scope: TemplateScope,
  code: (scope: TemplateScope) => Awaitable<R>,
): Awaitable<R> {
  return code(scope);
}

/** The state of one call of `renderJinja`. Its steps run strictly one after another. */
export class Render {
  line = 1;
  /** The functions that need the host or this render, such as `salt`. */
  readonly ownGlobals = new Map<string, Val>();
  readonly files = new Map<string, TemplateFile | undefined>();
  /** Templates imported without context. Each runs once. */
  readonly modules = new Map<string, TemplateObject>();
  /** With bound values, the latest capture with its placeholders. */
  lastCapture?: string;
  taint?: TaintTracker;
  private depth = 0;

  constructor(
    readonly interpreter: Interpreter,
    public output: Output,
    /** With `line`, where a fault thrown now would be. */
    public file: TemplateFile,
    readonly variables: Dict,
    readonly host: TemplateHost,
    readonly syntax: SyntaxOptions,
    readonly budget: RenderBudget,
    readonly boundValues?: BoundValues,
  ) {}

  /** Runs a macro, a block or another template. */
  deeper<T>(run: () => Awaitable<T>): Awaitable<T> {
    if (++this.depth > MAX_CALL_DEPTH) {
      throw new FinalError(
        `macros, includes or imports nest past the limit of ${MAX_CALL_DEPTH}; look for endless recursion`,
      );
    }
    const result = run();
    if (result instanceof Promise) return result.finally(() => this.depth--);
    this.depth--;
    return result;
  }

  /** What `run` writes, as text instead of output. */
  capture(run: () => Awaitable<unknown>): Awaitable<string> {
    return andThen(this.record(run, false), this.captured);
  }

  private readonly captured = (output: Output): string => {
    this.lastCapture = this.boundValues && output.text;
    return this.expand(output);
  };

  expand({ text }: Output): string {
    return this.boundValues ? this.boundValues.expand(text) : (this.taint?.expand(text) ?? text);
  }

  record(run: () => Awaitable<unknown>, hasPlaces = true): Awaitable<Output> {
    const outer = this.output;
    const inner = (this.output = new Output(hasPlaces));
    const ran = this.deeper(run);
    if (ran instanceof Promise) return ran.then(() => ((this.output = outer), inner));
    this.output = outer;
    return inner;
  }

  /** Waits for the host with the clock stopped. */
  async callHost<T>(call: (host: TemplateHost) => Promise<T>): Promise<T> {
    this.budget.hostCall();
    this.budget.pause();
    const result = await call(this.host);
    this.budget.resume();
    return result;
  }
}

/** One run of a template, together with those it extends. */
export class TemplateRun {
  /** Each block's versions, the child's first. */
  readonly blocks = new Map<string, { block: Node<"block">; file: TemplateFile }[]>();
  /** The top-level names that an importer may take. */
  readonly exported = new Set<string>();
  /** Set by `extends`. From then on the template's own top-level output is dropped. */
  parent?: TemplateFile;
  top?: TemplateScope;

  constructor(readonly output: Output) {}
}

/** Where a scope keeps each name. All runs of one body share it, so a scope costs no more than a list. */
export class Slots {
  readonly byName = new Map<string, number>();

  of(name: string): number {
    let slot = this.byName.get(name);
    if (slot === undefined) this.byName.set(name, (slot = this.byName.size));
    return slot;
  }
}

/** One mention of a name in a template. It remembers its slot. */
export class Variable {
  private slots: Slots | undefined;
  private slot = 0;

  constructor(private readonly name: string) {}

  read(scope: TemplateScope): Val | undefined {
    if (scope.slots !== this.slots) this.slot = (this.slots = scope.slots).of(this.name);
    const local = scope.values[this.slot];
    return local === undefined ? scope.inherited(this.name) : local;
  }
}

export class TemplateScope {
  /** By slot. A name that this scope has not set has none. */
  readonly values: (Val | undefined)[];
  /** With bound values: the text with placeholders, for the variables that hold the template's own text. */
  private placeholderTexts?: Map<string, string>;

  constructor(
    readonly render: Render,
    readonly run: TemplateRun,
    readonly file: TemplateFile,
    readonly outer: TemplateScope | undefined,
    readonly slots = new Slots(),
  ) {
    this.values = new Array<Val | undefined>(slots.byName.size);
  }

  /** A context that adds nothing to the globals. */
  static empty(render: Render, file: TemplateFile): TemplateScope {
    return new TemplateScope(render, new TemplateRun(render.output), file, undefined);
  }

  inner(slots?: Slots, file = this.file): TemplateScope {
    return new TemplateScope(this.render, this.run, file, this, slots);
  }

  /** Marks the place of the operation about to run. */
  at(line: number): void {
    const { render } = this;
    render.file = this.file;
    render.line = line;
    render.budget.resume();
  }

  /** Goes on once a value is there, with errors reported at `line`. `extra` spares the caller a closure. */
  later<T, R, Extra>(pending: Promise<T>, line: number, use: Use<T, Extra, R>, extra?: Extra): Promise<R> {
    return pending.then((value) => {
      this.at(line);
      return use(value, this, extra as Extra);
    });
  }

  /** Runs code as one step of the render, after other work if that is due. */
  step<R>(code: (scope: TemplateScope) => Awaitable<R>): Awaitable<R> {
    const pause = this.render.budget.step();
    return pause ? this.later(pause, this.render.line, runCode<R>, code) : code(this);
  }

  private own(name: string): Val | undefined {
    const slot = this.slots.byName.get(name);
    return slot === undefined ? undefined : this.values[slot];
  }

  lookup(name: string): Val | undefined {
    const local = this.own(name);
    return local === undefined ? this.inherited(name) : local;
  }

  inherited(name: string): Val | undefined {
    if (this.outer) return this.outer.lookup(name);
    if (name === "salt") return this.render.ownGlobals.get(name);
    const given = this.render.variables.get(name);
    return given !== undefined ? given : (this.render.ownGlobals.get(name) ?? GLOBALS.get(name));
  }

  /** Whether the name is one of the variables that the render was given. */
  isGiven(name: string): boolean {
    if (this.own(name) !== undefined) return false;
    return this.outer ? this.outer.isGiven(name) : this.render.variables.get(name) !== undefined;
  }

  placeholderTextOf(name: string): string | undefined {
    return this.own(name) === undefined
      ? this.outer?.placeholderTextOf(name)
      : this.placeholderTexts?.get(name);
  }

  /** Holds until the variable is set again. */
  setPlaceholderText(name: string, written: string | undefined): void {
    if (written !== undefined) (this.placeholderTexts ??= new Map()).set(name, written);
  }

  set(name: string, value: Val, exported = true): void {
    this.values[this.slots.of(name)] = value;
    this.placeholderTexts?.delete(name);
    if (this !== this.run.top) return;
    if (exported && !name.startsWith("_")) this.run.exported.add(name);
    else this.run.exported.delete(name);
  }

  /** Sets a variable, several of them, or an attribute of a namespace. */
  assign(target: AssignTarget, value: Val): void {
    if (typeof target === "string") return this.set(target, value);
    if (Array.isArray(target)) {
      const items = itemsOf(value);
      if (items.length !== target.length) {
        throw new TemplateError(`expected ${target.length} values to unpack, found ${items.length}`);
      }
      for (let at = 0; at < target.length; at++) this.assign(target[at] as AssignTarget, items[at] ?? null);
      return;
    }
    const namespace = this.lookup(target.namespace);
    if (!(namespace instanceof Namespace)) {
      throw new TemplateError(`'${target.namespace}' is not a namespace(), so its attributes cannot be set`);
    }
    namespace.attributes.set(target.attribute, value);
  }

  execute(body: readonly StatementNode[]): Awaitable<Jump> {
    return this.render.interpreter.execute(body, this);
  }

  /** The template's variables as they are now. Later assignments do not show in it. */
  snapshot(): TemplateScope {
    const copy = this.outer?.snapshot() ?? TemplateScope.empty(this.render, this.file);
    for (const [name, slot] of this.slots.byName) {
      const value = this.values[slot];
      if (value !== undefined) copy.set(name, value);
    }
    return copy;
  }
}
