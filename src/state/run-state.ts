// Runs one state, once its requisites allow it: its guards, its function, mod_watch, check_cmd and retries.
import { setTimeout } from "node:timers/promises";
import { merge } from "../base/values/merge.ts";
import { str } from "../base/values/repr.ts";
import type { Mapping } from "../base/values/value.ts";
import { setRetcode } from "../runtime/current-job.ts";
import { MAX_TIMER_MS } from "../base/time.ts";
import {
  callState,
  checkArguments,
  declaredNames,
  describeError,
  failure,
  findFunction,
  requireStateFunction,
} from "./call.ts";
import { allHold, checksOf, reasonToSkip } from "./guards.ts";
import type { Retry } from "./keywords.ts";
import { isTrue } from "./model.ts";
import type { State } from "./requisites.ts";
import { stateResult } from "./result.ts";
import type { StateResult } from "./result.ts";
import { checkState } from "./rights.ts";

export interface StateCall {
  state: State;
  /** The watched or listened-to states that changed. */
  triggers: State[];
  /** At the end of the run, for `listen`: only mod_watch is called. */
  isListener: boolean;
  isDry: boolean;
  retry?: Retry;
  stop?: AbortSignal;
}

export async function runState(call: StateCall): Promise<StateResult> {
  const { state, retry } = call;
  checkState(state);
  checkArguments(state, requireStateFunction(state, state.fun));
  if (state.hasNoNames) return stateResult(state.name, true, "'names' is empty, so there is nothing to do");
  const once = (): Promise<StateResult> => attempt(call).catch((error: unknown) => failure(state, error));
  let latest = await once();
  if (!retry) return latest;
  const { attempts, interval, splay, until } = retry;
  if (call.isDry) {
    const note = `The state would be retried every ${interval} seconds (with a splay of up to ${splay} seconds) a maximum of ${attempts} times or until a result of ${str(until)} is returned`;
    return { ...latest, comment: `${latest.comment}  ${note}` };
  }
  const notes: string[] = [];
  let { changes } = latest;
  for (let count = 1; count < attempts && latest.result !== until; count++) {
    const millis = Math.min(1000 * (interval + Math.random() * splay), MAX_TIMER_MS);
    await setTimeout(millis, undefined, { signal: call.stop }).catch(() => {});
    if (call.stop?.aborted) break;
    notes.push(
      `Attempt ${count}: Returned a result of "${str(latest.result)}", with the following comment: "${latest.comment}"`,
    );
    latest = await once();
    changes = merge(changes, latest.changes);
  }
  return { ...latest, changes, comment: [...notes, latest.comment].join("\n") };
}

async function attempt(call: StateCall): Promise<StateResult> {
  const { state, isListener, isDry } = call;
  // A function that declares check_cmd runs it in its own way, as file.managed does on the new contents.
  const checksItself = declaredNames(requireStateFunction(state, state.fun)).has("check_cmd");
  const checks = checksItself ? [] : checksOf(state, "check_cmd");
  const reason = await reasonToSkip(state);
  if (reason !== undefined) return stateResult(state.name, true, reason);
  setRetcode(0);
  const outcome = isListener
    ? await callModWatch(call)
    : await watching(call, await callState(state, state.fun));
  if (checks.length === 0 || isDry) return outcome;
  try {
    const result = await allHold(checks);
    const verdict = `check_cmd determined the state ${result ? "succeeded" : "failed"}`;
    return { ...outcome, result, comment: joined(outcome.result ? "" : outcome.comment, verdict) };
  } catch (error) {
    return { ...outcome, result: false, comment: joined(outcome.comment, describeError(error)) };
  }
}

async function watching(call: StateCall, returned: StateResult): Promise<StateResult> {
  const { force_mod_watch: isForced, ...own } = returned;
  const { state, triggers, isDry } = call;
  if (triggers.length === 0 || own.result === false || !findFunction(state, "mod_watch")) return own;
  const hasActed = isTrue(own.changes) || (isDry && own.result === null);
  if (hasActed && isForced !== true) return own;
  const reaction = await callModWatch(call).catch((error: unknown) => failure(state, error));
  if (!hasActed) return reaction;
  return {
    ...own,
    changes: merge(own.changes, reaction.changes),
    result: reaction.result === true ? own.result : reaction.result,
    comment: joined(own.comment, reaction.comment),
  };
}

async function callModWatch({ state, triggers, isListener }: StateCall): Promise<StateResult> {
  const changed = triggers.map(({ module, fun, name, id, sls }): Mapping => ({
    state: module,
    fun,
    name,
    __id__: id,
    __sls__: sls,
  }));
  const __reqs__ = { watch: isListener ? [] : changed, listen: isListener ? changed : [] };
  const { force_mod_watch, ...reaction } = await callState(state, "mod_watch", { sfun: state.fun, __reqs__ });
  return reaction;
}

function joined(...comments: string[]): string {
  return comments.filter(Boolean).join("\n");
}
