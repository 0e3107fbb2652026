// GET /devices: a user's devices as the master knows them, with the facts that their rules could have told them.
import { maskSecrets, maskValue } from "../../../base/secrets/masker.ts";
import { sortedNaturally } from "../../../base/values/key-order.ts";
import { isMapping, mapping, own } from "../../../base/values/value.ts";
import type { Mapping, Value } from "../../../base/values/value.ts";
import type { DeviceListing, DeviceSummary } from "../../../client/results/devices.ts";
import { addressOf } from "../../../runtime/endpoint.ts";
import { isControl } from "../../services/minions/targeting.ts";
import { softwareOf, timeOf } from "../../workflows/runners/devices.ts";
import type { Access } from "./access.ts";
import type { ApiServices } from "./context.ts";
import { HttpError } from "./http-error.ts";

/** Each of these says why a device is not up. */
export const TELL_STATE = ["proxy.status", "test.ping", "net.facts", "net.interfaces", "state.apply"];
export const TELL_GRAINS = ["grains.items", "grains.item", "grains.get"];
const TELL_PILLAR = ["pillar.items", "pillar.item", "pillar.get"];
/** A proxy that takes longer is listed as `unknown`, and holds up no other. */
const WAIT_SECONDS = 0.5;
const MAX_GRAINS = 50;
const MAX_GRAIN_NAMES = 1000;

export async function listDevices(
  master: ApiServices,
  access: Access,
  query: { ids: string[]; grains: string[] },
): Promise<DeviceListing> {
  const { keys, minions, deviceStates, peers } = master;
  if (peers.cutOff) throw new HttpError(503, `No state is known, since ${peers.cutOff}.`);
  if (query.grains.length > MAX_GRAINS) throw new HttpError(400, `Ask for at most ${MAX_GRAINS} grains.`);
  const seesAll = access.mayOnMaster("runner", "manage.devices");
  const theirs = (ids: string[]): string[] =>
    (seesAll ? ids : access.ownAmong(ids)).filter((id) => !minions.isRetired(id));
  const accepted = keys.accepted();
  const named = query.ids.length > 0 ? [...new Set(query.ids)].filter((id) => keys.isAccepted(id)) : accepted;
  const ids = sortedNaturally(theirs(named).filter((id) => !isControl(minions, id)));
  await deviceStates.refresh(ids, WAIT_SECONDS);

  const told = (funs: string[]): Pick<Set<string>, "has"> => {
    const allowed = access.ownAmong(ids, funs);
    return allowed.length === ids.length ? { has: () => true } : new Set(allowed);
  };
  const [ofState, ofGrains, ofPillar] = [told(TELL_STATE), told(TELL_GRAINS), told(TELL_PILLAR)];
  const ofFacts = told(["net.facts"]);
  const ofDrift = told(access.mayOnMaster("runner", "drift.list") ? ["state.apply"] : []);
  const names = new Set<string>();
  const devices = ids.map((id) => {
    const { grains = {}, pillar = {} } = minions.factsOf(id) ?? {};
    const status = deviceStates.of(id);
    const row: DeviceSummary = { id };
    // Any job shows that a proxy is not there.
    if (seesAll || ofState.has(id) || status.state === "away" || status.state === "silent") {
      row.state = status.state;
      add(row, "since", timeOf(status.since));
      add(row, "reason", status.reason);
    }
    if (seesAll || ofGrains.has(id) || ofFacts.has(id)) {
      const { os, version } = softwareOf(grains);
      add(row, "os", os);
      add(row, "version", version);
    }
    const drift = ofDrift.has(id) && master.findings.statusOf(id);
    if (drift) row.drift = drift;
    if (seesAll) add(row, "last_refresh", timeOf(minions.lastSeen.get(id)?.refreshed));
    const inPillar = ofPillar.has(id) && isMapping(pillar.proxy) ? addressOf(pillar.proxy).host : undefined;
    const inGrains = ofGrains.has(id) ? [grains.ipv4 ?? grains.ipv6 ?? grains.host].flat()[0] : undefined;
    add(row, "address", hostIn(inPillar ?? inGrains, id));
    if (!ofGrains.has(id)) return row;
    if (names.size < MAX_GRAIN_NAMES) for (const name in grains) names.add(name);
    if (query.grains.length > 0) row.grains = pick(grains, query.grains, id);
    return row;
  });
  return {
    devices,
    grain_names: sortedNaturally(names),
    controls_away: theirs(accepted.filter((id) => !minions.isConnected(id) && isControl(minions, id))),
  };
}

function add(
  row: DeviceSummary,
  key: Exclude<keyof DeviceSummary, "state" | "drift" | "grains">,
  value?: Value,
): void {
  if (value !== null && value !== undefined) row[key] = String(value);
}

/** A URL may hold a login. */
function hostIn(host: Value | undefined, id: string): string | undefined {
  if (typeof host !== "string") return undefined;
  if (/^[\d.]+$/.test(host)) return host;
  return maskSecrets(host.replace(/^(?:\w+:\/\/)?(?:.*@)?([^/?#]*).*$/s, "$1"), [id]);
}

/** The whole grain is masked first, since a key above a value may be what makes it a secret. */
function pick(grains: Readonly<Mapping>, paths: string[], id: string): Mapping {
  const pairs = paths.flatMap((path): [string, Value][] => {
    const [name = "", ...rest] = Object.hasOwn(grains, path) ? [path] : path.split(":");
    let value = own(grains, name);
    if (value !== undefined) value = maskValue(value, { about: [id], under: name });
    for (const key of rest) value = isMapping(value) ? own(value, key) : undefined;
    return value === undefined ? [] : [[path, value]];
  });
  return mapping(pairs);
}
