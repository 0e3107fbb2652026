// A plan as its users are shown it.
import { groupBy } from "../../../base/maps.ts";
import { sortedNaturally } from "../../../base/values/key-order.ts";
import { mapping } from "../../../base/values/value.ts";
import type { Mapping } from "../../../base/values/value.ts";
import type { DeviceView, PlanView } from "../../../render/plan.ts";
import { approvalsNeeded, approvalsOf, digestOf } from "../../services/plans/approvals.ts";
import type { Plan, PlanDevices, PlanVerdict } from "../../services/plans/plans.ts";
import { gather } from "../../store/large-results.ts";
import type { PlanContext } from "./context.ts";
import { statusOf } from "./status.ts";

const iso = (time: number): string => new Date(time).toISOString();
const shown = ({ user, time, message }: PlanVerdict): PlanView["approvals"][number] => ({
  user,
  time: iso(time),
  message,
});

export async function viewOf(context: PlanContext, id: string): Promise<PlanView> {
  const { config, minions, planRuns, plans } = context.services;
  const { plan, devices } = await context.open(id);
  const reviews = await plans.reviewsOf(id, devices);
  const deviceView = (device: string): DeviceView => {
    const { status, comment, changed, lost } = devices.get(device)!;
    const {
      diff = "",
      commands = [],
      undo = [],
      unverified = [],
      notes = [],
      whyNoTimer,
      guards = [],
    } = reviews.get(device) ?? {};
    const timer = diff !== "" && whyNoTimer === undefined;
    return {
      ...{ status, comment, diff, commands, undo, unverified, notes, timer },
      ...(whyNoTimer !== undefined && { why_no_timer: whyNoTimer }),
      guards: guards.filter((name) => plan.guards.includes(name) || (timer && name === "login")),
      ...(changed !== undefined && { changed }),
      ...(lost && { lost }),
    };
  };
  const { author, message, ticket, tgt, tgt_type, fun, arg, files, guards, checks, rejection } = plan;
  return {
    id,
    status: statusOf(plan, devices, await planRuns.isAtWork(plan)),
    ...{ time: iso(plan.time), author, message, ticket, tgt, tgt_type, fun, arg, files, guards, checks },
    ...(plan.commits && { commits: plan.commits }),
    may_lose: plan.mayLose,
    digest: digestOf(plan, devices),
    approvals_needed: approvalsNeeded(config().plan_approvals, minions, plan, devices),
    approvals: approvalsOf(plan, devices).map(shown),
    rejection: rejection ? shown(rejection) : null,
    devices: mapping(
      sortedNaturally(devices.keys()).map((device) => [device, deviceView(device)]),
    ) as PlanView["devices"],
  };
}

/** The newest of those on whose devices the user has rights. */
export async function listPlans(
  context: PlanContext,
  wanted: string | undefined,
  limit: number,
): Promise<Mapping> {
  const { config, minions, planRuns, plans } = context.services;
  const all = (await gather(plans.headers.scan())).map(([, plan]) => plan).sort((a, b) => b.time - a.time);
  const found: [string, Mapping][] = [];
  for (const plan of all) {
    if (found.length === limit) break;
    const devices = await plans.devicesOf(plan.id);
    const status = statusOf(plan, devices, await planRuns.isAtWork(plan));
    if (!context.maySee(plan, devices) || status !== (wanted ?? status)) continue;
    const approvals_needed = approvalsNeeded(config().plan_approvals, minions, plan, devices);
    found.push([plan.id, { status, ...summaryOf(plan, devices), approvals_needed }]);
  }
  return mapping(found);
}

function summaryOf(plan: Plan, devices: PlanDevices): Mapping {
  const { time, author, message, ticket, tgt, fun } = plan;
  const counts = [...groupBy([...devices.values()], ({ status }) => status)].map(
    ([status, some]) => [status, some.length] as const,
  );
  const approved_by = approvalsOf(plan, devices).map(({ user }) => user);
  return {
    time: iso(time),
    author,
    message,
    ticket,
    tgt,
    fun,
    devices: Object.fromEntries(counts),
    approved_by,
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
