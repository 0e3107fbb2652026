// Compares the links that devices report with the cables that should be there.
import { append } from "../../../../base/maps.ts";
import type { CableStatus, CheckedRow } from "../../../../client/results/topology.ts";
import type { PlannedCable } from "./cabling-file.ts";
import { pair } from "./links.ts";
import type { DeviceLink } from "./links.ts";
import { plainName, sameName } from "./names.ts";
import { cableKey } from "./neighbors.ts";
import { linkRow } from "./survey.ts";
import type { Survey } from "./survey.ts";
import { macOf } from "./tables.ts";

interface Plug {
  /** A minion's id, or else the name as it was written or heard. */
  node: string;
  isManaged: boolean;
  port: string;
  /** None, if any port will do. */
  keys: string[];
  /** Whether the keys are all that the port may be called. */
  isNamed: boolean;
  chassis?: string[];
}

/** What is plugged into a port. */
interface Found {
  link: DeviceLink;
  other: Plug;
}

/** A row for each cable, and then for each other link. With `isWhole`, no cable is left out as beyond the target. */
export function checkCabling(
  cables: PlannedCable[],
  survey: Survey,
  isWhole: boolean,
  isIgnored: (neighbor: string) => boolean,
): CheckedRow[] {
  const { links, names, asked, unknown } = survey;
  const plugged = new Map<string, Found[]>();
  for (const link of links) {
    const [near, far] = plugsOf(link);
    append(plugged, pair(near.node, near.keys[0]!), { link, other: far });
    if (far.isManaged)
      for (const key of far.keys) append(plugged, pair(far.node, key), { link, other: near });
  }
  const at = ({ node, isManaged, keys: [key = ""] }: Plug): Found[] =>
    (isManaged && plugged.get(pair(node, key))) || [];
  const plugOf = (name: string, port: string): Plug => {
    const id = names.written(name);
    return {
      node: id ?? name,
      isManaged: id !== undefined,
      port,
      keys: port ? [cableKey(port)] : [],
      isNamed: true,
    };
  };
  /** A neighbour may hide its port's name, or its own, or have one that several minions have. */
  const mayBe = (found: Plug, wanted: Plug): boolean => {
    const isVague =
      !found.isManaged &&
      (found.chassis?.includes(found.node) || names.advertising(found.node).includes(wanted.node));
    return (isVague || isSameNode(found, wanted)) && (!found.isNamed || isSamePort(found, wanted));
  };
  const explained = new Set<DeviceLink>();

  const check = (
    a: Plug,
    b: Plug,
  ): [status: CableStatus, comment: string, right?: DeviceLink, wrong?: DeviceLink[]] => {
    const seen = [
      ...at(a).map((found) => ({ ...found, own: a, wanted: b })),
      ...at(b).map((found) => ({ ...found, own: b, wanted: a })),
    ];
    const right = seen.find(({ other, wanted }) => isSameNode(other, wanted) && isSamePort(other, wanted));
    const others = seen.filter(
      ({ link, other }) => !right || (link !== right.link && !isIgnored(other.node)),
    );
    // Beside the right link, another one on a port is unexpected. On a port that does not report the right one, it is wrong.
    const reportsRight = ({ node }: Plug): boolean =>
      right?.link.far !== undefined || right?.link.near.device === node;
    const suspects = others.filter(({ own, link }) => !right || (!reportsRight(own) && reports(link, own)));
    const unclear = suspects.filter(({ other, wanted }) => mayBe(other, wanted));
    const wrong = suspects.filter((each) => !unclear.includes(each));
    for (const { link } of right ? [right, ...suspects] : suspects) explained.add(link);
    const describe = (found: typeof seen): string =>
      [
        ...new Map(
          found.map(({ link, own, other }) => [link, `${shown(own)} leads to ${shown(other)}`]),
        ).values(),
      ].join("; ");
    const unread = [a, b].find(({ node, isManaged }) => isManaged && unknown.has(node));
    if (wrong.length > 0)
      return ["miscabled", describe(wrong), undefined, [...new Set(wrong.map(({ link }) => link))]];
    if (unread) return ["unknown", `there is no data from ${unread.node}`, right?.link];
    if (right) return ["ok", "", right.link];
    if (unclear.length > 0) return ["unknown", `${describe(unclear)}, which may or may not be it`];
    const canSee = [a, b].some(({ node, keys }) => asked.has(node) && keys.length > 0);
    return canSee
      ? ["missing", "no neighbor is heard"]
      : ["unknown", "no port of it is on a minion that was asked"];
  };

  const rows: CheckedRow[] = [];
  const planned = new Map<string, Plug>();
  for (const cable of cables) {
    const [a, b] = [plugOf(cable.device, cable.port), plugOf(cable.neighbor, cable.remotePort)];
    if (isRepeat(a, b, planned, cable)) continue;
    if (!isWhole && (a.isManaged || b.isManaged) && !asked.has(a.node) && !asked.has(b.node)) continue;
    const [status, comment, link, wrong] = check(a, b);
    const { protocols = [], one_sided = null } = link ? linkRow(link, survey) : {};
    const ends = { device: a.node, interface: a.port, neighbor: b.node, neighbor_interface: b.port };
    const found = wrong && { found: wrong.map((each) => linkRow(each, survey)) };
    rows.push({ status, ...ends, protocols, managed: b.isManaged, one_sided, comment, ...found });
  }
  for (const link of links)
    if (!explained.has(link) && !isIgnored(link.near.neighbor) && !isIgnored(link.near.device))
      rows.push({ status: "unexpected", ...linkRow(link, survey), comment: "it is not in the cabling file" });
  return rows;
}

/** A file may list a cable from both ends, but not two cables in one port. */
function isRepeat(a: Plug, b: Plug, planned: Map<string, Plug>, { fault }: PlannedCable): boolean {
  let repeats = false;
  for (const [own, other] of [
    [a, b],
    [b, a],
  ] as const) {
    if (own.keys.length === 0) continue;
    const key = pair(own.isManaged ? own.node : plainName(own.node), own.keys[0]!);
    const earlier = planned.get(key);
    if (earlier && !(isSameNode(earlier, other) && isSamePort(earlier, other)))
      throw fault(`${shown(own)} already has a cable, to ${shown(earlier)}`);
    if (earlier) repeats = true;
    else planned.set(key, other);
  }
  return repeats;
}

function plugsOf({ near, far }: DeviceLink): [Plug, Plug] {
  return [
    { node: near.device, isManaged: true, port: near.port, keys: [near.key], isNamed: true },
    {
      node: near.neighbor,
      isManaged: near.isManaged,
      port: far?.port ?? near.remotePort,
      keys: far ? [far.key] : near.remoteKeys,
      isNamed: far !== undefined || near.namesPort,
      chassis: near.heard.map(({ chassis }) => chassis),
    },
  ];
}

function reports({ near, far }: DeviceLink, { node }: Plug): boolean {
  return near.device === node || far?.device === node;
}

function isSameNode(found: Plug, wanted: Plug): boolean {
  if (found.isManaged || wanted.isManaged)
    return found.isManaged === wanted.isManaged && found.node === wanted.node;
  return (
    sameName(found.node, wanted.node) || (found.chassis?.includes(macOf(wanted.node) ?? wanted.node) ?? false)
  );
}

function isSamePort(found: Plug, wanted: Plug): boolean {
  return found.keys.length * wanted.keys.length === 0
    ? wanted.keys.length === 0 || found.isNamed
    : found.keys.includes(wanted.keys[0]!);
}

function shown({ node, port }: Plug): string {
  return `${node} ${port}`.trim();
}
