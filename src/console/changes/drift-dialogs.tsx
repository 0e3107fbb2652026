// The questions before a drift check, and before a plan is made from one.
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { param, setParams } from "../app/location.ts";
import { ConfirmDialog } from "../ui/confirm.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { TargetField, useTarget } from "../ui/target.tsx";
import { counted } from "../ui/words.ts";
import { PlanFields, useDraft } from "./create.tsx";
import { linesOf, planKeywords, problemIn } from "./draft.ts";
import { createAndOpen } from "./steps.ts";

export function CheckDialog(props: { onCheck: (ids: string[]) => void; onClose: () => void }): VNode {
  useLayoutEffect(() => void (param("tgt") || setParams({ tgt: "*" })), []);
  const target = useTarget("state.apply");
  return (
    <ConfirmDialog
      title="Check for drift?"
      confirm={`Check ${counted(target.ids.length, "device")}`}
      whyNot={target.whyNot}
      onConfirm={async () => props.onCheck(target.ids)}
      onClose={() => (setParams({ tgt: undefined, tgt_type: undefined }), props.onClose())}
    >
      <p>This asks each device for its config, and makes a dry run of its highstate. It changes nothing.</p>
      <TargetField target={target} />
    </ConfirmDialog>
  );
}

export function DriftPlanDialog({ ids, onClose }: { ids: string[]; onClose: () => void }): VNode {
  const form = useDraft({ message: "Undo drift" });
  const { draft } = form;
  return (
    <ConfirmDialog
      title="Plan the highstate?"
      confirm={`Create a plan for ${counted(ids.length, "device")}`}
      whyNot={problemIn(draft.more)}
      onConfirm={() =>
        createAndOpen("drift.plan", { arg: linesOf(draft.more), kwarg: planKeywords(ids, draft) })
      }
      onClose={onClose}
    >
      <p>
        The states are rendered anew for <DeviceList ids={ids} />. Nothing is changed until the plan is
        applied.
      </p>
      <PlanFields form={form} />
    </ConfirmDialog>
  );
}
