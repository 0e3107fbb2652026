// Takes back what a plan has applied, last first.
import { CommandError } from "../../../base/errors.ts";
import { groupBy } from "../../../base/maps.ts";
import type { DeviceReport } from "../../../protocol/plan.ts";
import type { PlanDevices } from "../../services/plans/plans.ts";
import { awaitsRevert } from "../../services/plans/turns.ts";
import { stopSignal } from "../rollout/stop.ts";
import { checkDevices } from "./check.ts";
import { named, NEVER } from "./context.ts";
import type { PlanContext } from "./context.ts";
import { idsIn, idsWhere } from "./status.ts";

export const isLeft = ({ made, step }: { made?: string; step?: string }): boolean =>
  made !== undefined || step !== undefined;

export async function revertPlan(context: PlanContext, id: string, allow_lockout: boolean): Promise<void> {
  const { run, services } = context;
  const { plans, planRuns } = services;
  const { plan, devices: before } = await context.open(id);
  const ids = idsWhere(before, ({ isChange }) => isChange === true);
  // A revert that was cut off has yet to be concluded, though the proxies may have finished it.
  if (
    idsWhere(before, isLeft).length === 0 &&
    !plan.isTakingBack &&
    !plan.isRevertOpen &&
    plan.run?.step !== "revert"
  )
    throw new CommandError(`no device has anything of the plan ${id} to take back`);
  await planRuns.during({ plan: id, step: "revert", user: run.user, ids }, async (_, token) => {
    // From here on it is never applied further.
    await plans.amend(id, ({ ended }) => ({
      ended: ended === "rejected" ? ended : "failed",
      isTakingBack: undefined,
      isRevertOpen: true,
    }));
    await context.record(id, "revert_started");
    const unknown = idsIn(await plans.devicesOf(id), "unknown");
    const known = unknown.length > 0 ? await checkDevices(context, id, unknown) : await plans.devicesOf(id);
    const devices = await takeBack(context, id, known, { token, allow_lockout }, stopSignal(run.gone));
    const isUntouched = idsIn(devices, "reverted").length === 0 && plan.ended === "applied";
    const status = idsWhere(devices, isLeft).length === 0 ? "reverted" : isUntouched ? "applied" : "failed";
    await skipPlanned(context, id, devices, "the plan was reverted");
    const left = idsWhere(devices, isLeft);
    const reason = `It was not taken back on ${named(left)}.`;
    const halt =
      left.length > 0 ? ({ step: "revert", user: run.user, how: "refused", reason } as const) : undefined;
    await plans.amend(id, () => ({ ended: status, isRevertOpen: status !== "reverted", halt }));
    await context.record(id, "finished", { status });
  });
}

/** Devices that were changed together are taken back together, so no two partners are. */
export async function takeBack(
  context: PlanContext,
  id: string,
  devices: PlanDevices,
  orders: { token: string; allow_lockout: boolean },
  stop: AbortSignal,
): Promise<PlanDevices> {
  const { plans } = context.services;
  const waves = groupBy(idsWhere(devices, awaitsRevert), (device) => devices.get(device)!.wave!);
  for (const wave of [...waves.keys()].sort().reverse()) {
    if (stop.aborted) break;
    const request = context.requestFor(id, waves.get(wave)!, "commit", orders);
    const answers = await context.ask<DeviceReport>(request, "Taking back", NEVER);
    await Promise.all(
      [...answers].map(async ([device, answer]) => {
        if ("value" in answer && answer.value.status === "unknown")
          await plans.amendDevice(id, device, ({ step }) => step && { comment: answer.value.comment });
        if ("failure" in answer)
          await plans.amendDevice(id, device, (row) =>
            isLeft(row)
              ? { comment: row.step ? answer.failure : `It was not taken back: ${answer.failure}` }
              : undefined,
          );
      }),
    );
  }
  return plans.devicesOf(id);
}

export async function skipPlanned(
  { services }: PlanContext,
  id: string,
  devices: PlanDevices,
  why: string,
): Promise<void> {
  const skipped = { status: "not_attempted", comment: `Not attempted, because ${why}.` } as const;
  await Promise.all(
    idsIn(devices, "planned").map((device) => services.plans.amendDevice(id, device, () => skipped)),
  );
}
