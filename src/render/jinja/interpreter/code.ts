// The parts that templates are compiled to. They hold nothing of a render, so all renders of a text share them.
// They make no closure as they run, unless they have to wait.
import type { Awaitable } from "../../../base/async/awaitable.ts";
import type { Val } from "../values/types.ts";
import type { TemplateScope } from "./scope.ts";

export type Code<Result = Val> = (scope: TemplateScope) => Awaitable<Result>;
/** Code that goes on from a value. */
export type Step<From, Result = Val> = (value: From, scope: TemplateScope) => Awaitable<Result>;

/**
 * Evaluates an operand, then uses it with errors reported at `line`. The commonest nodes spell this out, since V8
 * inlines `use` only where a call always has the same one.
 */
export function withValue<T, R>(operand: Code<T>, line: number, use: Step<T, R>): Code<R> {
  return (scope) => {
    const value = operand(scope);
    if (value instanceof Promise) return scope.later(value, line, use);
    scope.at(line);
    return use(value, scope);
  };
}

/** The same for a second operand. */
export function withOperand<First, T, R>(
  operand: Code<T>,
  line: number,
  use: (value: T, scope: TemplateScope, first: First) => Awaitable<R>,
): Step<First, R> {
  return (first, scope) => {
    const value = operand(scope);
    if (value instanceof Promise) return scope.later(value, line, use, first);
    scope.at(line);
    return use(value, scope, first);
  };
}

export function inOrder(operands: readonly Code[]): Code<Val[]> {
  const fill = (scope: TemplateScope, values: Val[], start: number): Awaitable<Val[]> => {
    for (let at = start; at < operands.length; at++) {
      const value = (operands[at] as Code)(scope);
      if (value instanceof Promise) return fillLater(value, scope, values, at);
      values[at] = value;
    }
    return values;
  };
  const fillLater = (
    pending: Promise<Val>,
    scope: TemplateScope,
    values: Val[],
    at: number,
  ): Promise<Val[]> =>
    pending.then((value) => {
      values[at] = value;
      return fill(scope, values, at + 1);
    });
  return (scope) => fill(scope, new Array<Val>(operands.length), 0);
}

/** Keeps what was compiled from a node for as long as the node lives. */
export function once<Source extends object, T>(compile: (node: Source) => T): (node: Source) => T {
  const known = new WeakMap<Source, T>();
  return (node) => {
    if (!known.has(node)) known.set(node, compile(node));
    return known.get(node) as T;
  };
}
