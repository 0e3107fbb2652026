// Which nodes and lines the map has: all devices, the groups, one group's devices, or one device's surroundings.
import { append, getOrCreate } from "../../base/maps.ts";
import { sortedNaturally } from "../../base/values/key-order.ts";
import { isDevice, nameOf } from "./network.ts";
import type { MapCable, Network } from "./network.ts";

export const MAX_NODES = 400;
const MAX_EDGES = 2500;
const MAX_AROUND = 60;
/** More neighbours than this that are not managed, and that hang off one device, are one node. */
const MAX_LOOSE = 3;

export interface SceneEdge {
  a: string;
  b: string;
  /** By the line's ports, since two swapped cables share their lines. */
  lines: Map<string, MapCable>;
  cables: Set<MapCable>;
}

export interface Scene {
  /** Beside those of a network: `g:NAME` for a group, and `m:ID` for a device's many neighbours. */
  nodes: string[];
  edges: SceneEdge[];
  /** How many neighbours an `m:` node stands for. */
  sizes: Map<string, number>;
}

export const groupNode = (name: string): string => `g:${name}`;
export const isDrawable = ({ nodes, edges }: Scene): boolean =>
  nodes.length <= MAX_NODES && edges.length <= MAX_EDGES;

export function sceneOf(network: Network, open = ""): Scene {
  const { devices, groups } = network;
  const asGroup = (node: string): string => (isDevice(node) ? groupNode(devices.get(node)!.group) : node);
  if (groups.size === 0) return around(network, [...devices.keys()]);
  const members = groups.get(open);
  if (members) return around(network, members, asGroup);
  // A neighbour that is not managed is of interest here only if it joins groups.
  const isShown = (node: string): boolean =>
    isDevice(node) || new Set(neighborsOf(network, node).map(asGroup)).size > 1;
  const shown = new Set([...network.cablesAt.keys()].filter(isShown));
  return joined([...groups.keys()].map(groupNode), network.cables, (node) =>
    shown.has(node) ? asGroup(node) : undefined,
  );
}

/** For a fleet or a group that is too large to draw: the nearest nodes, a whole hop at a time. */
export function surroundings(network: Network, node: string): Scene {
  let near = new Set([node]);
  for (let hop = 0; hop < 4; hop++) {
    const wider = new Set([...near, ...[...near].flatMap((each) => neighborsOf(network, each))]);
    if (hop > 0 && wider.size > MAX_AROUND) break;
    near = wider;
  }
  return around(network, [...near].filter(isDevice), (each) => (near.has(each) ? each : undefined));
}

function neighborsOf({ cablesAt }: Network, node: string): string[] {
  const lines = cablesAt.get(node)?.flatMap((cable) => cable.lines) ?? [];
  return lines.flatMap(([a, b]) => (a.node === node ? b.node : b.node === node ? a.node : []));
}

/** These devices and what they lead to, which `outside` may rename or leave out. */
function around(
  network: Network,
  members: string[],
  outside = (node: string): string | undefined => node,
): Scene {
  const inside = new Set(members);
  const cables = new Set(members.flatMap((node) => network.cablesAt.get(node) ?? []));
  const loose = new Map<string, string[]>();
  for (const node of new Set([...cables].flatMap(({ nodes }) => nodes))) {
    const [owner, ...others] = isDevice(node) ? [] : new Set(neighborsOf(network, node));
    if (owner && others.length === 0 && outside(node)) append(loose, `m:${nameOf(owner)}`, node);
  }
  const many = [...loose].filter(([, nodes]) => nodes.length > MAX_LOOSE);
  const merged = new Map(many.flatMap(([into, nodes]) => nodes.map((node) => [node, into] as const)));
  const scene = joined(members, cables, (node, other) =>
    inside.has(node) ? node : inside.has(other) ? (merged.get(node) ?? outside(node)) : undefined,
  );
  return { ...scene, sizes: new Map(many.map(([into, nodes]) => [into, nodes.length])) };
}

/** One edge for all the lines between two nodes. A cable from a device to itself is kept; one within a group is not. */
function joined(
  given: string[],
  cables: Iterable<MapCable>,
  shownAs: (node: string, other: string) => string | undefined,
): Scene {
  const [nodes, edges] = [new Set(given), new Map<string, SceneEdge>()];
  for (const cable of cables)
    for (const [near, far] of cable.lines) {
      const [a, b] = [shownAs(near.node, far.node), shownAs(far.node, near.node)].sort();
      if (!a || !b || (a === b && !isDevice(a))) continue;
      nodes.add(a).add(b);
      const edge = getOrCreate(edges, `${a}\n${b}`, () => ({
        a,
        b,
        lines: new Map(),
        cables: new Set<MapCable>(),
      }));
      edge.cables.add(cable);
      const ports = [near, far]
        .map(({ node, port }) => `${node}\n${port}`)
        .sort()
        .join("\n");
      if (!edge.lines.has(ports)) edge.lines.set(ports, cable);
    }
  const inOrder = [...edges.keys()].sort().map((key) => edges.get(key)!);
  return { nodes: sortedNaturally(nodes), edges: inOrder, sizes: new Map() };
}
