import { messageOf } from "../../../base/errors.ts";
import { reportsFailure } from "../../../base/failure.ts";
import { isMapping, mapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import { andThen } from "../../../base/async/awaitable.ts";
import type { Awaitable } from "../../../base/async/awaitable.ts";
import { FinalError, TemplateError } from "../errors.ts";
import { equals } from "../values/compare.ts";
import { asText, toPlain, truthy } from "../values/convert.ts";
import {
  Callable,
  defined,
  Dict,
  FailedOutput,
  fromValue,
  NO_KEYWORDS,
  TemplateObject,
} from "../values/types.ts";
import type { KeywordArgs, Val } from "../values/types.ts";
import type { Render } from "./scope.ts";

const STATUS_KEYS = ["result", "success", "retcode"];
const EXPLANATIONS = ["comment", "error", "errors", "stderr", "warnings"];
/** These hand back stored data, in which a key named `result` may mean anything. */
const LOOKUPS = /^(pillar|grains|config|defaults|slsutil|napalm_formula)\./;

/** `salt`, `salt.pillar` or `salt.pillar.get`. The host is asked only when it is called or tested. */
export class SaltName extends TemplateObject {
  constructor(
    private readonly render: Render,
    private readonly name = "",
  ) {
    super("a salt function");
  }

  override attribute(part: string): SaltName {
    return new SaltName(this.render, this.name ? `${this.name}.${part}` : part);
  }

  exists(): Awaitable<boolean> {
    return this.name === "" || this.render.callHost((host) => host.has(this.name));
  }

  override invoke(args: readonly Val[], keywords: KeywordArgs): Awaitable<Val> {
    const { name, render } = this;
    if (name === "get") {
      const named = new SaltName(render, asText(args[0] ?? null));
      return andThen(named.exists(), (exists) => (exists ? named : (args[1] ?? null)));
    }
    // To log a failure is not to use it.
    const plainArgs = args.map(
      (arg) => (name.startsWith("log.") && arg instanceof Dict && arg.failure) || toPlain(arg),
    );
    const plainKeywords = mapping(Array.from(keywords, ([key, value]) => [key, toPlain(value)]));
    let retcode = 0;
    return render
      .callHost((host) => host.call(name, plainArgs, plainKeywords, (code) => (retcode = code)))
      .then(
        (result) => {
          render.budget.resume();
          return applyInPlace(name, args, keywords, resultOf(name, result, retcode));
        },
        (error) => {
          if (error instanceof TemplateError) throw error;
          const message = messageOf(error);
          throw new FinalError(message.includes(name) ? message : `${name}: ${message}`, { cause: error });
        },
      );
  }
}

/** A failure is never data: a template reads what a failed call returned only after it has tested the status. */
function resultOf(name: string, value: Value, retcode: number): Val {
  const hasFailed = retcode !== 0 || (reportsFailure(value) && !LOOKUPS.test(name));
  // A boolean or a number is itself the status.
  if (!hasFailed || value === null || (typeof value !== "string" && typeof value !== "object"))
    return fromValue(value);
  const status = isMapping(value) ? STATUS_KEYS.find((key) => Object.hasOwn(value, key)) : undefined;
  if (!isMapping(value) || status === undefined) {
    if (isMapping(value) && name.startsWith("state.")) return fromValue(value);
    const advice = name.startsWith("cmd.") ? ". Pass ignore_retcode=True if that is expected" : "";
    return new FailedOutput(
      `${name} failed with the return code ${retcode}, so what it returned cannot be used${advice}`,
    );
  }
  // As a compliance report that was made, and found a difference.
  if (value[status] === true && !reportsFailure(value)) return fromValue(value);
  const said = value.comment ?? value.error;
  const why = typeof said === "string" && said ? `: ${said}` : "";
  return new Dict(value, (key) => {
    if (typeof key === "string" && EXPLANATIONS.includes(key)) return false;
    if (typeof key === "string" && STATUS_KEYS.includes(key)) return Object.hasOwn(value, key);
    throw new FinalError(
      `${name} failed${why}\nTo go on without it, test its '${status}' before reading the rest`,
    );
  });
}

/** `ifelse(target, value, ..., fallback)`: the value after the first target that is true or matches the minion. */
export function ifElse(render: Render): Callable {
  return new Callable(async (args, keywords) => {
    if (args.length % 2 === 0) throw new TemplateError("ifelse needs an odd number of arguments");
    for (const name of keywords.keys())
      throw new TemplateError(`the argument '${name}' of ifelse is not supported`);
    const matches = new SaltName(render, "match.compound");
    for (let at = 0; at + 1 < args.length; at += 2) {
      const target = defined(args[at] ?? null);
      const holds =
        typeof target === "boolean" ? target : await matches.invoke([asText(target)], NO_KEYWORDS);
      if (truthy(holds)) return args[at + 1] ?? null;
    }
    return args.at(-1) ?? null;
  });
}

/** In Salt these functions change their first argument. The host changed only a copy, so the change is replayed. */
function applyInPlace(name: string, args: readonly Val[], keywords: KeywordArgs, result: Val): Val {
  const isUpdate = name === "slsutil.update" || name === "napalm_formula.dictupdate";
  const isSetval = name === "napalm_formula.setval";
  if (!isUpdate && !isSetval && name !== "defaults.merge" && name !== "defaults.update") return result;
  const argument = (at: number, keyword: string): Val | undefined =>
    at < args.length ? args[at] : keywords.get(keyword);
  const isOn = (at: number, keyword: string): boolean => {
    const value = argument(at, keyword);
    return value === undefined || truthy(value);
  };
  const destination = isSetval ? argument(2, "dict_") : argument(0, "dest");
  if (!(destination instanceof Dict) || !(result instanceof Dict)) return result;
  if (isSetval) replay(destination, result, result, false);
  else if (isUpdate) replay(destination, argument(1, "upd"), result, isOn(2, "recursive_update"));
  else if (!isOn(3, "in_place")) return result;
  else if (name === "defaults.merge") replay(destination, argument(1, "src"), result, true);
  else replay(destination, result, result, false);
  return destination;
}

/** Writes only the keys of the update, so that other names for the destination's parts see the change too. */
function replay(destination: Dict, update: Val | undefined, result: Dict, recursive: boolean): void {
  if (!(update instanceof Dict)) return;
  for (const [key, given] of update.pairs()) {
    const [old, merged] = [destination.get(key), result.get(key)];
    if (recursive && old instanceof Dict && given instanceof Dict && merged instanceof Dict) {
      replay(old, given, merged, true);
    } else destination.set(key, merged === undefined || equals(given, merged) ? given : merged);
  }
}
