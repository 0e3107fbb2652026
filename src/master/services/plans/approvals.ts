// What `plan_approvals` asks of a plan, and which of its approvals count.
import { sha256 } from "../../../base/files.ts";
import type { ApprovalRule } from "../../../settings/plan-approvals.ts";
import type { Minions } from "../minions/minions.ts";
import type { Plan, PlanDevices } from "./plans.ts";

/** The rules that hold for any of these. A device that may match counts as one that does. */
export function rulesFor(rules: ApprovalRule[], minions: Minions, ids: string[]): ApprovalRule[] {
  const candidates = rules.length === 0 ? [] : ids.map((id) => minions.candidate(id));
  return rules.filter(({ target }) => {
    const { matched, undecided } = target.sort(candidates);
    return matched.length + undecided.length > 0;
  });
}

export function approvalsNeeded(
  rules: ApprovalRule[],
  minions: Minions,
  { minApprovals = 0 }: Plan,
  devices: PlanDevices,
): number {
  const changed = [...devices].flatMap(([id, { isChange }]) => (isChange ? id : []));
  return Math.max(minApprovals, ...rulesFor(rules, minions, changed).map(({ approvals }) => approvals));
}

/** Of all that an approval stands for. */
export function digestOf({ id, guards, mayLose, checks }: Plan, devices: PlanDevices): string {
  const parts = [...devices].map(([device, { fingerprint }]) => `${device} ${fingerprint}`).sort();
  return sha256(JSON.stringify([id, guards, mayLose, checks, parts])).slice(0, 16);
}

export function approvalsOf(plan: Plan, devices: PlanDevices): Plan["approvals"] {
  const digest = digestOf(plan, devices);
  return plan.approvals.filter((approval) => approval.digest === digest);
}
