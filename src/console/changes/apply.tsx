// How a plan is to be applied.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { setParams } from "../app/location.ts";
import { ConfirmDialog } from "../ui/confirm.tsx";
import { DeviceList } from "../ui/device-link.tsx";
import { Checkbox, TextField } from "../ui/form.tsx";
import { Note } from "../ui/states.tsx";
import { counted } from "../ui/words.ts";
import { startStep } from "./steps.ts";
import type { OpenPlan } from "./use-plan.ts";

const CAREFUL = { canary: 1, batch: "10%", max_failures: 1, settle: 30, spread_by: "" };
/** What an earlier apply that gave none of them did. */
const UNSTAGED = { ...CAREFUL, canary: "", batch: "100%" };

const FIELDS = {
  canary: ["Canaries", "These must pass first.", /^(?:[1-9]\d*)?$/, "Give a number from 1, or none."],
  batch: [
    "At a time",
    "A number, or a share.",
    /^(?:[1-9]\d*|[\d.]+%)$/,
    "Give a number, or a share such as 10%.",
  ],
  max_failures: [
    "Failures that stop it",
    "A guard's loss always does.",
    /^[1-9]\d*$/,
    "Give a number from 1.",
  ],
  settle: ["Settle time", "Seconds to watch each device.", /^\d+(?:\.\d+)?$/, "Give a number of seconds."],
  spread_by: ["Spread by", "A grain or pillar key. Devices that share its value never go together.", /^/, ""],
} as const;
type Key = keyof typeof FIELDS;
const KEYS = Object.keys(FIELDS) as Key[];

export function ApplyDialog(props: { shown: OpenPlan; whyNot: string | false; onClose: () => void }): VNode {
  const { id, digest, settings, to_apply, to_revert } = props.shown.progress;
  const ids = to_apply ?? [];
  const [values, setValues] = useState<Record<Key, string | number>>(
    settings ? { ...UNSTAGED, ...settings } : CAREFUL,
  );
  const [isWhole, setWhole] = useState(settings?.all_or_nothing === true);
  const textOf = (key: Key): string => String(values[key] ?? "").trim();
  const errorOf = (key: Key): string | false =>
    (!FIELDS[key][2].test(textOf(key)) && FIELDS[key][3]) ||
    // The master keeps what was given the first time.
    (!textOf(key) && Boolean(settings?.[key]) && "The first apply set this, so it needs a value.");
  const apply = async (): Promise<void> => {
    const given = KEYS.filter(
      (key) => textOf(key) && (key !== "spread_by" || textOf(key) !== settings?.[key]),
    ).map(
      (key) => [key, key === "batch" || key === "spread_by" ? textOf(key) : Number(textOf(key))] as const,
    );
    await startStep("plan.apply", id, { ...Object.fromEntries(given), all_or_nothing: isWhole, digest });
    setParams({ tab: undefined });
  };
  const field = (key: Key): VNode => (
    <TextField
      label={FIELDS[key][0]}
      hint={FIELDS[key][1]}
      error={errorOf(key)}
      value={String(values[key] ?? "")}
      onInput={(value) => setValues((last) => ({ ...last, [key]: value }))}
    />
  );
  const untimed = ids.filter((device) => !props.shown.review.devices[device]?.timer).length;
  const earlier = to_revert.filter((device) => !ids.includes(device)).length;
  return (
    <ConfirmDialog
      title={settings ? "Go on with this plan?" : "Apply this plan?"}
      confirm={`Apply to ${counted(ids.length, "device")}${isWhole && earlier > 0 ? `, or take back all ${ids.length + earlier}` : ""}`}
      isDangerous
      saysWhyNot
      whyNot={props.whyNot || (KEYS.some(errorOf) && "Correct the options.")}
      onConfirm={apply}
      onClose={props.onClose}
    >
      <p>
        <DeviceList ids={ids} />
      </p>
      <div class="changes-options">{KEYS.slice(0, 4).map(field)}</div>
      {field("spread_by")}
      <Checkbox
        label="All or nothing"
        hint={`If the plan stops short, take back the devices that were changed${earlier > 0 ? `, and the ${earlier} that an earlier apply changed` : ""}.`}
        isChecked={isWhole}
        onChange={setWhole}
      />
      {untimed > 0 && (
        <Note tone="warn">
          No timer on {counted(untimed, "device")}: a change that cuts the proxy off stays there.
        </Note>
      )}
    </ConfirmDialog>
  );
}
