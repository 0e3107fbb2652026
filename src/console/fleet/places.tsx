// Where the mine has seen an address: the rows of net.find, as one table.
import type { VNode } from "preact";
import type { Mapping } from "../../base/values/value.ts";
import { ApiError } from "../../client/transport.ts";
import { cellText } from "../../tables/table.ts";
import type { Query } from "../data/query.ts";
import { userName } from "../data/session.ts";
import type { TableColumn } from "../ui/columns.ts";
import { DeviceLink } from "../ui/device-link.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded, Message, Note } from "../ui/states.tsx";
import { DataTable } from "../ui/table.tsx";
import { Ago } from "../ui/time.tsx";

export type FoundRows = Record<string, Mapping[] | undefined>;

type Place = Record<"key" | "device" | "port" | "what" | "ip" | "mac" | "vlan", string> & { readAt: number };

export interface Places {
  places: Place[];
  /** What the search could not see. */
  notice?: string;
}

const to = ({ neighbor }: Mapping): string => (neighbor ? ` to ${cellText(neighbor)}` : "");

/** By section, with what says most about where a thing is plugged in first. */
const MEANINGS: [section: string, what: (row: Mapping) => string][] = [
  ["int_ip", () => "The port's own address"],
  ["int_mac", () => "The port's own address"],
  [
    "mac",
    (row) =>
      `Learnt on ${row.uplink ? "an uplink" : row.uplink === false ? "an edge port" : "this port"}${to(row)}`,
  ],
  ["lldp_mac", (row) => `The neighbour ${cellText(row.remote_system_name)}`],
  ["arp_ip", () => "In the ARP table"],
  ["arp_mac", () => "In the ARP table"],
  ["int_net", () => "The port's subnet"],
];

export function placesIn(found: FoundRows, now: number): Place[] {
  const owners = new Set(found.int_ip?.map((row) => cellText([row.device ?? "", row.interface ?? ""])));
  return MEANINGS.flatMap(([section, what]) =>
    (found[section] ?? [])
      .filter(
        (row) => section !== "int_net" || !owners.has(cellText([row.device ?? "", row.interface ?? ""])),
      )
      .map((row, at) => ({
        key: `${section} ${at}`,
        device: cellText(row.device),
        port: cellText(row.interface),
        what: what(row),
        ip: cellText(row.ip ?? row.ips),
        mac: cellText(row.mac ?? row.remote_chassis_id),
        vlan: cellText(row.vlan),
        readAt: now - 1000 * Number(row.mine_age),
      })),
  );
}

const COLUMNS: TableColumn<Place>[] = [
  {
    key: "device",
    label: "Device",
    value: (row) => row.device,
    cell: (row) => <DeviceLink id={row.device} />,
  },
  { key: "port", label: "Port", value: (row) => row.port },
  { key: "what", label: "Found as", value: (row) => row.what },
  { key: "ip", label: "Address", kind: "code", value: (row) => row.ip },
  { key: "mac", label: "MAC", kind: "code", value: (row) => row.mac },
  { key: "vlan", label: "VLAN", value: (row) => row.vlan },
  {
    key: "read",
    label: "Read",
    width: 10,
    value: (row) => row.readAt,
    cell: (row) => <Ago at={row.readAt} />,
  },
];

export function PlacesFound({ query }: { query: Query<Places | undefined> }): VNode {
  if (query.error instanceof ApiError && query.error.denied)
    return (
      <Note>
        Ports were not searched: {userName.value} has no rule for the runner <code>net.find</code>.
      </Note>
    );
  // Such as a mine that nothing fills. The devices' own addresses have still been searched.
  if (query.error instanceof ApiError && query.error.status === 200)
    return <Note tone="warn">Ports were not searched. {query.error.message.replace(/\.\n/g, ". ")}</Note>;
  return (
    <Section title="Ports">
      <Loaded query={query} what="the ports from the mine">
        {(found) => (
          <>
            <DataTable
              label="Ports"
              rows={found?.places ?? []}
              columns={COLUMNS}
              rowKey={(row) => row.key}
              sortParam="ports"
              empty={
                <Message title="On no port that the mine knows">
                  {found?.notice} Run mine.update to read the devices again.
                </Message>
              }
            />
            {found?.notice && found.places.length > 0 && <p class="muted small">{found.notice}</p>}
          </>
        )}
      </Loaded>
    </Section>
  );
}
