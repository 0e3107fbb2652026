// Applies a plan, or goes on with one that was interrupted.
import { isDeepStrictEqual } from "node:util";
import { ArgumentError, CommandError, DeniedError } from "../../../base/errors.ts";
import { logFailure } from "../../../base/log.ts";
import { DEFAULT_SETTLE_SECONDS } from "../../../protocol/plan.ts";
import type { DeviceReport } from "../../../protocol/plan.ts";
import type { DeviceOutcome } from "../../../protocol/progress.ts";
import { ineffectiveOption } from "../../../protocol/rollout.ts";
import { runInScope } from "../../../runtime/scope.ts";
import type { ApplySettings, Plan, PlanDevices } from "../../services/plans/plans.ts";
import { awaitsApply } from "../../services/plans/turns.ts";
import type { RolloutObserver } from "../rollout/rollout.ts";
import { groupsOf } from "../rollout/spread.ts";
import { askToStop, stopSignal } from "../rollout/stop.ts";
import { checkDevices, isOpen } from "./check.ts";
import { answerOf, named, NEVER } from "./context.ts";
import type { PlanContext } from "./context.ts";
import { skipPlanned, takeBack } from "./revert.ts";
import { checkApproved, checkDigest } from "./review.ts";
import { checkNotEnded, idsIn, idsWhere, isAllApplied, statusOf } from "./status.ts";

/** With `test`, it only reads the devices. `digest` is the one that the user was shown. Gives why nothing was sent, if a device kept it from that. */
export async function applyPlan(
  context: PlanContext,
  id: string,
  given: Partial<ApplySettings>,
  { test, digest }: { test: boolean; digest?: string },
): Promise<string | undefined> {
  const { run, services } = context;
  const { plans, planRuns } = services;
  const opened = await context.open(id);
  checkNotEnded(opened.plan);
  const settings = settingsOf(opened.plan, given);
  // Which devices go together tells what their pillar holds.
  if (
    given.spread_by !== undefined &&
    context.barredAmong({ fun: "pillar.items" }, opened.devices.keys()).length > 0
  )
    throw new DeniedError(
      `${run.user} may not give spread_by: that needs a rule for pillar.items in external_auth`,
    );
  const ids = test ? [] : idsWhere(opened.devices, ({ isChange }) => isChange === true);
  return planRuns.during({ plan: id, step: "apply", user: run.user, ids }, async (plan, token) => {
    checkNotEnded(plan);
    let devices = await plans.devicesOf(id);
    checkDigest(plan, devices, digest);
    const mayGoOn = !plan.isTakingBack && !hasFailed(devices, settings);
    if (mayGoOn && !test) checkApproved(context, plan, devices);
    // A refresh may have come in between.
    if (!test && idsWhere(devices, ({ isChange }) => isChange === true).join() !== ids.join())
      throw new CommandError(`the plan ${id} has just been refreshed; review it again`);
    devices = await checkDevices(
      context,
      id,
      idsWhere(devices, (each) => each.step !== undefined || (mayGoOn && isOpen(each))),
    );
    const isDue = mayGoOn && !hasFailed(devices, settings);
    const obstacle = isDue ? obstacleIn(plan, devices) : undefined;
    if (obstacle !== undefined && !test) await context.record(id, "refused", { comment: obstacle });
    if (obstacle !== undefined || test) return obstacle;
    await context.record(id, "started", { ...settings });
    if (isDue && !isAllApplied(devices)) {
      await plans.amend(id, () => ({ settings }));
      await rollOut(context, id, token, settings, devices).catch(async (error: unknown) => {
        // Such as a spread_by that no device has, which must not hold for the next try.
        if (isDeepStrictEqual(await plans.devicesOf(id), devices))
          await plans.amend(id, () => ({ settings: plan.settings }));
        throw error;
      });
    }
    return void (await conclude(context, id, token, settings));
  });
}

/** What was given the first time holds for the rest, unless it is given anew. */
function settingsOf({ settings: earlier }: Plan, given: Partial<ApplySettings>): ApplySettings {
  const chosen = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const settings = { settle: DEFAULT_SETTLE_SECONDS, all_or_nothing: false, ...earlier, ...chosen };
  const idle = ineffectiveOption(settings);
  if (idle)
    throw new ArgumentError(
      `'${idle}' needs batch, canary or spread_by: without one, all devices start at once`,
    );
  return settings;
}

const budgetOf = ({ max_failures = 1, all_or_nothing }: ApplySettings): number =>
  all_or_nothing ? 1 : Math.max(1, max_failures);

/** Whether what has happened so far ends the plan. A device that was only cut off says nothing against the change. */
function hasFailed(devices: PlanDevices, settings: ApplySettings): boolean {
  const failures = idsIn(
    devices,
    "failed",
    ...(settings.all_or_nothing ? (["reverted"] as const) : []),
  ).length;
  const isCanary = idsIn(devices, "applied").length < (settings.canary ?? 0);
  return (
    idsWhere(devices, ({ lost }) => lost !== undefined).length > 0 ||
    failures >= (isCanary ? 1 : budgetOf(settings))
  );
}

function obstacleIn({ id }: Plan, devices: PlanDevices): string | undefined {
  const [stale, unread] = [idsIn(devices, "stale"), idsIn(devices, "not_attempted", "unknown")];
  const reasons = [
    ...(stale.length > 0
      ? [`The config of ${named(stale)} has changed; run plan.refresh ${id}, and review it again.`]
      : []),
    ...(unread.length > 0 ? [`${named(unread)} cannot take its part now.`] : []),
  ];
  return reasons.length === 0 ? undefined : `Nothing was sent to any device. ${reasons.join(" ")}`;
}

async function rollOut(
  context: PlanContext,
  id: string,
  token: string,
  settings: ApplySettings,
  devices: PlanDevices,
): Promise<void> {
  const { run, services } = context;
  const reasons = heldBack(context, devices, settings.spread_by);
  const ids = idsWhere(devices, awaitsApply).filter((device) => !reasons.has(device));
  const canary = (settings.canary ?? 0) - idsIn(devices, "applied").length;
  const max_failures = budgetOf(settings) - idsIn(devices, "failed").length;
  // Those that have begun are waited for, whatever becomes of the caller.
  const gone = new AbortController().signal;
  const stop = stopSignal(run.gone);
  if (stop.aborted) askToStop(gone);
  stop.addEventListener("abort", () => askToStop(gone), { once: true });
  let done = 0;
  const tell = (): void => run.onStatus?.(`Applying: ${done} of ${ids.length} done`);
  const observer: RolloutObserver = {
    timeout: run.timeout,
    gone,
    ignoresSources: true,
    judge: verdictOn,
    onProgress(progress) {
      if (!("id" in progress)) return;
      const answer = answerOf<DeviceReport>(progress);
      done++;
      if ("failure" in answer) reasons.set(progress.id, answer.failure);
      else if (answer.value.status === "unknown") reasons.set(progress.id, answer.value.comment);
      // Its turn is no longer followed, though those of others may go on for long.
      if (reasons.has(progress.id))
        services.plans
          .amendDevice(id, progress.id, ({ stage }) => stage && { stage: undefined })
          .catch(logFailure(`The stage of ${progress.id} in the plan ${id} is not stored`));
      tell();
    },
  };
  tell();
  const options = { ...settings, canary: canary > 0 ? canary : undefined, max_failures };
  const request = context.requestFor(id, ids, "commit", { token });
  const skipped = await runInScope(undefined, () => services.rollouts.run(request, options, observer));
  for (const [device, reason] of skipped ?? []) reasons.set(device, `Not attempted, because ${reason}.`);
  await Promise.all(
    [...reasons].map(([device, comment]) =>
      services.plans.amendDevice(id, device, (row) =>
        row.step ? { comment } : awaitsApply(row) ? { status: "not_attempted", comment } : undefined,
      ),
    ),
  );
}

/** The partners of devices that failed in an earlier run, each with the reason. A rollout knows only its own failures. */
function heldBack(
  { services }: PlanContext,
  devices: PlanDevices,
  key: string | undefined,
): Map<string, string> {
  const [failed, waiting] = [idsIn(devices, "failed"), idsWhere(devices, awaitsApply)];
  if (key === undefined || failed.length === 0) return new Map();
  const groups = groupsOf(services.minions, [...failed, ...waiting], key);
  const failedIn = new Map(
    failed.flatMap((device) => groups.get(device)!.map((group) => [group, device] as const)),
  );
  return new Map(
    waiting.flatMap((device) => {
      const partner = groups
        .get(device)!
        .map((group) => failedIn.get(group))
        .find(Boolean);
      return partner === undefined
        ? []
        : [[device, `Not attempted, because its partner ${partner} failed.`] as const];
    }),
  );
}

function verdictOn(outcome: DeviceOutcome): "ok" | "failed" | "fatal" {
  const answer = answerOf<DeviceReport>(outcome);
  if ("failure" in answer) return "failed";
  const { status, lost } = answer.value;
  // A proxy says `unknown` of a device that it could not reach after the change.
  return lost || status === "unknown" ? "fatal" : status === "applied" ? "ok" : "failed";
}

async function conclude(
  context: PlanContext,
  id: string,
  token: string,
  settings: ApplySettings,
): Promise<void> {
  const { run, services } = context;
  const { plans } = services;
  let devices = await plans.devicesOf(id);
  const plan = await plans.get(id);
  const hasBegun = idsIn(devices, "applied", "failed", "reverted", "unknown").length > 0;
  // A caller that is merely gone may come back, and go on.
  const isGivenUp = hasFailed(devices, settings) || (hasBegun && !isAllApplied(devices) && !run.gone.aborted);
  const takesBack = plan.isTakingBack || (settings.all_or_nothing && isGivenUp);
  if (takesBack) {
    await plans.amend(id, () => ({ isTakingBack: true }));
    const unknown = idsIn(devices, "unknown");
    if (unknown.length > 0) devices = await checkDevices(context, id, unknown, NEVER);
    devices = await takeBack(context, id, devices, { token, allow_lockout: true }, NEVER);
  }
  const isOver = takesBack || hasFailed(devices, settings) || idsWhere(devices, awaitsApply).length === 0;
  const isKnown = idsIn(devices, "unknown").length === 0;
  const isApplied = !takesBack && isAllApplied(devices);
  if (isOver && isKnown) await skipPlanned(context, id, devices, "the plan had failed");
  const ended = isOver && isKnown ? (isApplied ? "applied" : "failed") : undefined;
  const status = statusOf(await plans.amend(id, () => ({ ended })), devices, false);
  await context.record(id, "finished", { status });
}

export async function stopPlan(context: PlanContext, id: string): Promise<void> {
  const { plans, planRuns } = context.services;
  const { plan } = await context.open(id);
  const isChanging = plan.run?.step === "apply" || plan.run?.step === "revert";
  if (!isChanging || !(await planRuns.isAtWork(plan)))
    throw new CommandError(`the plan ${id} is not being applied or reverted`);
  await plans.amend(id, ({ run }) => (run ? { run: { ...run, stoppedBy: context.run.user } } : {}));
  await context.record(id, "stopped");
}
