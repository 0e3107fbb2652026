// Declaring a function, and binding a call's arguments to it.
import { andThen, mapInOrder, promised } from "../base/async/awaitable.ts";
import type { Awaitable } from "../base/async/awaitable.ts";
import { ArgumentError, CommandError } from "../base/errors.ts";
import { getOrCreate } from "../base/maps.ts";
import { didYouMean } from "../base/suggest.ts";
import { mapping } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import { readArgument, refuseConfusables } from "../render/arguments.ts";
import { convertParameter, parameter } from "../base/schema/parameters.ts";
import type { Parameter, ParameterSpec, ParameterValues } from "../base/schema/parameters.ts";
import { pushGuard } from "../network/push-guard.ts";
import { contextOf, currentScope, scopeIfAny, withOverlay } from "./scope.ts";
import type { Declaration, ModuleFunction, Signature } from "./signature.ts";
import { checkNotTerminated, unlessTerminated } from "./termination.ts";
import { checkMayWrite } from "./transaction.ts";

export type Declared<R> = ((...args: unknown[]) => Promise<R>) & { signature: Signature };

type Bound = Record<string, Value | undefined>;

export class Keywords {
  constructor(readonly values: Readonly<Record<string, unknown>>) {}
}

/** A word of the command line, not yet read: only the parameter it lands in knows whether it is text. */
export class TypedWord {
  constructor(readonly text: string) {}
}

/** Thrown for a keyword that the function does not take. */
export class KeywordError extends ArgumentError {}

/** Marks an object as keyword arguments: `__salt__["pillar.get"]("ntp", kw({ default: {} }))`. */
export function kw(values: Readonly<Record<string, unknown>>): Keywords {
  return new Keywords(values);
}

/** Declares a function that binds its arguments by position or name, checks their types and shows in `sys.doc`. */
export function fn<const P extends Record<string, ParameterSpec> = Record<never, never>, R = unknown>(
  declaration: Declaration<P>,
  implementation: (args: ParameterValues<P>) => R | Promise<R>,
): Declared<R> {
  const { params, ...about } = declaration;
  if (Array.isArray(params) || typeof implementation !== "function") {
    throw new TypeError(
      'fn() takes { doc, params: { name: "text", ... } } and a function of ({ name, ... })',
    );
  }
  const parameters = Object.entries<ParameterSpec>(params ?? {}).map(([name, spec]) => parameter(name, spec));
  const signature: Signature = { ...about, parameters };
  const call = (bound: Bound): Awaitable<R> => {
    if (signature.writes) checkMayWrite();
    const run = (): Awaitable<R> => implementation(bound as ParameterValues<P>);
    // Everything below a dry run must know of it, whether or not the function hands the flag on.
    const start = bound.test === true ? (): Promise<R> => withOverlay({ opts: { test: true } }, run) : run;
    const mustAsk = isBlindWrite(signature) && !pushGuard.isCleared() && !contextOf(currentScope()).opts.test;
    return mustAsk ? pushGuard.check().then(start) : start();
  };
  const declared = (...args: unknown[]): Promise<R> => promised(() => andThen(bind(signature, args), call));
  return Object.assign(declared, { signature });
}

/** Calls either kind of function, declared or plain. */
export function invoke(target: ModuleFunction, args: unknown[]): Promise<unknown> {
  const job = scopeIfAny()?.job;
  checkNotTerminated(job);
  const call = (): Promise<unknown> =>
    target.signature ? Promise.resolve(target(...args)) : callPlain(target, args);
  if (!job || job.jid !== undefined) return call();
  // A runner, a pillar module or a beacon has no job runner above it that would notice an error in its timers.
  return unlessTerminated(call).catch((error: unknown) => {
    throw job.terminated === undefined ? error : new CommandError(job.terminated);
  });
}

async function callPlain(target: ModuleFunction, args: unknown[]): Promise<unknown> {
  const { positions, keywords } = separate(args);
  if (keywords.size > 0) {
    throw new KeywordError(
      `it takes no keyword arguments (${[...keywords.keys()].join(", ")}); pass them by position, or declare it with fn()`,
    );
  }
  const typed = positions.some((given) => given instanceof TypedWord);
  return target(...(typed ? await mapInOrder(positions, (given) => read(given)) : positions));
}

function separate(args: unknown[]): { positions: unknown[]; keywords: Map<string, unknown> } {
  const positions: unknown[] = [];
  const keywords = new Map<string, unknown>();
  for (const given of args) {
    if (!(given instanceof Keywords)) positions.push(given);
    else
      for (const name of Object.keys(given.values))
        if (given.values[name] !== undefined) keywords.set(name, given.values[name]);
  }
  return { positions, keywords };
}

const keywordSets = new WeakMap<Signature, ReadonlySet<string>>();

/** The keywords that a function declares. */
export function keywordsOf(signature: Signature): ReadonlySet<string> {
  const names = (): string[] =>
    signature.parameters.flatMap(({ name, takes }) => (takes === "one" ? name : []));
  return getOrCreate(keywordSets, signature, () => new Set(names()));
}

export function bind(signature: Signature, args: unknown[]): Awaitable<Bound> {
  const [{ parameters }, named] = [signature, keywordsOf(signature)];
  const { positions, keywords } = separate(args);
  const extra: [string, unknown][] = [];
  keywords.forEach((value, name) => named.has(name) || extra.push([name, value]));
  if (extra[0] && !parameters.some((each) => each.takes === "keywords")) {
    const unknown = extra.map(([name]) => name).join(", ");
    throw new KeywordError(
      `these keyword arguments are not valid: ${unknown}.${didYouMean(extra[0][0], named)}`,
    );
  }
  const given = positions.length;
  const take = (each: Parameter): Awaitable<Value | undefined> => {
    if (each.takes === "keywords") return extra.length > 0 ? readKeywords(extra) : {};
    if (each.takes === "positions") return readPositions(each, positions.splice(0));
    if (positions.length > 0 && keywords.has(each.name))
      throw new ArgumentError(`'${each.name}' was given twice, by position and by name`);
    return readParameter(each, positions.length > 0 ? positions.shift() : keywords.get(each.name));
  };
  return andThen(mapInOrder(parameters, take), (values) => {
    if (positions.length > 0)
      throw new ArgumentError(
        `it takes ${given - positions.length} positional argument(s), but got ${given}`,
      );
    const bound: Bound = {};
    parameters.forEach(({ name }, at) => (bound[name] = values[at]));
    return bound;
  });
}

function readParameter(into: Parameter, given: unknown): Awaitable<Value | undefined> {
  if (!(given instanceof TypedWord)) return convertParameter(into, given as Value);
  return andThen(read(given, into), (value) => convertParameter(into, value));
}

function readPositions(into: Parameter, given: unknown[]): Awaitable<Value[]> {
  return mapInOrder(given, (item) =>
    andThen(read(item, into), (value) => convertParameter(into, value) ?? null),
  );
}

function readKeywords(pairs: [string, unknown][]): Awaitable<Mapping> {
  const values = mapInOrder(pairs, ([, value]) => read(value));
  return andThen(values, (all) => mapping(pairs.map(([name], at) => [name, all[at]!])));
}

export function read(given: unknown, into?: Parameter): Awaitable<Value> {
  if (!(given instanceof TypedWord)) return given as Value;
  const { text } = given;
  const asTyped = into?.type === "text" || (into?.type === "names" && !text.startsWith("["));
  return andThen(refuseConfusables(text, into?.name), () => (asTyped ? text : readArgument(text)));
}

/** It changes the device and has no dry run, maybe by a way that no session guards. */
function isBlindWrite({ writes, parameters }: Signature): boolean {
  return writes === true && !parameters.some(({ name }) => name === "test");
}
