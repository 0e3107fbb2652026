// Turns an expression into a closure, once. What the syntax decides is worked out here, and not at each run.
import { getAttribute, getItem, Method } from "../attributes.ts";
import { andThen } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { keywordsOf } from "../builtin.ts";
import type { Builtin } from "../builtin.ts";
import { TemplateError } from "../errors.ts";
import { isLoader } from "../filters/serialize.ts";
import { DICT_METHODS } from "../methods/collections.ts";
import { builtin } from "../registry.ts";
import type { Expression, Node } from "../syntax/ast.ts";
import { calculate, concatenate, negate } from "../values/arithmetic.ts";
import { compare } from "../values/compare.ts";
import { asDict, getSlice, itemsOf, truthy } from "../values/convert.ts";
import { str } from "../values/print.ts";
import { defined, Dict, kind, NO_KEYWORDS, TemplateObject, Tuple, Undefined } from "../values/types.ts";
import type { KeywordArgs, Val } from "../values/types.ts";
import { inOrder, once, withOperand, withValue } from "./code.ts";
import type { Code, Step } from "./code.ts";
import { describe } from "./describe.ts";
import { SaltName } from "./salt.ts";
import { Variable } from "./scope.ts";
import type { TemplateScope } from "./scope.ts";

const NOTHING = new Undefined();
const MARKING_FILTERS: ReadonlySet<string> = new Set(["safe", "e", "escape", "forceescape", "yaml", "json"]);

const codeOf = once(compile);

/** For a caller that keeps no code of its own. */
export function evaluate(node: Expression, scope: TemplateScope): Awaitable<Val> {
  return codeOf(node)(scope);
}

export function compile(node: Expression): Code {
  const { line } = node;
  switch (node.type) {
    case "literal":
      return literal(node.value);
    case "name": {
      const [variable, reason] = [new Variable(node.name), `'${node.name}' is undefined`];
      return (scope) => {
        const value = variable.read(scope);
        return value === undefined ? new Undefined(reason) : value;
      };
    }
    case "list":
      return compileAll(node.items);
    case "tuple":
      return withValue(compileAll(node.items), line, (items) => new Tuple(items));
    case "dict":
      return withValue(compileAll(node.items), line, toDict);
    case "concat":
      return withValue(compileAll(node.items), line, joinAsText);
    case "slice":
      return withValue(compileAll(node.items), line, (items) => getSlice(...(items as [Val, Val, Val, Val])));
    case "attribute":
      return part(node);
    case "item":
      return item(node);
    case "call": {
      const call = withArguments(node, (callee: Val, args, keywords, scope) =>
        invoke(node, callee, args, keywords, scope),
      );
      return followedBy(compile(node.target), line, call);
    }
    case "filter":
    case "test": {
      const applied = followedBy(compile(node.target), line, compileFilter(node));
      if (node.type === "test" || !isLoader(node.name)) return applied;
      return (scope) =>
        scope.render.boundValues
          ? andThen(scope.render.interpreter.trace(node, scope), ({ value }) => value)
          : applied(scope);
    }
    case "not":
      return withValue(compile(node.target), line, (value) => !truthy(value));
    case "negate":
      return withValue(compile(node.target), line, negate);
    case "plus":
      return withValue(compile(node.target), line, (value) => negate(negate(value)));
    case "binary":
      return withValue(compile(node.left), line, operation(node));
    case "compare":
      return comparison(compile(node.left), node);
    case "conditional": {
      const [yes, no] = [compile(node.yes), node.no ? compile(node.no) : literal(NOTHING)];
      return withValue(compile(node.test), node.test.line, (test, scope) => (truthy(test) ? yes : no)(scope));
    }
  }
}

export function compileAll(nodes: readonly Expression[]): Code<Val[]> {
  return inOrder(nodes.map(compile));
}

/** Literals need no new list for each call. */
function compileArguments(nodes: readonly Expression[]): Code<readonly Val[]> {
  const constants = nodes.flatMap((node) => (node.type === "literal" ? [node.value] : []));
  if (constants.length < nodes.length) return compileAll(nodes);
  return ({ render: { taint } }) => {
    if (taint) for (const value of constants) taint.literal(value);
    return constants;
  };
}

function literal(value: Val): Code {
  return (scope) => {
    scope.render.taint?.literal(value);
    return value;
  };
}

/** Applies a filter or a test to its subject, which is already evaluated. */
export function compileFilter(node: Node<"filter" | "test">): Step<Val> {
  const { name } = node;
  // Text carries no "safe" mark, so the mark is read from the filter just before.
  const marked = node.target.type === "filter" && MARKING_FILTERS.has(node.target.name);
  // An unknown name is an error only once it is reached.
  let run: Builtin | undefined;
  if (node.type === "filter") {
    if (marked && (name === "e" || name === "escape")) run = (self) => self;
    return withArguments(node, (target, args, keywords, { render: { taint } }) => {
      run ??= builtin("filter", name);
      return taint ? taint.follow(name, run, target, args, keywords) : run(target, args, keywords);
    });
  }
  if (marked && name === "escaped") run = () => true;
  const asksIfDefined = name === "defined" || name === "undefined";
  return withArguments(node, (target, args, keywords) =>
    asksIfDefined && target instanceof SaltName
      ? existsIs(target, name === "defined")
      : (run ??= builtin("test", name))(target, args, keywords),
  );
}

export function invoke(
  node: Node<"call">,
  callee: Val,
  args: readonly Val[],
  keywords: KeywordArgs,
  { render: { taint } }: TemplateScope,
  caller?: Val,
): Awaitable<Val> {
  if (!(callee instanceof TemplateObject) || !callee.invoke)
    throw new TemplateError(`${describe(node.target)} is ${kind(defined(callee))}, which cannot be called`);
  if (callee instanceof Method && typeof callee.self === "string")
    return taint
      ? taint.follow(callee.name, callee.on, callee.self, args, keywords)
      : callee.invoke(args, keywords);
  return callee.invoke(args, caller === undefined ? keywords : new Map(keywords).set("caller", caller));
}

function operation({ operator, right, line }: Node<"binary">): Step<Val> {
  const operand = compile(right);
  if (operator === "and" || operator === "or")
    return (left, scope) => (truthy(left) === (operator === "or") ? left : operand(scope));
  const apply: Builtin = (left, [value = null]) => calculate(operator, left, value);
  return withOperand(operand, line, (value, { render: { taint } }, left: Val) => {
    if (!taint || typeof left !== "string") return calculate(operator, left, value);
    if (operator !== "+") return taint.follow(operator, apply, left, [value], NO_KEYWORDS);
    const text = calculate(operator, left, value);
    taint.joined([left, value], str(text));
    return text;
  });
}

function toDict(items: Val[]): Dict {
  const dict = new Dict();
  for (let at = 0; at < items.length; at += 2) dict.set(items[at] ?? null, items[at + 1] ?? null);
  return dict;
}

function joinAsText(items: Val[], scope: TemplateScope): string {
  let text = "";
  for (const item of items) text = concatenate(text, str(item));
  scope.render.taint?.joined(items, text);
  return text;
}

export function withArguments<Subject>(
  { args: { values, names }, line }: Node<"call" | "filter" | "test">,
  use: (
    subject: Subject,
    args: readonly Val[],
    keywords: KeywordArgs,
    scope: TemplateScope,
  ) => Awaitable<Val>,
): Step<Subject> {
  const operands = compileArguments(values);
  const pass = (given: readonly Val[], scope: TemplateScope, subject: Subject): Awaitable<Val> => {
    if (!names) return use(subject, given, NO_KEYWORDS, scope);
    const keywords = new Map<string, Val>();
    return use(subject, takeKeywords(given, names, keywords), keywords, scope);
  };
  return (subject, scope) => {
    const given = operands(scope);
    if (given instanceof Promise) return scope.later(given, line, pass, subject);
    scope.at(line);
    return pass(given, scope, subject);
  };
}

/** A call, filter or test after its subject. It marks its own place, once it has its arguments. */
function followedBy(subject: Code, line: number, call: Step<Val>): Code {
  return (scope) => {
    const value = subject(scope);
    return value instanceof Promise ? scope.later(value, line, call) : call(value, scope);
  };
}

/** Puts the named arguments in `keywords`, and returns the positional ones. */
function takeKeywords(
  values: readonly Val[],
  names: (string | undefined)[],
  keywords: Map<string, Val>,
): Val[] {
  let args: Val[] = [];
  const add = (value: Val, name: string): void => {
    if (keywords.has(name)) throw new TemplateError(`the argument '${name}' is given twice`);
    keywords.set(name, value);
  };
  values.forEach((value, at) => {
    const name = names[at];
    if (name === undefined) args.push(value);
    else if (name === "*") args = args.concat(itemsOf(value));
    else if (name === "**") keywordsOf(asDict(value)).forEach(add);
    else add(value, name);
  });
  return args;
}

function comparison(first: Code, { links, line }: Node<"compare">): Code {
  const chain = links.reduceRight<Step<Val> | undefined>((next, { operator, right: node }) => {
    const goOn = (holds: boolean, scope: TemplateScope, right: Val): Awaitable<Val> => {
      if (!holds) return false;
      scope.render.taint?.compared(right);
      return next ? next(right, scope) : true;
    };
    const test = (right: Val, scope: TemplateScope, left: Val): Awaitable<Val> => {
      const holds =
        right instanceof SaltName && operator.endsWith("in")
          ? existsIs(right.attribute(str(left)), operator === "in")
          : compare(operator, left, right);
      return holds instanceof Promise ? scope.later(holds, line, goOn, right) : goOn(holds, scope, right);
    };
    const operand = compile(node);
    return (left, scope) => {
      const right = operand(scope);
      if (right instanceof Promise) return scope.later(right, line, test, left);
      scope.at(line);
      return test(right, scope, left);
    };
  }, undefined) as Step<Val>;
  const start: Step<Val> = (left, scope) => {
    scope.render.taint?.compared(left);
    return chain(left, scope);
  };
  return (scope) => {
    const left = first(scope);
    return left instanceof Promise ? scope.later(left, line, start) : start(left, scope);
  };
}

function existsIs(name: SaltName, wanted: boolean): Awaitable<boolean> {
  return andThen(name.exists(), (exists) => exists === wanted);
}

function item(node: Node<"item">): Code {
  const { line } = node;
  if (node.key.type === "literal") return part(node, node.key.value);
  const orMissing = missingPart(node);
  const read = (key: Val, scope: TemplateScope, target: Val): Val =>
    orMissing(getItem(target, key), scope, target);
  return followedBy(compile(node.target), line, withOperand(compile(node.key), line, read));
}

/** A part that the syntax names: an attribute, or the item at `key`. */
function part(node: Node<"attribute" | "item">, key: Val = null): Code {
  const { line } = node;
  const [operand, orMissing] = [compile(node.target), missingPart(node)];
  const name = node.type === "attribute" ? node.name : undefined;
  const isDictMethod = name !== undefined && DICT_METHODS.has(name);
  const read: Step<Val> = (target, scope) => {
    const found = name === undefined ? getItem(target, key) : getAttribute(target, name, isDictMethod);
    return found instanceof Promise
      ? scope.later(found, line, orMissing, target)
      : orMissing(found, scope, target);
  };
  return (scope) => {
    const target = operand(scope);
    if (target instanceof Promise) return scope.later(target, line, read);
    scope.at(line);
    return read(target, scope);
  };
}

/** Passes on what a lookup found in its target, or says why nothing was there. */
function missingPart(
  node: Node<"attribute" | "item">,
): (found: Val | undefined, scope: TemplateScope, target: Val) => Val {
  let noKey: string | undefined;
  return (found, _, target) => {
    if (found !== undefined) return found;
    if (target instanceof Dict)
      return new Undefined((noKey ??= `${describe(node)} is undefined: the dict has no such key`));
    return new Undefined(`${describe(node)} is undefined: ${kind(target)} has no such ${node.type}`);
  };
}
