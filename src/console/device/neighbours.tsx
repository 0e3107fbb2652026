// What is at the other end of each cable, by LLDP and by CDP.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { DeviceSummary } from "../../client/results/devices.ts";
import type { TableColumn } from "../ui/columns.ts";
import { DeviceLink } from "../ui/device-link.tsx";
import { Section } from "../ui/page.tsx";
import { Message } from "../ui/states.tsx";
import { DataTable } from "../ui/table.tsx";
import { Read, ReadAt, useReading } from "./reading.tsx";

type Neighbour = Record<"remote_system_name" | "remote_port", string> &
  Partial<Record<"remote_chassis_id" | "remote_system_description" | "remote_platform", string>>;
type Row = Neighbour & { key: string; port: string; id?: string };

const COLUMNS: TableColumn<Row>[] = [
  { key: "port", label: "Port", value: ({ port }) => port },
  { key: "name", label: "Neighbour", value: (row) => row.remote_system_name || row.remote_chassis_id },
  {
    ...{ key: "device", label: "In the fleet as", value: ({ id }) => id },
    cell: ({ id }) => id !== undefined && <DeviceLink id={id} tab="neighbours" />,
  },
  { key: "remote_port", label: "Its port", value: (row) => row.remote_port },
  {
    key: "system",
    label: "System",
    kind: "prose",
    value: (row) => row.remote_system_description ?? row.remote_platform,
  },
];

export function Neighbours({ device }: { device: DeviceSummary }): VNode {
  return (
    <>
      <ByProtocol device={device} name="LLDP" fun="net.lldp" />
      <ByProtocol device={device} name="CDP" fun="net.cdp" />
    </>
  );
}

function ByProtocol({ device, name, fun }: { device: DeviceSummary; name: string; fun: string }): VNode {
  const reading = useReading<Record<string, Neighbour[]>>(device, fun, 60);
  const rows = useMemo(() => {
    const ids = new Map(Object.entries(reading.taken?.devices ?? {}));
    return Object.entries(reading.taken?.value ?? {}).flatMap(([port, all]) =>
      all.map((each, at) => ({ ...each, key: `${port} ${at}`, port, id: ids.get(each.remote_system_name) })),
    );
  }, [reading.taken]);
  return (
    <Section title={name} actions={<ReadAt reading={reading} />}>
      <Read reading={reading} what={`${name} neighbours`}>
        {() => (
          <DataTable
            label={`${name} neighbours`}
            rows={rows}
            columns={COLUMNS}
            rowKey={({ key }) => key}
            sortParam={name.toLowerCase()}
            empty={
              <Message title={`No ${name} neighbours`}>
                If there should be some, check that {name} runs at both ends.
              </Message>
            }
          />
        )}
      </Read>
    </Section>
  );
}
