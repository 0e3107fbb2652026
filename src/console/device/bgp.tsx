// BGP sessions, those that are down first.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { DeviceSummary } from "../../client/results/devices.ts";
import { param, setParams } from "../app/location.ts";
import { rowsWith } from "../ui/columns.ts";
import type { TableColumn } from "../ui/columns.ts";
import { SearchField } from "../ui/form.tsx";
import { Message } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { DataTable } from "../ui/table.tsx";
import { duration } from "../ui/time.tsx";
import { counted, numeral } from "../ui/words.ts";
import { Read, ReadAt, useReading } from "./reading.tsx";

interface Peer {
  remote_as: number;
  is_up: boolean;
  is_enabled: boolean;
  description: string;
  uptime: number;
  address_family: Record<string, Record<string, number>>;
}
type Row = Peer & { vrf: string; peer: string };

const stateOf = ({ is_up, is_enabled }: Row): string =>
  is_up ? "Established" : is_enabled ? "Down" : "Disabled";
const isDown = (row: Row): boolean => stateOf(row) === "Down";

function prefixes(key: string, label: string): TableColumn<Row> {
  // A count that the device does not give is -1, and a sum without it would be too low.
  const value = ({ address_family }: Row): number | undefined => {
    const counts = Object.values(address_family).map((family) => family[`${key}_prefixes`] ?? -1);
    return counts.length > 0 && Math.min(...counts) >= 0 ? counts.reduce((a, b) => a + b) : undefined;
  };
  return { key, label, kind: "number", value, cell: (row) => value(row)?.toLocaleString("en") ?? "–" };
}

const COLUMNS: TableColumn<Row>[] = [
  { key: "peer", label: "Peer", kind: "code", value: ({ peer }) => peer },
  {
    ...{ key: "state", label: "State", value: stateOf, width: 13 },
    cell: (row) => (
      <Status tone={row.is_up ? "good" : isDown(row) ? "bad" : "neutral"}>{stateOf(row)}</Status>
    ),
  },
  {
    ...{ key: "uptime", label: "Up for", kind: "number" },
    value: ({ is_up, uptime }) => (is_up && uptime >= 0 ? uptime : null),
    cell: ({ is_up, uptime }) => is_up && uptime >= 0 && duration(uptime),
  },
  { key: "as", label: "AS", kind: "number", value: ({ remote_as }) => remote_as },
  { key: "vrf", label: "VRF", value: ({ vrf }) => vrf },
  { key: "description", label: "Description", kind: "prose", value: ({ description }) => description },
  prefixes("received", "Prefixes received"),
  prefixes("accepted", "Accepted"),
  prefixes("sent", "Sent"),
];

export function Bgp({ device }: { device: DeviceSummary }): VNode {
  const reading = useReading<Record<string, { peers: Record<string, Peer> }>>(device, "bgp.summary", 15);
  const rows = useMemo(
    () =>
      Object.entries(reading.taken?.value ?? {})
        .flatMap(([vrf, { peers }]) => Object.entries(peers).map(([peer, each]) => ({ ...each, vrf, peer })))
        .sort((a, b) => Number(isDown(b)) - Number(isDown(a))),
    [reading.taken],
  );
  const [search, down] = [param("q"), rows.filter(isDown).length];
  return (
    <Read reading={reading} what="BGP sessions">
      {() => (
        <>
          <div class="toolbar">
            <SearchField label="Filter the sessions" value={search} onInput={(q) => setParams({ q })} />
            <span class="grow">
              {counted(rows.length, "session")}
              {down > 0 && `, ${numeral(down)} down`}
            </span>
            <ReadAt reading={reading} />
          </div>
          <DataTable
            label="BGP sessions"
            rows={rowsWith(rows, COLUMNS, search)}
            columns={COLUMNS}
            rowKey={({ vrf, peer }) => `${vrf} ${peer}`}
            empty={
              <Message title="No session to show">
                {search
                  ? "Try fewer words."
                  : "The device has no BGP peers. Its config history shows whether it had any."}
              </Message>
            }
          />
        </>
      )}
    </Read>
  );
}
