// Where a plan and each of its devices stand. It reads no diff, so it is cheap enough to follow an apply by.
import { sha256 } from "../../../base/files.ts";
import { sortedNaturally } from "../../../base/values/key-order.ts";
import { mapping } from "../../../base/values/value.ts";
import type { GuardResult } from "../../../protocol/plan.ts";
import type { DeviceProgress, PlanProgress } from "../../../render/plan.ts";
import { approvalsNeeded, approvalsOf, digestOf } from "../../services/plans/approvals.ts";
import type { Plan, PlanDevice, PlanDevices, PlanVerdict } from "../../services/plans/plans.ts";
import { awaitsApply } from "../../services/plans/turns.ts";
import type { PlanContext } from "./context.ts";
import { isLeft } from "./revert.ts";
import { idsWhere, statusOf } from "./status.ts";

const shown = ({ user, time, message }: PlanVerdict): PlanProgress["approvals"][number] => ({
  user,
  time: new Date(time).toISOString(),
  message,
});

export async function progressOf(
  context: PlanContext,
  id: string,
): Promise<{ plan: Plan; devices: PlanDevices; progress: PlanProgress }> {
  const { config, minions, planRuns, plans } = context.services;
  const { plan, devices } = await context.open(id);
  const isAtWork = await planRuns.isAtWork(plan);
  // A run that has ended since the plan was read was not cut off.
  if (plan.run && !isAtWork && (await plans.get(id)).run?.token !== plan.run.token)
    return progressOf(context, id);
  const { run, halt, rejection, settings } = plan;
  const cutOff = run && ({ step: run.step, user: run.user, how: "cut_off", reason: "" } as const);
  const mayGoOn = plan.isComplete && !plan.ended && !plan.isTakingBack;
  const parts = [...devices].map(([device, { part }]) => `${device} ${part}`).sort();
  const progress: PlanProgress = {
    id,
    status: statusOf(plan, devices, isAtWork),
    digest: digestOf(plan, devices),
    revision: sha256(JSON.stringify([plan.isComplete, parts])).slice(0, 16),
    approvals_needed: approvalsNeeded(config().plan_approvals, minions, plan, devices),
    approvals: approvalsOf(plan, devices).map(shown),
    rejection: rejection ? shown(rejection) : null,
    running: run && isAtWork ? { user: run.user, stopped_by: run.stoppedBy ?? null } : null,
    halt: isAtWork ? null : (halt ?? cutOff ?? null),
    settings: settings ? ({ ...settings } as PlanProgress["settings"]) : null,
    to_apply: mayGoOn
      ? sortedNaturally(idsWhere(devices, (each) => awaitsApply(each) || each.step === "apply"))
      : null,
    to_revert: sortedNaturally(idsWhere(devices, isLeft)),
    devices: mapping(
      sortedNaturally(devices.keys()).map((device) => [
        device,
        deviceProgress(devices.get(device)!, isAtWork ? run?.token : undefined, settings?.settle ?? 0),
      ]),
    ) as PlanProgress["devices"],
  };
  return { plan, devices, progress };
}

/** `token` is that of the run that is at work. A stage that another run left is no longer true. */
function deviceProgress(device: PlanDevice, token: string | undefined, settle: number): DeviceProgress {
  const { status, comment, changed, lost, watched } = device;
  const stage = device.stage?.token === token ? device.stage : undefined;
  const current = (guard: GuardResult): GuardResult =>
    guard.result === "watching" && stage?.name !== "watching" ? { ...guard, result: "skipped" } : guard;
  return {
    status,
    comment,
    ...(changed !== undefined && { changed }),
    ...(lost && { lost }),
    ...(stage && { stage: stage.name }),
    ...(stage?.name === "watching" && {
      settle_left: Math.max(0, Math.round(settle - (Date.now() - stage.since) / 1000)),
    }),
    // What a proxy that has not been heard since made of its guards is not known.
    ...(watched && (stage || status !== "unknown") && { watched: watched.map(current) }),
  };
}
