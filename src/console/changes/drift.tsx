// What the last drift check of each device found. Only "Check now" asks a device anything.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { DeviceDrift, DriftView } from "../../client/results/plans.ts";
import { api } from "../data/api.ts";
import { useDevices } from "../data/devices.ts";
import { useQuery } from "../data/query.ts";
import { Button } from "../ui/button.tsx";
import { DeviceLink, DeviceList } from "../ui/device-link.tsx";
import type { TableColumn } from "../ui/columns.ts";
import { Diff, Visible } from "../ui/diff.tsx";
import { Checkbox } from "../ui/form.tsx";
import { Section } from "../ui/page.tsx";
import { Failure, Loaded, Message, Note } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import type { Tone } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { counted, numeral } from "../ui/words.ts";
import { useAction } from "../data/action.ts";
import { CheckDialog, DriftPlanDialog } from "./drift-dialogs.tsx";
import { ChangesPage } from "./frame.tsx";
import { DiffGroups, GroupNote, Some } from "./group-list.tsx";
import { groupsOf, removalsFirst } from "./groups.ts";
import { lacks, runStep } from "./steps.ts";
import { toast } from "../ui/toast.tsx";

type Row = DeviceDrift & { id: string };
type Remark = { lead: string; tone: Tone; ids: string[]; text: string };

const LOOKS = {
  drifted: ["Drifted", "warn"],
  unchecked: ["Could not be checked", "bad"],
  unverified: ["Unverified", "neutral"],
  clean: ["Clean", "good"],
} as const;
const ORDER = Object.keys(LOOKS) as (keyof typeof LOOKS)[];

const isPlannable = ({ status, diff }: DeviceDrift): boolean => status === "drifted" && diff !== "";

export function DriftPage(): VNode {
  const query = useQuery((signal) => api.runner<DriftView>("drift.list", { signal }), [], {
    refreshOn: ({ tag }) => tag.startsWith("salt/drift/"),
    every: 60,
  });
  const [leftOut, setLeftOut] = useState<ReadonlySet<string>>(new Set());
  // The devices of a plan are those that were chosen when its dialog opened.
  const [open, setOpen] = useState<"check" | string[]>();
  const devices = query.data?.devices ?? {};
  const chosen = Object.keys(devices).filter((id) => isPlannable(devices[id]!) && !leftOut.has(id));
  const [asked, setAsked] = useState(0);
  const check = useAction(async (ids: string[]) => {
    setAsked(ids.length);
    await runStep("drift.check", { kwarg: { tgt: ids, tgt_type: "list" } }).finally(query.reload);
    toast("The check has ended.");
  });
  const choose = (ids: string[], isOn: boolean): void =>
    setLeftOut((last) => {
      const next = new Set(last);
      for (const id of ids) next[isOn ? "delete" : "add"](id);
      return next;
    });
  const whyNotPlan =
    lacks("drift.plan", "plan.create", "plan.show") ||
    (chosen.length === 0 && "No drifted device is chosen.");
  const actions = (
    <>
      <Button
        icon="refresh"
        isBusy={check.isRunning}
        whyNot={lacks("drift.check")}
        onClick={() => setOpen("check")}
      >
        Check now
      </Button>
      <Button kind={whyNotPlan ? "plain" : "primary"} whyNot={whyNotPlan} onClick={() => setOpen(chosen)}>
        {chosen.length > 0 ? `Plan for ${counted(chosen.length, "device")}` : "Plan"}
      </Button>
    </>
  );
  return (
    <ChangesPage tab="Drift" actions={actions}>
      {open === "check" && <CheckDialog onCheck={check.run} onClose={() => setOpen(undefined)} />}
      {Array.isArray(open) && <DriftPlanDialog ids={open} onClose={() => setOpen(undefined)} />}
      {check.isRunning && (
        <Note tone="busy">Checking {counted(asked, "device")}. It goes on if you leave.</Note>
      )}
      <Failure error={check.error} />
      <Loaded query={query} what="the drift">
        {(view) =>
          Object.keys(view.devices).length > 0 ? (
            <Findings view={view} leftOut={leftOut} choose={choose} />
          ) : (
            <div class="card">
              <Message title="No device has been checked">
                A check compares each device with its highstate. Use “Check now”, or set{" "}
                <code>drift_check</code> on the master.
              </Message>
            </div>
          )
        }
      </Loaded>
    </ChangesPage>
  );
}

/** Without this, findings that are all clean would seem to speak for the whole fleet. */
function NeverChecked({ findings }: { findings: DriftView["devices"] }): VNode | null {
  const fleet = useDevices().data?.devices ?? [];
  const ids = fleet.map(({ id }) => id).filter((id) => !Object.hasOwn(findings, id));
  if (ids.length === 0) return null;
  return (
    <Note>
      No finding for {counted(ids.length, "device")}: <DeviceList ids={ids} />. Use “Check now” to learn
      whether {ids.length === 1 ? "it has" : "they have"} drifted.
    </Note>
  );
}

interface FindingsProps {
  view: DriftView;
  leftOut: ReadonlySet<string>;
  choose: (ids: string[], isOn: boolean) => void;
}

function Findings({ view: { counts, devices }, leftOut, choose }: FindingsProps): VNode {
  const { groups, rows, times, notes } = useMemo(() => {
    const told = (lead: string, tone: Tone, textOf: (device: DeviceDrift) => string): Remark[] =>
      groupsOf(devices, textOf).map(({ ids, device }) => ({ lead, tone, ids, text: textOf(device) }));
    const all = Object.entries(devices).map(([id, device]) => ({ ...device, id }));
    return {
      groups: removalsFirst(groupsOf(devices, ({ diff }) => diff)),
      rows: all.sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status)),
      times: all.map(({ time }) => time).sort(),
      notes: [
        ...told("The check failed", "bad", ({ comment }) => comment),
        ...told("States that no plan can hold would act", "warn", ({ states }) => states.join("\n")),
        ...told("Some lines cannot be verified", "neutral", ({ unverified }) => unverified),
      ],
    };
  }, [devices]);
  const plannable = groups.flatMap(({ ids }) => ids);
  const choice = (label: string, ids: string[]): VNode => (
    <Checkbox
      label={label}
      isChecked={ids.every((id) => !leftOut.has(id))}
      onChange={(isOn) => choose(ids, isOn)}
    />
  );
  const columns = useMemo(
    (): TableColumn<Row>[] => [
      { key: "id", label: "Device", value: ({ id }) => id, cell: ({ id }) => <DeviceLink id={id} /> },
      {
        key: "status",
        label: "Finding",
        width: 22,
        value: ({ status }) => status,
        cell: ({ status }) => <Status tone={LOOKS[status][1]}>{LOOKS[status][0]}</Status>,
      },
      {
        key: "since",
        label: "Since",
        width: 12,
        value: ({ since }) => since,
        cell: ({ since }) => <Ago at={since} />,
      },
      {
        key: "time",
        label: "Checked",
        width: 12,
        value: ({ time }) => time,
        cell: ({ time }) => <Ago at={time} />,
      },
      {
        key: "plan",
        label: "In the plan",
        width: 20,
        value: (row) => isPlannable(row) && !leftOut.has(row.id),
        cell: (row) => isPlannable(row) && choice(`Include ${row.id}`, [row.id]),
      },
    ],
    [leftOut],
  );
  return (
    <>
      <div class="card changes-summary changes-counts">
        {ORDER.filter((status) => counts[status] > 0).map((status) => (
          <Status tone={LOOKS[status][1]}>
            {numeral(counts[status])} {LOOKS[status][0].toLowerCase()}
          </Status>
        ))}
        <span class="muted">
          {times[0] === times.at(-1) ? "Checked" : "The oldest finding is from"} <Ago at={times[0]} />
        </span>
      </div>
      <NeverChecked findings={devices} />
      <Some items={notes} first={4} noun="other finding">
        {({ text, ...note }) => (
          <GroupNote {...note}>
            <Visible text={text} />
          </GroupNote>
        )}
      </Some>
      <DiffGroups groups={groups} actions={({ ids }) => choice("Include in the plan", ids)}>
        {({ ids, device: { diff } }) => (
          <>
            {ids.length > 1 && diff.includes("********") && (
              <Note tone="warn">
                The masked secrets may differ from device to device. A plan tells whether they do.
              </Note>
            )}
            <Diff title="From the device's config to the wanted one" text={diff} />
          </>
        )}
      </DiffGroups>
      <Section
        title="Checked devices"
        actions={plannable.length > 1 && choice("Include all that have drifted", plannable)}
      >
        <DataTable label="Drift" rows={rows} columns={columns} rowKey={({ id }) => id} empty={null} />
      </Section>
    </>
  );
}
