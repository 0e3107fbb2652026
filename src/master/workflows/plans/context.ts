// What every step of a plan works with: the services, the user's rights, and jobs to the plan's devices.
import { DeniedError } from "../../../base/errors.ts";
import { listSome } from "../../../base/list-some.ts";
import { maskSecrets } from "../../../base/secrets/masker.ts";
import { str } from "../../../base/values/repr.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { NO_RETURN } from "../../../protocol/progress.ts";
import type { DeviceOutcome } from "../../../protocol/progress.ts";
import { runInScope } from "../../../runtime/scope.ts";
import type { JobRequest, JobServices } from "../../services/jobs/jobs.ts";
import type { Plan, PlanDevices } from "../../services/plans/plans.ts";
import type { PlanRuns } from "../../services/plans/runs.ts";
import type { TurnServices } from "../../services/plans/turns.ts";
import type { Snapshots } from "../../services/snapshots.ts";
import type { Rollouts } from "../rollout/rollouts.ts";
import { counting } from "../runners/runner.ts";
import type { Run } from "../runners/runner.ts";

export interface PlanServices extends JobServices, TurnServices {
  planRuns: PlanRuns;
  rollouts: Rollouts;
  snapshots: Snapshots;
}

/** What a device returned, or one sentence on why it gave nothing to go by. */
export type Answer<T> = { value: T } | { failure: string };

/** A device is never left in the middle of its turn because the caller has gone. */
export const NEVER: AbortSignal = new AbortController().signal;

export class PlanContext {
  constructor(
    readonly run: Run,
    readonly services: PlanServices,
  ) {}

  /** Whether the user has asked for this themselves, and may not run everything everywhere. */
  get isLimited(): boolean {
    const { limits, call } = this.run;
    return limits?.user.named(call.fun) === true && limits.isLimitedOnMinions;
  }

  /** The devices on which the user has no rule for the plan's function. */
  barredAmong({ fun }: Pick<Plan, "fun">, ids: Iterable<string>): string[] {
    return this.isLimited ? [...ids].filter((id) => !this.run.limits!.user.mayRunOn(id, fun)) : [];
  }

  /** Until a plan has all its devices, there is no telling whose they are. */
  maySee(plan: Plan, devices: PlanDevices): boolean {
    if (this.isLimited && plan.isComplete === undefined && plan.author !== this.run.user) return false;
    return this.barredAmong(plan, devices.keys()).length === 0;
  }

  /** Throws unless the user has rights on all its devices. */
  async open(id: string): Promise<{ plan: Plan; devices: PlanDevices }> {
    const plan = await this.services.plans.get(id);
    const devices = await this.services.plans.devicesOf(id);
    if (this.maySee(plan, devices)) return { plan, devices };
    const { user, call } = this.run;
    throw new DeniedError(
      `${user} may not run ${call.fun} on the plan ${id}: that needs a rule for ${plan.fun} on each of its devices in external_auth`,
    );
  }

  record(plan: string, action: string, more: Mapping = {}): Promise<void> {
    return this.services.audit.record({ plan, action, user: this.run.user, ...more }, this.run.cause);
  }

  /** A job of the plan's own, which no executor of the device's may delay or wrap. */
  requestFor(plan: string, ids: string[], fun: string, kwarg: Mapping = {}): JobRequest {
    const { user, cause } = this.run;
    const calls = [{ fun: `plan_step.${fun}`, kwarg: { plan, ...kwarg } }];
    return { tgt: ids, tgt_type: "list", calls, user, cause, metadata: { plan }, module_executors: [] };
  }

  /** Each device that the request means gets an answer. */
  async ask<T>(request: JobRequest, doing: string, gone = this.run.gone): Promise<Map<string, Answer<T>>> {
    const answers = new Map<string, Answer<T>>();
    const record = await runInScope(undefined, () =>
      this.services.jobs.publish(request, {
        timeout: this.run.timeout,
        gone,
        onProgress: counting(this.run, doing, (progress) => {
          if ("id" in progress) answers.set(progress.id, answerOf(progress));
        }),
      }),
    );
    gone.throwIfAborted();
    for (const id of record || !Array.isArray(request.tgt) ? [] : request.tgt)
      answers.set(id, answerOf({ id, silence: "no key" }));
    return answers;
  }
}

export function answerOf<T>(outcome: DeviceOutcome): Answer<T> {
  if ("silence" in outcome) {
    const { silence } = outcome;
    if (silence === "no key")
      return { failure: "It has left, or has never joined: the master has accepted no key for it." };
    return {
      failure: silence === "unknown" ? "Its proxy stopped answering." : `It ${NO_RETURN[silence].clause}.`,
    };
  }
  const { success, return: value } = outcome.result;
  if (success) return { value: value as T };
  const reason = maskSecrets(str(value), [outcome.id]).replace(/^ERROR: /, "");
  const isOld =
    /^(?:'plan_step\.\w+' is not available\.(?! modules)|the executor '(?:plan|drift)' is not)/.test(reason);
  return { failure: isOld ? "Its proxy is of a release that knows no plans; upgrade it." : reason };
}

export const named = (ids: string[]): string => listSome(ids, 5);
