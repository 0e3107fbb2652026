// How each device and each of its guards stands, while a plan is applied and afterwards.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { groupBy } from "../../base/maps.ts";
import type { DeviceProgress, PlanProgress } from "../../client/results/plans.ts";
import { param, setParams } from "../app/location.ts";
import { rowsWith } from "../ui/columns.ts";
import type { TableColumn } from "../ui/columns.ts";
import { DeviceLink } from "../ui/device-link.tsx";
import { Diff, Visible } from "../ui/diff.tsx";
import { SearchField } from "../ui/form.tsx";
import { Message } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { now } from "../ui/time.tsx";
import { counted, numeral } from "../ui/words.ts";
import { GroupNote, Some } from "./group-list.tsx";
import { groupsOf } from "./groups.ts";
import { DEVICE_LOOKS, GUARD_LOOKS, GUARD_NAMES, guardOf, stateOf } from "./states.ts";
import type { OpenPlan } from "./use-plan.ts";

type Row = DeviceProgress & { id: string; settlesAt?: number };

const ORDER = Object.keys(DEVICE_LOOKS);

export function Summary({ progress: { devices, settings } }: { progress: PlanProgress }): VNode {
  const parts = [...groupBy(Object.values(devices), stateOf)]
    .sort(([a], [b]) => ORDER.indexOf(a) - ORDER.indexOf(b))
    .map(([state, { length }]) => [...DEVICE_LOOKS[state], length] as const);
  const { canary, batch, spread_by, settle, all_or_nothing } = settings ?? {};
  const how = [
    canary && counted(Number(canary), "canary", "canaries"),
    batch && `${batch} at a time`,
    spread_by && `spread by ${spread_by}`,
    settings && `settle time ${settle} s`,
    all_or_nothing && "all or nothing",
  ];
  return (
    <div class="card changes-summary stack">
      <div class="changes-bar" aria-hidden="true">
        {parts.map(([, tone, count]) => (
          <span data-tone={tone} style={{ flexGrow: count }} />
        ))}
      </div>
      <div class="changes-counts" role="status" aria-label="Progress">
        {parts.map(([label, tone, count]) => (
          <Status tone={tone}>
            {numeral(count)} {label.toLowerCase()}
          </Status>
        ))}
        <span class="muted">{how.filter(Boolean).join(" · ")}</span>
      </div>
    </div>
  );
}

/** Whatever a device has to say, in full, with the worst first. */
export function Outcomes({ progress: { devices } }: { progress: PlanProgress }): VNode {
  const rank = (device: DeviceProgress): number =>
    device.status === "applied" ? ORDER.length : ORDER.indexOf(stateOf(device));
  const groups = groupsOf(
    devices,
    (device) =>
      !device.stage &&
      (device.comment || device.changed) && [stateOf(device), device.comment, device.changed],
  ).sort((a, b) => rank(a.device) - rank(b.device));
  return (
    <Some items={groups} first={4} noun="other outcome">
      {({ key, ids, device }) => {
        const [lead, tone] = DEVICE_LOOKS[stateOf(device)];
        return (
          <GroupNote key={key} tone={tone === "good" ? "info" : tone} lead={lead} ids={ids}>
            <Visible text={device.comment} />
            {device.changed && <Diff title="Changed there meanwhile" text={device.changed} />}
          </GroupNote>
        );
      }}
    </Some>
  );
}

function StateCell({ row }: { row: Row }): VNode {
  const [label, tone] = DEVICE_LOOKS[stateOf(row)];
  const left = row.settlesAt && Math.min(row.settle_left!, Math.ceil((row.settlesAt - now.value) / 1000));
  return <Status tone={tone}>{left && left > 0 ? `${label}, ${left} s left` : label}</Status>;
}

function columnsOf({ review }: OpenPlan): TableColumn<Row>[] {
  const used = new Set(Object.values(review.devices).flatMap(({ guards }) => guards));
  const guards = Object.keys(GUARD_NAMES).filter((name) => used.has(name) || review.guards.includes(name));
  const guardColumn = (name: string): TableColumn<Row> => {
    const planned = (row: Row): string => {
      const { diff, guards: own = [] } = review.devices[row.id] ?? {};
      return diff && name in GUARD_NAMES && !own.includes(name) ? "No guard" : "";
    };
    return {
      key: name,
      label: GUARD_NAMES[name] ?? name.replace("check:", ""),
      width: 14,
      value: (row) => {
        const guard = guardOf(row, name);
        return guard ? GUARD_LOOKS[guard.result][0] : planned(row);
      },
      cell: (row) => {
        const guard = guardOf(row, name);
        if (!guard) return <span class="muted">{planned(row)}</span>;
        // A guard that had nothing to lose has shown nothing.
        if (guard.count === 0 && guard.result !== "lost") return <span class="muted">None to watch</span>;
        const [label, tone] = GUARD_LOOKS[guard.result];
        return (
          <Status tone={tone}>
            {guard.result === "watching" && guard.count ? `${label} ${guard.count}` : label}
          </Status>
        );
      },
    };
  };
  return [
    { key: "id", label: "Device", value: ({ id }) => id, cell: ({ id }) => <DeviceLink id={id} /> },
    {
      key: "state",
      label: "State",
      width: 22,
      value: (row) => DEVICE_LOOKS[stateOf(row)][0],
      cell: (row) => <StateCell row={row} />,
    },
    ...[...guards, ...review.checks.map((check) => `check:${check}`)].map(guardColumn),
    {
      key: "comment",
      label: "Comment",
      kind: "prose",
      value: ({ stage, comment }) => (stage ? "" : comment),
    },
  ];
}

export function DeviceProgressTable({ plan, isLive }: { plan: OpenPlan; isLive: boolean }): VNode {
  const columns = useMemo(() => columnsOf(plan), [plan.review]);
  const rows = useMemo(
    () =>
      Object.entries(plan.progress.devices).map(([id, device]): Row => {
        const { settle_left: left } = device;
        return { ...device, id, settlesAt: isLive && left ? plan.loadedAt + 1000 * left : undefined };
      }),
    [plan, isLive],
  );
  const text = param("q");
  return (
    <>
      {(rows.length > 10 || text) && (
        <div class="toolbar">
          <SearchField label="Find a device or a state" value={text} onInput={(q) => setParams({ q })} />
        </div>
      )}
      <DataTable
        label="Devices"
        rows={rowsWith(rows, columns, text)}
        columns={columns}
        rowKey={({ id }) => id}
        empty={
          <Message title="No device to show">
            {text ? "Change the search." : "The plan has none yet."}
          </Message>
        }
      />
    </>
  );
}
