// The runner's answer as devices and cables.
import { append } from "../../base/maps.ts";
import { sortedNaturally } from "../../base/values/key-order.ts";
import type { CheckedRow, LinkRow, TopologyDetails } from "../../client/results/topology.ts";

/** The worst first. `seen` is a link that no file was checked against, and `old` one that may be gone. */
export const KINDS = ["wrong", "missing", "unexpected", "half", "unchecked", "old", "seen", "right"] as const;
export type CableKind = (typeof KINDS)[number];

export interface CableEnd {
  /** `d:ID` for a device, and `n:NAME` for a neighbour that is not managed. */
  node: string;
  port: string;
}
export type CableEnds = [CableEnd, CableEnd];

export interface MapCable {
  key: string;
  kind: CableKind;
  ends: CableEnds;
  /** Where it is drawn: a wrong cable is drawn where its ports do lead. */
  lines: CableEnds[];
  /** The nodes of both. */
  nodes: string[];
  expected: string;
  found: string;
}

export interface NetworkDevice {
  id: string;
  group: string;
  time: string | null;
  /** Why its neighbours are not known now. */
  problem?: string;
}

export interface Network {
  /** By node, in natural order. */
  devices: Map<string, NetworkDevice>;
  /** The worst first. */
  cables: MapCable[];
  cablesAt: Map<string, MapCable[]>;
  /** Each group's nodes. Empty if the devices are not grouped. */
  groups: Map<string, string[]>;
}

const BY_STATUS = {
  ok: "right",
  miscabled: "wrong",
  missing: "missing",
  unexpected: "unexpected",
  unknown: "unchecked",
} as const;

export const deviceNode = (id: string): string => `d:${id}`;
export const nameOf = (node: string): string => node.slice(2);
export const isDevice = (node: string): boolean => node.startsWith("d:");
export const isFault = ({ kind }: MapCable): boolean => KINDS.indexOf(kind) <= KINDS.indexOf("unexpected");
export const isProblem = ({ kind }: MapCable): boolean => KINDS.indexOf(kind) <= KINDS.indexOf("unchecked");
export const endText = ({ node, port }: CableEnd): string => `${nameOf(node)} ${port}`.trim();
/** `pillar:site` as `site`. */
export const fieldName = (field: string): string => field.replace(/^(grains|pillar):/, "");

/** Groups come from `grouped`, which may be another answer than the links'. */
export function networkOf(details: TopologyDetails, grouped?: TopologyDetails): Network {
  const groupOf = new Map(grouped?.devices.map(({ id, group }) => [id, group]));
  const field = grouped?.group_by;
  const times = new Map(details.devices.map(({ id, time }) => [id, time]));
  const problems = new Map(Object.entries(details.unknown));
  const network: Network = { devices: new Map(), cables: [], cablesAt: new Map(), groups: new Map() };
  for (const id of sortedNaturally(times.keys())) {
    const group = field ? (groupOf.get(id) ?? `No ${fieldName(field)}`) : "";
    network.devices.set(deviceNode(id), {
      id,
      group,
      time: times.get(id) ?? null,
      problem: problems.get(id),
    });
    if (group) append(network.groups, group, deviceNode(id));
  }

  const endOf = (name: string, port: string, isManaged = true): CableEnd => ({
    node: isManaged && times.has(name) ? deviceNode(name) : `n:${name}`,
    port,
  });
  const endsOf = (row: LinkRow): CableEnds => [
    endOf(row.device, row.interface),
    endOf(row.neighbor, row.neighbor_interface, row.managed),
  ];
  const add = (row: LinkRow & Partial<CheckedRow>, given: CableKind): void => {
    const kind = row.one_sided && (given === "right" || given === "seen") ? "half" : given;
    const ends = endsOf(row);
    const text = ends.map(endText).join(" to ");
    const lines = row.found?.map(endsOf) ?? [ends];
    network.cables.push({
      key: String(network.cables.length),
      kind,
      ends,
      lines,
      nodes: [...new Set([ends, ...lines].flat().map(({ node }) => node))],
      expected: !row.status ? "" : kind === "unexpected" ? "No such cable" : text,
      found: foundText(kind, text, row.comment),
    });
  };
  for (const row of details.links) add(row, "status" in row ? BY_STATUS[row.status] : "seen");
  for (const row of details.last_known) add(row, "old");
  network.cables.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  for (const cable of network.cables) for (const node of cable.nodes) append(network.cablesAt, node, cable);
  return network;
}

function foundText(kind: CableKind, text: string, comment = ""): string {
  if (kind === "wrong") return comment;
  if (kind === "missing") return "No neighbour is heard";
  if (kind === "unchecked") return comment.charAt(0).toUpperCase() + comment.slice(1);
  return kind === "half" ? `${text}, by one end only` : text;
}

/** What a device said before it went down may no longer hold. */
export function kindNow({ kind, ends }: MapCable, down: ReadonlySet<string>): CableKind {
  return (kind === "right" || kind === "seen") && ends.some(({ node }) => down.has(node)) ? "old" : kind;
}
