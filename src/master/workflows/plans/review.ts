// Approving and rejecting a plan.
import { CommandError } from "../../../base/errors.ts";
import { maskSecrets } from "../../../base/secrets/masker.ts";
import { isSameUser } from "../../../base/user-name.ts";
import { approvalsNeeded, approvalsOf, digestOf } from "../../services/plans/approvals.ts";
import type { Plan, PlanDevices, PlanVerdict } from "../../services/plans/plans.ts";
import type { PlanContext } from "./context.ts";
import { checkNotEnded } from "./status.ts";

const verdictOf = ({ run }: PlanContext, message: string): PlanVerdict => ({
  user: run.user,
  time: Date.now(),
  message: maskSecrets(message),
});

/** `seen` is the digest that the reviewer was shown. */
export async function approve(
  context: PlanContext,
  id: string,
  message: string,
  seen: string | undefined,
): Promise<void> {
  const { plan, devices } = await context.open(id);
  const verdict = verdictOf(context, message);
  const digest = digestOf(plan, devices);
  checkNotEnded(plan);
  if (isSameUser(verdict.user, plan.author))
    throw new CommandError(
      `${verdict.user} is the author of the plan ${id}, so someone else must approve it`,
    );
  checkDigest(plan, devices, seen);
  await context.record(id, "approved", { digest, message: verdict.message });
  await context.services.plans.amend(id, ({ approvals }) => ({
    approvals: [...approvals.filter(({ user }) => !isSameUser(user, verdict.user)), { ...verdict, digest }],
  }));
}

export async function reject(context: PlanContext, id: string, message: string): Promise<void> {
  const { plans, planRuns } = context.services;
  const { plan } = await context.open(id);
  const rejection = verdictOf(context, message);
  const isAtWork = await planRuns.isAtWork(plan);
  await plans.amend(id, (now) => {
    checkNotEnded(now);
    if (now.run?.step === "apply" && (isAtWork || now.run.token !== plan.run?.token))
      throw new CommandError(`the plan ${id} is being applied; plan.stop stops that`);
    return { rejection, ended: "rejected" };
  });
  await context.record(id, "rejected", { message: rejection.message });
}

export function checkDigest(plan: Plan, devices: PlanDevices, seen: string | undefined): void {
  const digest = digestOf(plan, devices);
  if (seen === undefined || seen === digest) return;
  throw new CommandError(
    `the plan ${plan.id} now has the digest ${digest}, and not ${seen.slice(0, 40)}; review it again`,
  );
}

export function checkApproved({ services }: PlanContext, plan: Plan, devices: PlanDevices): void {
  const needed = approvalsNeeded(services.config().plan_approvals, services.minions, plan, devices);
  const given = approvalsOf(plan, devices).length;
  if (given >= needed) return;
  throw new CommandError(
    `the plan ${plan.id} needs ${needed} approval${needed === 1 ? "" : "s"} and has ${given}; someone other than ${plan.author} must run plan.approve ${plan.id}`,
  );
}
