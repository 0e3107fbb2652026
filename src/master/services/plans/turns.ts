// The master's side of a device's turn. It hands a change out once, and stores what the device's journal says of it.
import { CommandError } from "../../../base/errors.ts";
import { maskValue } from "../../../base/secrets/masker.ts";
import type { DeviceReport, GuardResult, PlanOrders, TurnStage, TurnStep } from "../../../protocol/plan.ts";
import type { AuditTrail } from "./audit.ts";
import type { Plan, PlanDevice, Plans } from "./plans.ts";

export interface TurnServices {
  audit: AuditTrail;
  plans: Plans;
}

export const awaitsApply = ({ status, isChange }: PlanDevice): boolean =>
  isChange === true && (status === "planned" || status === "not_attempted" || status === "stale");

export const awaitsRevert = ({ made, step }: PlanDevice): boolean => made !== undefined && step === undefined;

export async function putPart(
  { plans }: TurnServices,
  planId: string,
  id: string,
  part: Uint8Array,
): Promise<string> {
  const { step } = (await plans.get(planId)).run ?? {};
  if (step === "create" || step === "refresh") return plans.putPart(planId, id, part);
  throw new CommandError(`the plan ${planId} is not being created or refreshed`);
}

export async function ordersFor({ plans }: TurnServices, planId: string, id: string): Promise<PlanOrders> {
  return orders(plans, await plans.get(planId), id, await plans.device(planId, id));
}

export async function beginTurn(
  { audit, plans }: TurnServices,
  { plan: planId, token, wave }: { plan: string; token: string; wave: string },
  id: string,
): Promise<PlanOrders> {
  const plan = await plans.get(planId);
  const { run } = plan;
  if (run?.token !== token)
    throw new CommandError(`the master has not ordered this turn of the plan ${planId}`);
  if (run.stoppedBy !== undefined && !plan.isTakingBack)
    throw new CommandError(`${run.stoppedBy} stopped the plan`);
  const [step, { user }] = [plan.isTakingBack || run.step === "revert" ? "revert" : "apply", run] as const;
  // The token of a master that has died stays until the next run.
  if (step === "apply" && plan.ended) throw new CommandError(`the plan ${planId} has ended`);
  const device = await plans.amendDevice(planId, id, (before) => {
    if (!(step === "apply" ? awaitsApply(before) : awaitsRevert(before)))
      throw new CommandError(`it has had its turn in the plan ${planId}, and is ${before.status}`);
    const comment = `Its ${step === "apply" ? "change" : "revert"} has begun, and its proxy has not yet said how that ended.`;
    return {
      status: "unknown",
      comment,
      changed: undefined,
      step,
      user,
      was: before.status,
      stage: { name: step === "apply" ? "changing" : "taking_back", since: Date.now(), token },
      ...(step === "apply" && { wave, watched: undefined }),
    };
  });
  const [found] = await Promise.all([
    orders(plans, plan, id, device),
    audit.record({ plan: planId, action: step === "apply" ? "applying" : "reverting", user, id }),
  ]);
  return found;
}

export async function noteStage(
  { plans }: TurnServices,
  { plan, stage: name, watched }: { plan: string; stage: TurnStage; watched: GuardResult[] },
  id: string,
): Promise<void> {
  await plans.amendDevice(plan, id, ({ step, stage }) =>
    step === "apply" && stage
      ? { stage: { ...stage, name, since: Date.now() }, watched: shownResults(watched, id) }
      : undefined,
  );
}

/** The store would give back null for a count that is undefined. */
const shownResults = (watched: GuardResult[], id: string): GuardResult[] =>
  watched.map(({ name, result, count }) => ({
    name: maskValue(name, { about: [id] }),
    result,
    ...(count !== undefined && { count }),
  }));

/** An ending that comes again, or for a plan that is gone, is dropped. */
export async function endTurn(
  { audit, plans }: TurnServices,
  { plan, step, report, made }: { plan: string; step: TurnStep; report: DeviceReport; made?: Uint8Array },
  id: string,
): Promise<void> {
  const begun = await plans.device(plan, id);
  if (begun?.step !== step) return;
  const { comment, changed, lost = begun.lost } = report;
  // A revert that did nothing leaves a device that had failed so.
  const status = step === "revert" && report.status === "applied" ? (begun.was ?? "applied") : report.status;
  const shown = maskValue({ comment, changed: changed ?? "" }, { about: [id] });
  // The line comes first: after a crash the proxy tells the ending again, and a line twice is better than none.
  const [name] = await Promise.all([
    made && plans.putPart(plan, id, made),
    audit.record({
      plan,
      action: step === "revert" && status === "applied" ? "not_reverted" : status,
      user: begun.user!,
      id,
      comment: shown.comment,
      ...(lost && { lost }),
    }),
  ]);
  await plans.amendDevice(plan, id, (device) => {
    if (device.step !== step) return undefined;
    const stays = step === "revert" && status !== "reverted" ? device.made : undefined;
    return {
      status,
      comment: shown.comment,
      changed: shown.changed || undefined,
      lost,
      made: name ?? stays,
      step: undefined,
      stage: undefined,
      watched: report.watched ? shownResults(report.watched, id) : device.watched,
    };
  });
}

async function orders(
  plans: Plans,
  plan: Plan,
  id: string,
  device: PlanDevice | undefined,
): Promise<PlanOrders> {
  if (!device) throw new CommandError(`${id} has no part in the plan ${plan.id}`);
  const { guards, mayLose, settings, message, ticket } = plan;
  const { status, step } = device;
  return {
    part: await plans.part(plan.id, id, step === "revert" ? device.made : device.part),
    status,
    ...(step && { step }),
    guards,
    mayLose,
    settle: settings?.settle ?? 0,
    message: [message, ticket && `(${ticket})`].filter(Boolean).join(" "),
  };
}
