// The chain of executors that stands between a job and its function.
import { toValue } from "../base/values/convert.ts";
import { asksForDryRun } from "../base/dry-run.ts";
import { CommandError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { isMapping, kindOf } from "../base/values/value.ts";
import type { Mapping, Value } from "../base/values/value.ts";
import { argumentsOf } from "../protocol/job.ts";
import type { Call, ExecutorChoice, Job } from "../protocol/job.ts";
import { argumentList } from "./outcome.ts";
import { limitCall } from "./rights.ts";
import { contextOf, currentScope, viewOf, withOverlay } from "./scope.ts";
import { invoke, Keywords, kw, read } from "./fn.ts";
import type { ModuleFunction } from "./signature.ts";

/** What an executor's `execute(job, next)` is handed. */
export interface ExecutorJob {
  readonly jid: string;
  readonly fun: string;
  /** The arguments, as the job's record shows them. */
  readonly arg: Value[];
  /** Whether the function is declared with `writes`. */
  readonly writes: boolean;
  /** From `--executor-opts`. */
  readonly options: Mapping;
  /** A keyword argument's value. With `remove`, the function does not get it. */
  keyword(name: string, options?: { remove: boolean }): Promise<Value | undefined>;
  /** Calls the function itself. */
  call(): Promise<unknown>;
}

type JobChoices = ExecutorChoice & Pick<Job, "jid" | "rights">;

const LAST = "direct_call";
const ADVICE = `To run a job without it, add --module-executors='[${LAST}]'.`;

/** Calls a job's function through the chain that the job, else pillar, else the config names. */
export function execute(target: ModuleFunction, call: Call, choice: JobChoices): Promise<unknown> {
  const start = (): Promise<unknown> => startChain(target, call, choice);
  return choice.rights ? limitCall(call, choice.rights).then(start) : start();
}

function startChain(target: ModuleFunction, call: Call, choice: JobChoices): Promise<unknown> {
  const scope = currentScope();
  const { pillar, opts } = contextOf(scope);
  const { writes, parameters = [] } = target.signature ?? {};
  // A template or a check may run a command in a dry run; a job that is nothing but the command may not.
  if (opts.test === true) {
    const hasDryRun = parameters.some(({ name }) => name === "test");
    const setting = `${asksForDryRun(pillar) ? "pillar" : "this proxy's config"} says test: true`;
    if (writes && !hasDryRun) throw new CommandError(`${call.fun} has no dry run, and ${setting}`);
    if (hasDryRun && scope.job) scope.job.notice = `This was a dry run: ${setting}.`;
  }
  const named = choice.module_executors ?? pillar.module_executors ?? opts.module_executors ?? null;
  if (named === null) return invoke(target, argumentList(call));
  const names = chainOf(named);
  const { functions } = viewOf(scope);
  const chain = names.map((name) => {
    const found = functions.find("executors", `${name}.execute`);
    if (found) return found;
    const known = functions.modules("executors").map((module) => module.name);
    const why =
      functions.reasons("executors", name) || ` There are ${known.join(", ")}.${didYouMean(name, known)}`;
    throw new CommandError(`the executor '${name}' is not available.${why} ${ADVICE}`);
  });
  const options = choice.executor_opts ?? pillar.executor_opts ?? opts.executor_opts ?? {};
  if (!isMapping(options))
    throw new CommandError(`executor_opts must be a mapping, not ${kindOf(options)}. ${ADVICE}`);
  const job = executorJob(target, call, choice.jid, toValue(options) as Mapping);
  const step = async (at: number): Promise<unknown> => {
    let rest: Promise<unknown> | undefined;
    // However often an executor asks, a job runs at most once.
    const next = (): Promise<unknown> => (rest ??= step(at + 1));
    const result = await chain[at]?.(job, next);
    return result === undefined && at + 1 < chain.length ? next() : result;
  };
  return withOverlay({ opts: { module_executors: names } }, () => step(0));
}

function chainOf(named: Value): string[] {
  const names = typeof named === "string" ? [named] : named;
  if (!Array.isArray(names) || !names.every((name) => typeof name === "string"))
    throw new CommandError(`module_executors must be a list of names. ${ADVICE}`);
  const unreached = names.includes(LAST) ? names[names.indexOf(LAST) + 1] : undefined;
  if (unreached !== undefined)
    throw new CommandError(`the executor '${unreached}' would never run; put it before ${LAST}. ${ADVICE}`);
  return names.includes(LAST) ? names : [...names, LAST];
}

function executorJob(target: ModuleFunction, call: Call, jid: string, options: Mapping): ExecutorJob {
  const given = argumentList(call);
  const positions = given.filter((each) => !(each instanceof Keywords));
  const keywords = new Map(Object.entries(given.find((each) => each instanceof Keywords)?.values ?? {}));
  let called: Promise<unknown> | undefined;
  return {
    jid,
    fun: call.fun,
    arg: toValue(argumentsOf(call)) as Value[],
    writes: target.signature?.writes === true,
    options,
    async keyword(name, { remove } = { remove: false }) {
      const value = keywords.get(name);
      if (remove) keywords.delete(name);
      return value === undefined ? undefined : read(value);
    },
    call: () => (called ??= invoke(target, [...positions, kw(Object.fromEntries(keywords))])),
  };
}
