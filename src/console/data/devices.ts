// The user's devices with their state, live. It asks only the master, and after an event only for what changed.
import { useEffect, useMemo } from "preact/hooks";
import { naturalKey } from "../../base/values/key-order.ts";
import type { DeviceListing, DeviceSummary } from "../../client/results/devices.ts";
import type { BrineEvent } from "../../client/transport.ts";
import { api } from "./api.ts";
import { pause, stream } from "./live.ts";
import { useQuery } from "./query.ts";
import type { Query } from "./query.ts";

export interface Devices extends DeviceListing {
  byId: ReadonlyMap<string, DeviceSummary>;
}

/** More ids than this would not fit a URL, and the whole list is loaded. */
const MAX_ID_CHARACTERS = 4000;
/** Lets the events of one cause arrive, and the master take in what they announce. */
const GATHER_MS = 100;
const WHOLE_EVERY_MS = 60_000;

/** `grains` are added to each device. With `ids`, which must be few, only those are listed. */
export function useDevices(
  options: { grains?: readonly string[]; ids?: readonly string[] } = {},
): Query<Devices> {
  const { grains = [], ids } = options;
  const list = useMemo(() => new DeviceList(ids), [ids?.join("\n")]);
  list.grains = grains;
  const query = useQuery((signal) => list.load(signal), [list], {
    refreshOn: (event) => list.note(event),
    every: list.pollSeconds,
  });
  // The rows stay while other grains are fetched.
  useEffect(() => void (list.lacksGrains && query.reload()), [grains.join("\n")]);
  return query;
}

class DeviceList {
  grains: readonly string[] = [];
  /** For what no event announces, such as a new rule or a changed grain. */
  pollSeconds = 10;
  private last?: Devices;
  private askedGrains?: readonly string[];
  /** When the last whole load began. It is unset while any load is unfinished, so that a failure loses no change. */
  private wholeAt?: number;
  private readonly changed = new Set<string>();

  constructor(private readonly only?: readonly string[]) {}

  get lacksGrains(): boolean {
    return this.grains.some((name) => this.askedGrains?.includes(name) === false);
  }

  note({ tag, data }: BrineEvent): boolean {
    const id =
      tag === "salt/key"
        ? String(data.id)
        : /^salt\/(?:drift|minion(?=.*\/(?:connection|link|start|endpoint|pillar)$))\/([^/]+)\//.exec(
            tag,
          )?.[1];
    if (id !== undefined && (this.only?.includes(id) ?? true)) return (this.changed.add(id), true);
    if (!/^salt\/(inventory|store)\//.test(tag)) return false;
    this.wholeAt = 0;
    return true;
  }

  async load(signal: AbortSignal): Promise<Devices> {
    if (this.changed.size > 0) await pause(GATHER_MS, signal);
    signal.throwIfAborted();
    const { last, wholeAt = 0, grains } = this;
    const [ids, began] = [[...this.changed], Date.now()];
    const isPart =
      last !== undefined &&
      ids.length > 0 &&
      encodeURIComponent(ids.join("&")).length < MAX_ID_CHARACTERS &&
      wholeAt > Math.max(stream.peek().since, began - WHOLE_EVERY_MS) &&
      !this.lacksGrains;
    this.changed.clear();
    [this.wholeAt, this.askedGrains] = [undefined, grains];
    const got = await api.devices({ ids: isPart ? ids : this.only, grains, signal });
    const listing = isPart ? merged(last, ids, got) : got;
    const { devices } = listing;
    this.wholeAt ??= isPart ? wholeAt : began;
    for (const { id, state } of got.devices) if (state === "unknown") this.changed.add(id);
    this.pollSeconds = this.changed.size > 0 ? 1 : devices.length > 1000 ? 30 : 10;
    return (this.last = { ...listing, byId: new Map(devices.map((device) => [device.id, device])) });
  }
}

/** Those of `ids` that did not come are gone. */
function merged(last: Devices, ids: string[], got: DeviceListing): DeviceListing {
  const [asked, fresh] = [new Set(ids), new Map(got.devices.map((device) => [device.id, device]))];
  const devices = last.devices.flatMap((each) => (asked.has(each.id) ? (fresh.get(each.id) ?? []) : each));
  const added = got.devices.filter(({ id }) => !last.byId.has(id));
  if (added.length > 0) {
    devices.push(...added);
    devices.sort((a, b) => (naturalKey(a.id) < naturalKey(b.id) ? -1 : 1));
  }
  return { ...got, devices, grain_names: [...new Set([...last.grain_names, ...got.grain_names])] };
}
