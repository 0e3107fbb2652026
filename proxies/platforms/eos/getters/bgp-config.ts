// The peer groups and neighbors under `router bgp`.
import { ask, asIp, linesOf, unexpected } from "brine/platform";
import type { BgpConfiguredNeighbor, BgpGroup, Getters } from "brine/platform";
import { asNumber, entryOf, numeric } from "../../_common/values.ts";

/** What is set for one neighbor or group, by keyword. A `no` sets it to false, whatever its group has. */
type Settings = Map<string, string | false>;

interface Vrf {
  localAs?: string;
  neighbors: Map<string, Settings>;
}

interface Bgp {
  asn: string;
  /** Groups are shared by all VRFs. */
  groups: Map<string, Settings>;
  vrfs: Map<string, Vrf>;
}

export const bgpConfig: Getters["bgpConfig"] = (device) =>
  ask(device, "show running-config | section router bgp", (output) => {
    const bgp = readSection(output);
    return bgp ? arrange(bgp) : {};
  });

function readSection(output: string): Bgp | undefined {
  let bgp: Bgp | undefined;
  let vrf: Vrf | undefined;
  let vrfIndent = Infinity;
  let stray: string | undefined;
  let isInside = false;
  for (const line of linesOf(output).filter((each) => !/^\s*!/.test(each))) {
    const [indent, text] = [line.search(/\S/), line.trim()];
    const asn = /^router bgp ([\d.]+)$/.exec(line)?.[1];
    if (asn) bgp ??= { asn, groups: new Map(), vrfs: new Map() };
    if (indent === 0) isInside = asn !== undefined;
    // The filter also shows any other section that has its words, in a description for example.
    if (!bgp || !isInside) {
      stray = text.includes("router bgp") ? undefined : (stray ?? (indent === 0 ? line : undefined));
      continue;
    }
    const named = /^vrf (\S+)$/.exec(text)?.[1];
    if (named || !vrf || indent <= vrfIndent) {
      vrf = entryOf(bgp.vrfs, named ?? "default", { neighbors: new Map() });
      vrfIndent = named ? indent : Infinity;
    }
    if (text.startsWith("local-as ")) vrf.localAs = text.split(" ")[1];
    else addStatement(bgp, vrf, text);
  }
  return !bgp && stray ? unexpected(stray) : bgp;
}

function addStatement(bgp: Bgp, vrf: Vrf, text: string): void {
  const [, no, ports, name, rest = ""] = /^(no )?neighbor (interface )?(\S+)(?: (.*))?$/.exec(text) ?? [];
  if (!name || name === "default") return;
  const settings = entryOf(ports || asIp(name) ? vrf.neighbors : bgp.groups, name, new Map());
  const [keyword = "", value = "", third = "", fourth = ""] = rest
    .replace(/^peer group/, "peer-group")
    .split(" ");
  if (keyword === "route-map") {
    // Each address family may have a map of its own.
    const maps = settings.get(third) || "";
    if (!no && !` ${maps} `.includes(` ${value} `)) settings.set(third, `${maps} ${value}`.trim());
  } else if (no) settings.set(keyword, false);
  else if (keyword === "description")
    settings.set(keyword, rest.slice(keyword.length + 1).replace(/^"(.*)"$/, "$1"));
  else settings.set(keyword, keyword === "password" ? third || value : value);
  if (ports && third === "remote-as") settings.set(third, fourth);
}

function arrange({ asn, groups, vrfs }: Bgp): Record<string, BgpGroup> {
  const found = new Map([["_", groupOf(new Map(), asn)]]);
  for (const [name, settings] of groups) found.set(name, groupOf(settings, asn));
  for (const [vrf, { localAs = asn, neighbors }] of vrfs) {
    for (const [address, own] of neighbors) {
      const name = own.get("peer-group") || "_";
      const inherited = groups.get(name) ?? new Map<string, string>();
      // Two VRFs may have the same address in one group.
      const isTaken = Object.hasOwn(found.get(name)?.neighbors ?? {}, address);
      const group = entryOf(found, isTaken ? `${vrf}/${name}` : name, groupOf(inherited, localAs));
      group.neighbors[address] = neighborOf(new Map([...inherited, ...own]), localAs);
    }
  }
  return Object.fromEntries(found);
}

type SharedFields = Pick<BgpGroup, keyof BgpGroup & keyof BgpConfiguredNeighbor>;

function sharedFields(settings: Settings, asn: string): SharedFields {
  const text = (keyword: string): string => settings.get(keyword) || "";
  return {
    description: text("description"),
    import_policy: text("in"),
    export_policy: text("out"),
    local_address: asIp(text("update-source")) ?? (text("local-v4-addr") || text("local-v6-addr")),
    local_as: asNumber(text("local-as") || asn),
    remote_as: asNumber(text("remote-as") || "0"),
    prefix_limit: {},
  };
}

const isOn = (settings: Settings, keyword: string): boolean => typeof settings.get(keyword) === "string";

function groupOf(settings: Settings, asn: string): BgpGroup {
  return {
    ...sharedFields(settings, asn),
    type: "",
    apply_groups: [],
    multihop_ttl: isOn(settings, "ebgp-multihop") ? numeric(settings.get("ebgp-multihop") || "255") : 0,
    multipath: false,
    remove_private_as: isOn(settings, "remove-private-as"),
    neighbors: {},
  };
}

function neighborOf(settings: Settings, asn: string): BgpConfiguredNeighbor {
  return {
    ...sharedFields(settings, asn),
    authentication_key: settings.get("password") || "",
    route_reflector_client: isOn(settings, "route-reflector-client"),
    nhs: isOn(settings, "next-hop-self"),
  };
}
