// Turns statements into closures, each when it is first reached.
import { andThen } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { CAPTURED } from "../syntax/ast.ts";
import type { AssignTarget, Expression, MacroDefinition, Node, StatementNode } from "../syntax/ast.ts";
import { truthy } from "../values/convert.ts";
import { str } from "../values/print.ts";
import type { Val } from "../values/types.ts";
import { once, withValue } from "./code.ts";
import type { Code, Step } from "./code.ts";
import { extend, importNames, importTemplate, include, loadOutput, renderBlock } from "./compose.ts";
import { nameOf } from "./describe.ts";
import { compile, compileAll } from "./evaluate.ts";
import { runLoop } from "./loop.ts";
import { Macro, MacroCode } from "./macro.ts";
import type { Output } from "./output.ts";
import { Slots } from "./scope.ts";
import type { Jump, TemplateScope } from "./scope.ts";
import { outputOf, trace, traceCall } from "./trace.ts";
import type { Traced } from "./trace.ts";

const codeOf = once(compileBody);

export function execute(body: readonly StatementNode[], scope: TemplateScope): Awaitable<Jump> {
  return codeOf(body)(scope);
}

function compileBody(body: readonly StatementNode[]): Code<Jump> {
  const lines = body.map(({ line }) => line);
  const compiled = new Array<Code<Jump> | undefined>(body.length);
  const runFrom = (scope: TemplateScope, start = 0): Awaitable<Jump> => {
    for (let at = start; at < lines.length; at++) {
      scope.at(lines[at] as number);
      const jump = scope.step((compiled[at] ??= compileStatement(body[at] as StatementNode)));
      if (jump !== undefined) return typeof jump === "string" ? jump : runLater(jump, scope, at + 1);
    }
  };
  const runLater = (pending: Promise<Jump>, scope: TemplateScope, start: number): Promise<Jump> =>
    pending.then((jump) => jump ?? runFrom(scope, start));
  return runFrom;
}

function compileStatement(node: StatementNode): Code<Jump> {
  const { line } = node;
  switch (node.type) {
    case "text": {
      const { text } = node;
      return (scope) =>
        isSilenced(scope) ? undefined : scope.render.output.write(text, scope.file.name, line, true);
    }
    case "print":
      return assignOrPrint(node.value, undefined, node);
    case "do":
      return withValue(compile(node.value), line, () => undefined);
    case "if":
      return condition(node);
    case "for": {
      const test = node.test && withValue(compile(node.test), node.test.line, truthy);
      const [body, otherwise] = [compileBody(node.body), compileBody(node.otherwise)];
      const loop = { node, test, body, otherwise, slots: new Slots() };
      return withValue(compile(node.items), line, (items, scope) => runLoop(loop, items, scope));
    }
    case "break":
    case "continue":
      return () => node.type;
    case "set":
      return assignOrPrint(node.value, node.target, node);
    case "capture":
      return capture(node);
    case "load": {
      const body = compileBody(node.body);
      const record: Code<Output> = (scope) => scope.render.record(() => body(scope.inner()));
      return withValue(record, line, (output, scope) =>
        scope.assign(node.target, loadOutput(node.format, output, scope.render)),
      );
    }
    case "with": {
      const [body, slots] = [compileBody(node.body), new Slots()];
      return withValue(compileAll(node.values), line, (values, scope) => {
        const inner = scope.inner(slots);
        node.targets.forEach((target, at) => inner.assign(target, values[at] ?? null));
        return body(inner);
      });
    }
    case "group":
      return compileBody(node.body);
    case "macro": {
      const macro = compileMacro(node.macro);
      return (scope) => scope.set(node.macro.name, new Macro(macro, scope));
    }
    case "callBlock": {
      const [macro, print] = [compileMacro(node.macro), receiver(undefined, node)];
      const call: Code<Traced> = (scope) => traceCall(node.call, scope, new Macro(macro, scope));
      return withValue(call, line, ({ value, written }, scope) => print(value, scope, written));
    }
    case "block":
      return (scope) => (isSilenced(scope) ? undefined : renderBlock(node, scope));
    case "extends":
      return (scope) => extend(node, scope);
    case "include":
      return (scope) => include(node, scope);
    case "import":
      return (scope) => importTemplate(node, scope);
    case "from":
      return (scope) => importNames(node, scope);
  }
}

function condition(node: Node<"if">): Code<Jump> {
  const { line } = node;
  const [test, yes, no] = [compile(node.test), compileBody(node.body), compileBody(node.otherwise)];
  const choose: Step<Val, Jump> = (value, scope) => (truthy(value) ? yes : no)(scope);
  return (scope) => {
    const value = test(scope);
    if (value instanceof Promise) return scope.later(value, line, choose);
    scope.at(line);
    return choose(value, scope);
  };
}

function compileMacro(definition: MacroDefinition): MacroCode {
  const fallbacks = definition.parameters.map(({ fallback }) => fallback && compile(fallback));
  return new MacroCode(definition, fallbacks, compileBody(definition.body));
}

function capture(node: Node<"capture">): Code<Jump> {
  const [body, slots] = [compileBody(node.body), new Slots()];
  const deliver = assignOrPrint(node.value, node.target, node);
  return (scope) => {
    const inner = scope.inner(slots);
    let jump: Jump;
    const captured = scope.render.capture(() => andThen(body(inner), (ended) => (jump = ended)));
    return andThen(captured, (text): Awaitable<Jump> => {
      if (jump) return jump;
      inner.set(CAPTURED, text);
      inner.setPlaceholderText(CAPTURED, scope.render.lastCapture);
      return deliver(inner);
    });
  };
}

/** Assigns an expression's value to `target` or, with none, prints it. */
function assignOrPrint(
  source: Expression,
  target: AssignTarget | undefined,
  node: StatementNode,
): Code<void> {
  const { line } = node;
  const [code, receive, isPrint] = [compile(source), receiver(target, node), node.type === "print"];
  const traced = withValue(
    (scope) => trace(source, scope),
    line,
    ({ value, written }, scope) => receive(value, scope, written),
  );
  // Printed at once, so that the same text is still data elsewhere.
  const asOwnText =
    target === undefined && source.type === "filter" && source.name === "safe"
      ? withValue(compile(source.target), line, (value, scope) => receive(value, scope, str(value)))
      : undefined;
  return (scope) => {
    if (isPrint && isSilenced(scope)) return undefined;
    if (asOwnText && scope.render.taint) return asOwnText(scope);
    if (scope.render.boundValues) return traced(scope);
    const value = code(scope);
    if (value instanceof Promise) return scope.later(value, line, receive);
    scope.at(line);
    return receive(value, scope);
  };
}

/** `written` is what to output for the value, if that is known. */
function receiver(
  target: AssignTarget | undefined,
  node: StatementNode,
): (value: Val, scope: TemplateScope, written?: string) => void {
  const [{ line }, isCapture] = [node, node.type === "capture"];
  const name = (): string | undefined => (node.type === "print" ? nameOf(node.value) : undefined);
  return (value, scope, written) => {
    if (target !== undefined) {
      // A block's filters run in the block's own scope, and its variable belongs to the one around it.
      const owner = (isCapture && scope.outer) || scope;
      owner.assign(target, value);
      if (typeof target === "string") owner.setPlaceholderText(target, written);
      return;
    }
    const { output, boundValues, taint } = scope.render;
    const text = boundValues
      ? outputOf({ value, written }, boundValues)
      : taint
        ? (written ?? taint.print(value, name))
        : str(value);
    output.write(text, scope.file.name, line, false);
  };
}

function isSilenced({ run, render }: TemplateScope): boolean {
  return run.parent !== undefined && render.output === run.output;
}
