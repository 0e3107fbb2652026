import { andThen, repeat } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { TemplateError } from "../errors.ts";
import type { Node } from "../syntax/ast.ts";
import { equals } from "../values/compare.ts";
import { itemsOf } from "../values/convert.ts";
import { Callable, TemplateObject } from "../values/types.ts";
import type { KeywordArgs, Val } from "../values/types.ts";
import type { Code } from "./code.ts";
import type { Jump, Slots, TemplateScope } from "./scope.ts";

export interface LoopCode {
  node: Node<"for">;
  test: Code<boolean> | undefined;
  body: Code<Jump>;
  otherwise: Code<Jump>;
  slots: Slots;
}

export function runLoop(code: LoopCode, items: Val, scope: TemplateScope, depth = 0): Awaitable<Jump> {
  const { node, body, slots } = code;
  const loop = new Loop(code, itemsOf(items), scope, depth);
  const loopSlot = slots.of("loop");
  // As in Jinja, the else part runs unless some iteration reached the end of the body.
  let finishedOnce = false;
  const ended = (jump: Jump): boolean => {
    finishedOnce ||= !jump;
    return jump !== "break";
  };
  const iterate = (item: Val | undefined): Awaitable<boolean> => {
    if (item === undefined) return false;
    const inner = scope.inner(slots);
    inner.values[loopSlot] = loop;
    scope.at(node.line);
    inner.assign(node.target, item);
    const jump = inner.step(body);
    return jump instanceof Promise ? jump.then(ended) : ended(jump);
  };
  const next = (): Awaitable<boolean> => {
    const item = loop.advance();
    return item instanceof Promise ? item.then(iterate) : iterate(item);
  };
  return andThen(repeat(next), () => (finishedOnce ? undefined : code.otherwise(scope.inner(slots))));
}

/** The `loop` variable. Its `if` is tested as late as possible, since the body may change the answer. */
class Loop extends TemplateObject {
  override readonly writes = true;
  private index = -1;
  private tested = 0;
  private readonly passed: Val[] = [];
  private lastSeen: Val[] | undefined;

  constructor(
    private readonly code: LoopCode,
    private readonly source: readonly Val[],
    private readonly scope: TemplateScope,
    private readonly depth: number,
  ) {
    super("the loop");
  }

  advance(): Awaitable<Val | undefined> {
    return this.itemAt(++this.index);
  }

  override attribute(name: string): Awaitable<Val | undefined> {
    const { index } = this;
    switch (name) {
      case "index":
        return index + 1;
      case "index0":
        return index;
      case "first":
        return index === 0;
      case "last":
        return andThen(this.itemAt(index + 1), (next) => next === undefined);
      case "length":
        return this.length();
      case "revindex":
        return andThen(this.length(), (length) => length - index);
      case "revindex0":
        return andThen(this.length(), (length) => length - index - 1);
      case "depth":
        return this.depth + 1;
      case "depth0":
        return this.depth;
      case "previtem":
        return this.itemAt(index - 1);
      case "nextitem":
        return this.itemAt(index + 1);
      case "cycle":
        return new Callable((choices) => {
          if (!choices.length) throw new TemplateError("loop.cycle needs at least one value");
          return choices[this.index % choices.length] ?? null;
        });
      case "changed":
        return new Callable(([...values]) => {
          const same = this.lastSeen !== undefined && equals(this.lastSeen, values);
          this.lastSeen = values;
          return !same;
        });
      default:
        return undefined;
    }
  }

  override invoke([items, ...more]: readonly Val[], keywords: KeywordArgs): Awaitable<Val> {
    if (!this.code.node.recursive)
      throw new TemplateError("loop() can be called only in a loop marked 'recursive'");
    if (items === undefined || more.length || keywords.size)
      throw new TemplateError("loop() takes one argument");
    return this.scope.render.capture(() => runLoop(this.code, items, this.scope, this.depth + 1));
  }

  private length(): Awaitable<number> {
    return this.code.test ? andThen(this.itemAt(Infinity), () => this.passed.length) : this.source.length;
  }

  private itemAt(index: number): Awaitable<Val | undefined> {
    return this.code.test ? this.passedAt(index, this.code.test) : this.source[index];
  }

  private passedAt(index: number, test: Code<boolean>): Awaitable<Val | undefined> {
    const { scope, source, passed } = this;
    const { node, slots } = this.code;
    const filled = repeat(() => {
      if (passed.length > index || this.tested >= source.length) return false;
      const item = source[this.tested++] ?? null;
      const inner = scope.inner(slots);
      scope.at(node.line);
      inner.assign(node.target, item);
      return andThen(inner.step(test), (holds) => {
        if (holds) passed.push(item);
        return true;
      });
    });
    return andThen(filled, () => passed[index]);
  }
}
