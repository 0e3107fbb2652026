// Finds a state's function, checks its arguments, calls it, and checks what it returns.
import { toValue } from "../base/values/convert.ts";
import { ArgumentError, CommandError } from "../base/errors.ts";
import { str } from "../base/values/repr.ts";
import { maskSecrets } from "../base/secrets/masker.ts";
import { didYouMean } from "../base/suggest.ts";
import { isMapping, kindOf } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import { currentScope, viewOf } from "../runtime/scope.ts";
import { invoke, keywordsOf, kw } from "../runtime/fn.ts";
import type { ModuleFunction } from "../runtime/signature.ts";
import { currentTransaction } from "../runtime/transaction.ts";
import { traceOf } from "../runtime/trace.ts";
import { conditionMeant, GLOBAL_KEYWORDS, UNSUPPORTED_KEYWORDS } from "./keywords.ts";
import { listOf } from "./model.ts";
import type { State } from "./requisites.ts";
import { stateResult } from "./result.ts";
import type { StateResult } from "./result.ts";

/** Looked up anew each time, since an earlier state may have brought it. */
export function findFunction({ module }: State, fun: string): ModuleFunction | undefined {
  return viewOf(currentScope()).functions.find("states", `${module}.${fun}`);
}

export function requireStateFunction({ module, sls }: State, fun: string): ModuleFunction {
  const { functions } = viewOf(currentScope());
  const name = `${module}.${fun}`;
  const found = functions.find("states", name);
  if (found) return found;
  const where = sls === null ? "" : ` in SLS '${sls}'`;
  throw new CommandError(
    `State '${name}' was not found${where}\nReason: ${functions.whyNot("states", name)}`,
  );
}

export function declaredNames(target: ModuleFunction | undefined): ReadonlySet<string> {
  return target?.signature ? keywordsOf(target.signature) : new Set();
}

/** The parameter that takes all other keywords, if there is one. */
function restName(target: ModuleFunction): string | undefined {
  return target.signature?.parameters.find(({ takes }) => takes === "keywords")?.name;
}

export function checkArguments(state: State, target: ModuleFunction): void {
  if (state.args.size === 0) return;
  const watches = (["watch", "watch_any", "listen"] as const).some((kind) => state.needs.has(kind));
  const forWatch = watches ? [...declaredNames(findFunction(state, "mod_watch"))] : [];
  const known = [
    ...declaredNames(target),
    ...forWatch.filter((name) => name !== "sfun" && name !== "__reqs__"),
  ];
  const rest = restName(target);
  // A function whose other keywords are a template's variables refuses those that the template does not read.
  const isTaken = (name: string): boolean => rest === "template_vars" || (!!rest && !conditionMeant(name));
  const unknown: string[] = [];
  for (const [name, value] of state.args) {
    if (hasSlot(value))
      throw new CommandError(`'${name}' uses a slot (__slot__:), and slots are not supported.`);
    if (GLOBAL_KEYWORDS.has(name) || known.includes(name)) continue;
    if (UNSUPPORTED_KEYWORDS.has(name)) {
      if (value !== false)
        throw new CommandError(`The state argument '${name}' is not supported; remove it.`);
    } else if (!isTaken(name)) unknown.push(name);
  }
  if (unknown[0] === undefined) return;
  const names = unknown.map((name) => `'${name}'`).join(", ");
  const verb = unknown.length > 1 ? "are invalid keyword arguments" : "is an invalid keyword argument";
  const advice = target.signature
    ? ""
    : " A plain function gets only the name; declare it with fn() to take more.";
  const guess = didYouMean(conditionMeant(unknown[0]) ?? unknown[0], [...known, ...GLOBAL_KEYWORDS]);
  throw new CommandError(`${names} ${verb} for '${state.module}.${state.fun}'.${guess}${advice}`);
}

function hasSlot(value: Value): boolean {
  if (typeof value === "string") return value.startsWith("__slot__:");
  return (Array.isArray(value) || isMapping(value)) && Object.values(value).some(hasSlot);
}

/** A function gets the keywords that it declares; with "**", also all that are not the run's own. */
export async function callState(state: State, fun: string, extra: Mapping = {}): Promise<StateResult> {
  const target = requireStateFunction(state, fun);
  const [declared, takesRest] = [declaredNames(target), restName(target) !== undefined];
  const isOwn = (name: string): boolean =>
    name === "name" || !(GLOBAL_KEYWORDS.has(name) || UNSUPPORTED_KEYWORDS.has(name));
  const keywords = [["name", state.name] as const, ...state.args, ...Object.entries(extra)]
    .filter(([name]) => declared.has(name) || (takesRest && isOwn(name)))
    .map(([name, value]) => [name, toValue(value)] as const);
  const label = `${state.module}.${fun}`;
  try {
    const args = Object.fromEntries(keywords);
    const given = target.signature ? kw(args) : state.name;
    const call = async (): Promise<StateResult> => checked(label, await invoke(target, [given]));
    const { fromConfig } = target.signature ?? {};
    const about = { id: state.id, fun: label, args, fromConfig };
    const outcome = await (currentTransaction()?.callState?.(about, call) ?? call());
    // The function knows its own arguments, and not the run's.
    const [refused = ""] =
      keywords.find(([name]) => outcome.comment.startsWith(`'${name}' is no flag`)) ?? [];
    const guess = refused && didYouMean(conditionMeant(refused) ?? refused, GLOBAL_KEYWORDS);
    return guess ? { ...outcome, comment: `${outcome.comment}${guess}` } : outcome;
  } catch (error) {
    throw error instanceof ArgumentError
      ? new CommandError(`Invalid arguments to ${label}: ${error.message}`)
      : error;
  }
}

function checked(label: string, returned: unknown): StateResult {
  const malformed = (what: string): CommandError =>
    new CommandError(
      `${label} must return {name, result, changes, comment}, but ${what}. It may have made changes.`,
    );
  if (!isMapping(returned)) throw malformed(`it returned ${kindOf(returned)}`);
  const missing = ["name", "result", "changes", "comment"].filter((key) => returned[key] === undefined);
  if (missing.length > 0) throw malformed(`it left out ${missing.join(", ")}`);
  const { name, result, changes, comment, warnings, ...rest } = toValue(returned) as Mapping;
  if (result !== null && typeof result !== "boolean") throw malformed(`its result is ${kindOf(result)}`);
  if (!isMapping(changes)) throw malformed(`its changes are ${kindOf(changes)}`);
  const lines = (value: Value | undefined): string[] => listOf(value).map((line) => str(line));
  const notes = lines(warnings);
  return {
    ...stateResult(str(name ?? null), result, lines(comment).join("\n"), changes),
    ...(notes.length > 0 && { warnings: notes }),
    ...rest,
  };
}

export function describeError(error: unknown): string {
  return maskSecrets(
    error instanceof CommandError ? error.message : `An exception occurred in this state: ${traceOf(error)}`,
  );
}

export function failure({ name }: State, error: unknown): StateResult {
  return stateResult(name, false, describeError(error));
}
