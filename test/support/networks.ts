// Networks of stand-in devices, made from a list of cables.
import { got, lldp } from "./stand-ins.ts";

export const range = (count, make = (at) => at) => Array.from({ length: count }, (_, at) => make(at + 1));

/** `[device, neighbor]` pairs as rows of a cabling file. Each node's ports are taken in turn. */
export function cablesOf(pairs) {
  const used = new Map();
  const port = (node) => `Ethernet${used.set(node, (used.get(node) ?? 0) + 1).get(node)}`;
  return pairs.map(([a, b]) => [a, port(a), b, port(b)]);
}

export const cablingFile = (cables) =>
  ["device,interface,neighbor,neighbor_interface", ...cables.map((row) => row.join())].join("\n");

/** For `add` of the stand-ins. `about` gives a node's grains and pillar, or nothing if it is not managed. */
export function devicesOf(cables, about: (id: string) => object | undefined = () => ({})) {
  const heard = new Map();
  const hear = (id, port, name, far) => {
    if (!heard.has(id)) heard.set(id, {});
    heard.get(id)[port] = [lldp(name, far)];
  };
  for (const [a, aPort, b, bPort] of cables) {
    hear(a, aPort, b, bPort);
    hear(b, bPort, a, aPort);
  }
  const up = { state: "up", reason: null, since: new Date().toISOString(), connects: 1, next_retry: null };
  const managed = [...heard].filter(([id]) => about(id));
  return Object.fromEntries(
    managed.map(([id, ports]) => [id, { "net.lldp": got(ports), "proxy.status": up, ...about(id) }]),
  );
}

/** Two cores, and sites of two distribution switches with access switches on both. An id begins with its site. */
export function campus(sites, devices) {
  const pairs = [["core-1", "core-2"]];
  for (const site of range(sites)) {
    const size = Math.floor((devices - 2 + site - 1) / sites);
    const [one, two] = range(2, (at) => `s${site}-dist${at}`);
    pairs.push([one, "core-1"], [two, "core-2"], [one, two]);
    for (const id of range(size - 2, (at) => `s${site}-sw${at}`)) pairs.push([id, one], [id, two]);
  }
  return cablesOf(pairs);
}

export const inSite = (id) => ({ pillar: { site: id.split("-")[0] } });
