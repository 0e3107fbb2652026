// The map's facts as tables: its problems, its links and its devices.
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { param, setParams } from "../app/location.ts";
import { Button } from "../ui/button.tsx";
import { rowsWith, saveCsv } from "../ui/columns.ts";
import type { TableColumn } from "../ui/columns.ts";
import { DeviceStateLabel, stateLook } from "../ui/device-state.tsx";
import { SearchField } from "../ui/form.tsx";
import { Section } from "../ui/page.tsx";
import { Message } from "../ui/states.tsx";
import { DataTable } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { nodeHref } from "./choice.ts";
import type { NetworkHealth } from "./health.ts";
import { KIND_LOOKS, KindLabel } from "./kinds.tsx";
import { deviceNode, isDevice, isProblem, kindNow, nameOf } from "./network.ts";
import type { MapCable, Network, NetworkDevice } from "./network.ts";

type TableProps = { network: Network; health: NetworkHealth };

const onMap = (node: string): VNode => (
  <a href={nodeHref(node)} onClick={() => scrollTo(0, 0)}>
    {nameOf(node)}
  </a>
);

const statusColumn = ({ down }: NetworkHealth): TableColumn<MapCable> => ({
  key: "status",
  label: "Status",
  value: (cable) => KIND_LOOKS[kindNow(cable, down)].word,
  cell: (cable) => <KindLabel kind={kindNow(cable, down)} />,
});
const nodeColumn = (key: string, label: string, end: 0 | 1): TableColumn<MapCable> => ({
  key,
  label,
  value: ({ ends }) => nameOf(ends[end].node),
  cell: ({ ends }) => onMap(ends[end].node),
});
const EXPECTED: TableColumn<MapCable> = {
  key: "expected",
  label: "Expected",
  value: ({ expected }) => expected,
};
const FOUND: TableColumn<MapCable> = { key: "found", label: "Found", value: ({ found }) => found };

export function Problems({ network, health, open }: TableProps & { open?: string }): VNode | null {
  const rows = useMemo(
    () =>
      network.cables.filter(
        (cable) =>
          isProblem(cable) &&
          (!open || cable.nodes.some((node) => network.devices.get(node)?.group === open)),
      ),
    [network, open],
  );
  const columns = useMemo(
    () => [statusColumn(health), nodeColumn("device", "Device", 0), EXPECTED, FOUND],
    [health],
  );
  if (rows.length === 0) return null;
  return (
    <Section
      title={`${counted(rows.length, "problem")}${open ? ` in ${open}` : ""}`}
      actions={
        <Button kind="quiet" icon="download" onClick={() => saveCsv("cabling-problems", rows, columns)}>
          Export
        </Button>
      }
    >
      <DataTable label="Problems" rows={rows} columns={columns} rowKey={({ key }) => key} empty={null} />
    </Section>
  );
}

export function LinkTable({ network, health }: TableProps): VNode {
  const columns = useMemo(
    (): TableColumn<MapCable>[] => [
      statusColumn(health),
      nodeColumn("device", "Device", 0),
      { key: "interface", label: "Port", kind: "code", value: ({ ends }) => ends[0].port },
      nodeColumn("neighbor", "Neighbour", 1),
      { key: "neighbor_interface", label: "Its port", kind: "code", value: ({ ends }) => ends[1].port },
      { key: "managed", label: "Managed", value: ({ ends }) => (isDevice(ends[1].node) ? "Yes" : "No") },
      { ...FOUND, value: (cable) => (isProblem(cable) ? cable.found : "") },
    ],
    [health],
  );
  return (
    <Listing label="Links" noun="link" rows={network.cables} columns={columns} rowKey={({ key }) => key}>
      Check that LLDP or CDP is on.
    </Listing>
  );
}

export function DeviceTable({ network, health }: TableProps): VNode {
  const rows = useMemo(
    () => [...network.devices.values()].sort((a, b) => Number(!a.problem) - Number(!b.problem)),
    [network],
  );
  const columns = useMemo(
    (): TableColumn<NetworkDevice>[] => [
      { key: "device", label: "Device", value: ({ id }) => id, cell: ({ id }) => onMap(deviceNode(id)) },
      {
        key: "state",
        label: "State",
        value: ({ id }) => stateLook(health.stateOf(deviceNode(id))).word,
        cell: ({ id }) => <DeviceStateLabel state={health.stateOf(deviceNode(id))} />,
      },
      ...(network.groups.size > 0
        ? [{ key: "group", label: "Group", value: ({ group }: NetworkDevice) => group }]
        : []),
      {
        key: "links",
        label: "Links",
        kind: "number",
        value: ({ id }) => network.cablesAt.get(deviceNode(id))?.length ?? 0,
      },
      {
        key: "time",
        label: "Links read",
        width: 12,
        value: ({ time }) => time,
        cell: ({ time }) => (time ? <Ago at={time} /> : "Never"),
      },
      { key: "problem", label: "No recent data", value: ({ problem }) => problem },
    ],
    [network, health],
  );
  return (
    <Listing label="Devices" noun="device" rows={rows} columns={columns} rowKey={({ id }) => id}>
      Accept a device's key first.
    </Listing>
  );
}

/** `children` say what to do if there are no rows at all. */
function Listing<Row>(props: {
  label: string;
  noun: string;
  rows: Row[];
  columns: TableColumn<Row>[];
  rowKey: (row: Row) => string;
  children: ComponentChildren;
}): VNode {
  const { label, noun, columns } = props;
  const text = param("filter");
  const rows = useMemo(() => rowsWith(props.rows, columns, text), [props.rows, columns, text]);
  const empty = (
    <Message title={`No ${noun} was found`}>{text ? "Try fewer words." : props.children}</Message>
  );
  return (
    <>
      <div class="toolbar">
        <SearchField label={`Filter the ${noun}s`} value={text} onInput={(filter) => setParams({ filter })} />
        <span class="muted grow" role="status">
          {counted(rows.length, noun)}
        </span>
        <Button icon="download" onClick={() => saveCsv(`topology-${noun}s`, rows, columns)}>
          Export
        </Button>
      </div>
      <DataTable label={label} rows={rows} columns={columns} rowKey={props.rowKey} empty={empty} />
    </>
  );
}
