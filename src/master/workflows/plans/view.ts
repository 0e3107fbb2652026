// A plan as its users are shown it.
import { getOrCreate, groupBy } from "../../../base/maps.ts";
import { isSameUser } from "../../../base/user-name.ts";
import { sortedNaturally } from "../../../base/values/key-order.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import type { PlanSummary } from "../../../client/results/plans.ts";
import type { DeviceView, PlanView } from "../../../render/plan.ts";
import { approvalsNeeded, approvalsOf } from "../../services/plans/approvals.ts";
import type { Plan, PlanDevices } from "../../services/plans/plans.ts";
import { gather } from "../../store/large-results.ts";
import type { PlanContext } from "./context.ts";
import { progressOf } from "./progress.ts";
import { statusOf } from "./status.ts";

const iso = (time: number): string => new Date(time).toISOString();

export async function viewOf(context: PlanContext, id: string): Promise<PlanView> {
  const { plan, devices, progress } = await progressOf(context, id);
  const reviews = await context.services.plans.reviewsOf(id, devices);
  // A digest of a secret could be guessed at, so it is only numbered.
  const variants = new Map<string, number>();
  const deviceView = (device: string): DeviceView => {
    const {
      diff = "",
      commands = [],
      undo = [],
      unverified = [],
      notes = [],
      whyNoTimer,
      unmasked,
      guards = [],
    } = reviews.get(device) ?? {};
    const timer = diff !== "" && whyNoTimer === undefined;
    return {
      ...progress.devices[device]!,
      ...{ diff, commands, undo, unverified, notes, timer },
      ...(whyNoTimer !== undefined && { why_no_timer: whyNoTimer }),
      guards: guards.filter((name) => plan.guards.includes(name) || (timer && name === "login")),
      ...(unmasked && { variant: getOrCreate(variants, unmasked, () => variants.size + 1) }),
    };
  };
  const { author, message, ticket, tgt, tgt_type, fun, arg, files, guards, checks } = plan;
  return {
    ...progress,
    ...{ time: iso(plan.time), author, message, ticket, tgt, tgt_type, fun, arg, files, guards, checks },
    ...(plan.commits && { commits: plan.commits }),
    may_lose: plan.mayLose,
    devices: mapping(
      sortedNaturally(devices.keys()).map((device) => [device, deviceView(device)]),
    ) as PlanView["devices"],
  };
}

/** The newest of those on whose devices the user has rights. */
export async function listPlans(
  context: PlanContext,
  wanted: { status?: string; to_approve: boolean; limit: number },
): Promise<Mapping> {
  const { plans } = context.services;
  const all = (await gather(plans.headers.scan())).map(([, plan]) => plan).sort((a, b) => b.time - a.time);
  const found: [string, PlanSummary][] = [];
  for (const plan of all) {
    if (found.length === wanted.limit) break;
    if (wanted.to_approve && (plan.ended || isSameUser(plan.author, context.run.user))) continue;
    const devices = await plans.devicesOf(plan.id);
    if (!context.maySee(plan, devices)) continue;
    const summary = await summaryOf(context, plan, devices);
    if (summary.status === (wanted.status ?? summary.status) && (summary.to_approve || !wanted.to_approve))
      found.push([plan.id, summary]);
  }
  return mapping(found);
}

async function summaryOf(context: PlanContext, plan: Plan, devices: PlanDevices): Promise<PlanSummary> {
  const { config, minions, planRuns } = context.services;
  const { time, author, message, ticket, tgt, fun } = plan;
  const status = statusOf(plan, devices, await planRuns.isAtWork(plan));
  const counts = [...groupBy([...devices.values()], (device) => device.status)].map(
    ([name, some]) => [name, some.length] as const,
  );
  const approved_by = approvalsOf(plan, devices).map(({ user }) => user);
  const approvals_needed = approvalsNeeded(config().plan_approvals, minions, plan, devices);
  return {
    ...{ status, time: iso(time), author, message, ticket, tgt, fun },
    devices: Object.fromEntries(counts),
    approved_by,
    approvals_needed,
    to_approve:
      (status === "planned" || (status === "interrupted" && !plan.ended)) &&
      approved_by.length < approvals_needed &&
      ![author, ...approved_by].some((user) => isSameUser(user, context.run.user)),
  };
}

/** Oldest first. A limited user gets the lines of plans that they may see, and of their own direct pushes. */
export async function auditLines(
  context: PlanContext,
  id: string | undefined,
  limit: number,
): Promise<Mapping[]> {
  const isOpen = new Map<string | undefined, boolean>();
  const lines: Mapping[] = [];
  for await (const line of context.services.audit.read(id)) {
    if (context.isLimited && !isOpen.has(line.plan))
      isOpen.set(
        line.plan,
        line.plan !== undefined &&
          (await context.open(line.plan).then(
            () => true,
            () => false,
          )),
      );
    if (!context.isLimited || isOpen.get(line.plan) || (!line.plan && line.user === context.run.user))
      lines.push(line);
    if (lines.length === limit) break;
  }
  if (id !== undefined && lines.length === 0) await context.open(id);
  return lines.reverse();
}
