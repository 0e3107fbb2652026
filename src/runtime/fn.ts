// Declaring a function, and binding a call's arguments to it.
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
  const declared = async (...args: unknown[]): Promise<R> => {
    const bound = await bind(signature, args);
    if (signature.writes) checkMayWrite();
    if (isBlindWrite(signature) && !pushGuard.isCleared() && !contextOf(currentScope()).opts.test)
      await pushGuard.check();
    const run = (): R | Promise<R> => implementation(bound as ParameterValues<P>);
    // Everything below a dry run must know of it, whether or not the function hands the flag on.
    return bound.test === true ? withOverlay({ opts: { test: true } }, run) : run();
  };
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
  return target(...(typed ? await Promise.all(positions.map((given) => read(given))) : positions));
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

export async function bind(
  signature: Signature,
  args: unknown[],
): Promise<Record<string, Value | undefined>> {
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
  const bound: Record<string, Value | undefined> = {};
  const given = positions.length;
  for (const each of parameters) {
    if (each.takes === "keywords") bound[each.name] = extra.length > 0 ? await readKeywords(extra) : {};
    else if (each.takes === "positions") {
      const rest: Value[] = [];
      for (const item of positions.splice(0))
        rest.push(convertParameter(each, await read(item, each)) ?? null);
      bound[each.name] = rest;
    } else {
      if (positions.length > 0 && keywords.has(each.name)) {
        throw new ArgumentError(`'${each.name}' was given twice, by position and by name`);
      }
      const value = positions.length > 0 ? positions.shift() : keywords.get(each.name);
      const parsed = value instanceof TypedWord ? await read(value, each) : (value as Value);
      bound[each.name] = convertParameter(each, parsed);
    }
  }
  if (positions.length > 0) {
    throw new ArgumentError(`it takes ${given - positions.length} positional argument(s), but got ${given}`);
  }
  return bound;
}

async function readKeywords(pairs: [string, unknown][]): Promise<Mapping> {
  const values: [string, Value][] = [];
  for (const [name, value] of pairs) values.push([name, await read(value)]);
  return mapping(values);
}

export async function read(given: unknown, into?: Parameter): Promise<Value> {
  if (!(given instanceof TypedWord)) return given as Value;
  await refuseConfusables(given.text, into?.name);
  const asTyped = into?.type === "text" || (into?.type === "names" && !given.text.startsWith("["));
  return asTyped ? given.text : readArgument(given.text);
}

/** It changes the device and has no dry run, maybe by a way that no session guards. */
function isBlindWrite({ writes, parameters }: Signature): boolean {
  return writes === true && !parameters.some(({ name }) => name === "test");
}
