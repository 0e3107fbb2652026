// What can be done with a plan, and the question that comes before each.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { setParams } from "../app/location.ts";
import { api } from "../data/api.ts";
import { Button } from "../ui/button.tsx";
import type { ButtonLook } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { Checkbox, TextField } from "../ui/form.tsx";
import { toast } from "../ui/toast.tsx";
import { counted } from "../ui/words.ts";
import { ApplyDialog } from "./apply.tsx";
import { whyNotApply, whyNotApprove } from "./rules.ts";
import { lacks, startStep } from "./steps.ts";
import type { OpenPlan } from "./use-plan.ts";

type Step = "Refresh" | "Reject" | "Approve" | "Apply" | "Stop" | "Revert";

interface ActionsProps {
  plan: OpenPlan;
  /** Why what is on the screen cannot be approved or applied. */
  whyNot: string | false;
  reload: () => void;
}

export function PlanActions({ plan, whyNot, reload }: ActionsProps): VNode {
  // A dialog stays open whatever becomes of its button, and keeps the plan as it was when it opened.
  const [open, setOpen] = useState<{ step: Step; shown: OpenPlan }>();
  const { status, running, to_apply, to_revert, approvals, approvals_needed } = plan.progress;
  const isOpen = !running && to_apply !== null && status !== "unchanged" && status !== "applied";
  const isApproved = approvals.length >= approvals_needed;
  const isChanging = status === "applying" || status === "reverting";
  const mayRevert = !running && (to_revert.length > 0 || (status === "interrupted" && !to_apply));
  const reasons: Record<Step, string | false> = {
    Refresh: (!isOpen && "The plan is no longer open.") || lacks("plan.refresh"),
    Reject: (!isOpen && "The plan is no longer open.") || lacks("plan.reject"),
    Approve: whyNot || whyNotApprove(plan),
    Apply: whyNot || whyNotApply(plan),
    Stop:
      (!isChanging && "It has ended.") || (!!running?.stopped_by && "It is stopping.") || lacks("plan.stop"),
    Revert: (!mayRevert && "It cannot be reverted now.") || lacks("plan.revert"),
  };
  const next = status === "stale" ? "Refresh" : isApproved ? "Apply" : "Approve";
  const button = (
    step: Step,
    kind: ButtonLook["kind"] = step === next && !reasons[step] ? "primary" : "plain",
  ): VNode => (
    <Button key={step} kind={kind} whyNot={reasons[step]} onClick={() => setOpen({ step, shown: plan })}>
      {step}
    </Button>
  );
  return (
    <>
      {mayRevert && button("Revert")}
      {isOpen && (["Refresh", "Reject", "Approve", "Apply"] as const).map((step) => button(step))}
      {isChanging && button("Stop", "danger")}
      {open && (
        <StepDialog
          {...open}
          whyNot={changeSince(open.step, open.shown, plan) || reasons[open.step]}
          onClose={() => (setOpen(undefined), reload())}
        />
      )}
    </>
  );
}

function changeSince(step: Step, { progress: shown }: OpenPlan, { progress: now }: OpenPlan): string | false {
  if ((step === "Approve" || step === "Apply") && shown.digest !== now.digest)
    return "The plan changed while this was open. Cancel, and review it again.";
  const key = step === "Apply" ? "to_apply" : step === "Revert" ? "to_revert" : undefined;
  const isOther = key !== undefined && !now.running && shown[key]?.join() !== now[key]?.join();
  return isOther && "Its devices no longer stand as they did when this was opened. Cancel, and look again.";
}

export interface StepProps {
  shown: OpenPlan;
  whyNot: string | false;
  onClose: () => void;
}

function StepDialog({ step, ...props }: StepProps & { step: Step }): VNode {
  const { shown, whyNot, onClose } = props;
  const { id, digest, to_apply, to_revert, settings, status } = shown.progress;
  const [message, setMessage] = useState("");
  const [allowLockout, setAllowLockout] = useState(false);
  if (step === "Apply") return <ApplyDialog {...props} />;
  const send = (fun: string, done: string, kwarg = {}): Promise<void> =>
    api.runner(fun, { kwarg: { id, ...kwarg } }).then(() => toast(done));
  const comment = <TextField label="Comment" value={message} onInput={setMessage} />;
  const open = Object.values(shown.progress.devices).filter((each) =>
    ["planned", "unchanged", "stale", "not_attempted"].includes(each.status),
  );
  const { body, ...question } = {
    Approve: {
      title: "Approve this plan?",
      confirm: `Approve for ${counted(to_apply?.length ?? 0, "device")}`,
      onConfirm: () => send("plan.approve", "Approved.", { digest, message }),
      body: [
        <p>
          You approve the version that you see, <code>{digest}</code>. If a diff or a command changes, your
          approval no longer counts.
        </p>,
        comment,
      ],
    },
    Reject: {
      title: "Reject this plan?",
      confirm: "Reject the plan",
      isDangerous: true,
      onConfirm: () => send("plan.reject", "Rejected.", { message }),
      body: [<p>It can then never be applied. No device is changed.</p>, comment],
    },
    Refresh: {
      title: "Refresh this plan?",
      confirm: `Refresh on ${counted(open.length, "device")}`,
      onConfirm: () => startStep("plan.refresh", id),
      body: (
        <p>
          The same text is planned again on the configs as they are now, and nothing is changed. Approvals
          stay only if no diff or command differs.
        </p>
      ),
    },
    Stop: {
      title: "Stop this plan?",
      confirm: "Stop the plan",
      isDangerous: true,
      onConfirm: () => send("plan.stop", "No further device will begin."),
      body: (
        <p>
          No further device begins. Those that have begun finish their turn.{" "}
          {settings?.all_or_nothing && status === "applying" && (
            <strong>It is all or nothing, so every device that has the change is then taken back.</strong>
          )}
        </p>
      ),
    },
    Revert: {
      title: "Revert this plan?",
      confirm: to_revert.length > 0 ? `Revert ${counted(to_revert.length, "device")}` : "Finish the revert",
      isDangerous: true,
      onConfirm: () =>
        startStep("plan.revert", id, { allow_lockout: allowLockout }).then(() =>
          setParams({ tab: "devices" }),
        ),
      body: [
        <p>
          <DeviceList ids={to_revert} />
        </p>,
        <p>
          The change is taken back, last first, and saved. No guards watch it. The plan can never be applied
          again.
        </p>,
        <Checkbox
          label="Also where that would cut the proxy off"
          isChecked={allowLockout}
          onChange={setAllowLockout}
        />,
      ],
    },
  }[step];
  return (
    <ConfirmDialog {...question} whyNot={whyNot} onClose={onClose} saysWhyNot>
      {body}
    </ConfirmDialog>
  );
}
