// The links that devices had when they could last be read.
import type { LinkRow } from "../../../../client/results/topology.ts";
import type { Run } from "../runner.ts";
import { pair } from "./links.ts";
import { cableKey } from "./neighbors.ts";
import { linkRow, survey } from "./survey.ts";
import type { NetServices, Survey } from "./survey.ts";

/** From the mine, however old, for the devices that `found` could not read. A port in `known` keeps what it has there. */
export async function lastKnown(
  run: Run,
  services: NetServices,
  found: Survey,
  known: LinkRow[],
): Promise<{ links: LinkRow[]; times: Survey["times"] }> {
  const ids = found.devices.filter((id) => found.unknown.has(id));
  if (ids.length === 0) return { links: [], times: new Map() };
  const old = await survey(run, services, { tgt: ids, tgt_type: "list" }, Infinity);
  const taken = new Set(known.flatMap(portsOf));
  const links = old.links
    .map((link) => linkRow(link, old))
    .filter((row) => !portsOf(row).some((port) => taken.has(port)));
  return { links, times: old.times };
}

function portsOf(row: LinkRow): string[] {
  const near = pair(row.device, cableKey(row.interface));
  return row.neighbor_interface ? [near, pair(row.neighbor, cableKey(row.neighbor_interface))] : [near];
}
