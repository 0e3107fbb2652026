// Why a step cannot be taken. The master decides; this only explains.
import { isSameUser } from "../../base/user-name.ts";
import { userName } from "../data/session.ts";
import { counted } from "../ui/words.ts";
import { lacks } from "./steps.ts";
import type { OpenPlan } from "./use-plan.ts";

const isUser = (name: string): boolean => isSameUser(name, userName.value);

function whyNotNow({ progress: { running, to_apply, status } }: OpenPlan): string | false {
  if (running) return `${running.user} is ${status} this plan.`;
  if (!to_apply) return "The plan has ended.";
  return status === "stale" && "The plan is stale. Refresh it first.";
}

export function whyNotApprove(plan: OpenPlan): string | false {
  return (
    whyNotNow(plan) ||
    (isUser(plan.review.author) && "You are its author, so someone else must approve it.") ||
    (plan.progress.approvals.some(({ user }) => isUser(user)) && "You have approved it.") ||
    lacks("plan.approve")
  );
}

export function whyNotApply(plan: OpenPlan): string | false {
  const { approvals, approvals_needed: needed } = plan.progress;
  return (
    whyNotNow(plan) ||
    (approvals.length < needed && `It needs ${counted(needed, "approval")}, and has ${approvals.length}.`) ||
    lacks("plan.apply")
  );
}
