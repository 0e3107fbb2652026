// Where a plan stands and what comes next, in words.
import type { VNode } from "preact";
import type { PlanProgress } from "../../client/results/plans.ts";
import { fitsInUrl, links } from "../app/links.ts";
import { LinkButton } from "../ui/button.tsx";
import { Note } from "../ui/states.tsx";
import type { Tone } from "../ui/status.tsx";
import { counted } from "../ui/words.ts";
import { SOURCES } from "./draft.ts";
import { whyNotApply, whyNotApprove } from "./rules.ts";
import { lacks, sentence } from "./steps.ts";
import type { OpenPlan } from "./use-plan.ts";

type Told = [Tone, string] | undefined;

export function Standing({ plan }: { plan: OpenPlan }): VNode {
  const [halt, standing] = [haltOf(plan.progress), standingOf(plan)];
  return (
    <>
      {halt && <Note tone={halt[0]}>{halt[1]}</Note>}
      {standing && (
        <Note tone={standing[0]} action={planAgain(plan)}>
          {standing[1]}
        </Note>
      )}
    </>
  );
}

/** Leads from a plan that failed to the form, which has what was typed if this tab made the plan. */
function planAgain({ review, progress: { id, status, devices } }: OpenPlan): VNode | undefined {
  const from = Object.entries(SOURCES).find(([, { fun }]) => fun === review.fun)?.[0];
  if (status !== "failed" || !from || lacks("plan.create")) return undefined;
  const tgt = Object.keys(devices).join(",");
  const target = fitsInUrl(tgt) ? { tgt, tgt_type: "list" } : {};
  return <LinkButton href={links.newPlan({ ...target, from, after: id })}>Plan again</LinkButton>;
}

function haltOf({ halt, status }: PlanProgress): Told {
  if (!halt || status === "rejected") return undefined;
  const { step, user, how, reason } = halt;
  if (how === "refused")
    return ["bad", `The last ${step}, by ${user}, did not go through. ${sentence(reason)}`];
  // The proxies may have finished it all the same.
  if (status === (step === "revert" ? "reverted" : "applied")) return undefined;
  if (how === "stopped") return ["warn", `Stopped by ${user}.`];
  return ["bad", `The last ${step}, by ${user}, was cut off: its master stopped.`];
}

function standingOf(plan: OpenPlan): Told {
  const { status, running, rejection, settings, approvals, approvals_needed, to_apply, to_revert } =
    plan.progress;
  const devices = Object.values(plan.progress.devices);
  const unknown = devices.filter((each) => each.status === "unknown").length;
  const left =
    to_revert.length === 0
      ? "No device has its change."
      : `Its change is${unknown > 0 ? ", or may be," : ""} in effect on ${counted(to_revert.length, "device")}.`;
  if (running?.stopped_by)
    return ["warn", `${running.stopped_by} has stopped it. Devices that have begun finish their turn.`];
  switch (status) {
    case "creating":
    case "refreshing":
      return ["busy", "Making a dry run on each device. Nothing is changed."];
    case "applying":
    case "reverting":
      return ["busy", `${running?.user} is ${status} this plan. It goes on if you close this page.`];
    case "planned": {
      const missing = approvals_needed - approvals.length;
      if (missing <= 0)
        return ["info", `Nothing has been changed yet. ${whyNotApply(plan) || "It can be applied."}`];
      const need = counted(missing, approvals.length > 0 ? "more approval" : "approval");
      return ["info", `It needs ${need} before it can be applied. ${whyNotApprove(plan) || ""}`];
    }
    case "stale":
      if (plan.progress.halt) return undefined;
      return [
        "warn",
        "A device's config has changed since this was planned. Refresh the plan, and review it again.",
      ];
    case "interrupted": {
      const next = to_apply
        ? "Apply goes on from there, and changes no device twice."
        : "Revert finishes taking it back.";
      const open = unknown > 0 ? `How it ended on ${counted(unknown, "device")} is not known. ` : "";
      return [unknown > 0 ? "bad" : "warn", `It did not run to its end. ${open}${left} ${next}`];
    }
    case "failed":
      return [
        "bad",
        settings
          ? `The plan failed, and cannot be applied further. ${left}`
          : "The plan failed before anything was changed. Mend the cause, and create a new one.",
      ];
    case "rejected":
      return [
        "neutral",
        `Rejected by ${rejection?.user}${rejection?.message ? `: ${sentence(rejection.message)}` : "."} ${left}`,
      ];
    case "unchanged":
      return ["neutral", "No device has anything to change."];
    default:
      return undefined;
  }
}
