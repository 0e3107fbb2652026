// The live state of the map's devices, alone and by group.
import type { DeviceState } from "../../client/results/devices.ts";
import type { Devices } from "../data/devices.ts";
import { stateLook } from "../ui/device-state.tsx";
import { deviceNode, isFault, nameOf } from "./network.ts";
import type { Network } from "./network.ts";

export interface NetworkHealth {
  stateOf: (node: string) => DeviceState | undefined;
  /** As for manage.down, this includes a device whose proxy is away. */
  down: ReadonlySet<string>;
  /** The nodes at either end of a wrong, missing or unexpected link. */
  miscabled: ReadonlySet<string>;
}

export function healthOf(network: Network, live: Devices | undefined): NetworkHealth {
  const down = live?.devices.filter(({ state }) => ["bad", "warn"].includes(stateLook(state).tone));
  return {
    stateOf: (node) => live?.byId.get(nameOf(node))?.state,
    down: new Set(down?.map(({ id }) => deviceNode(id))),
    miscabled: new Set(network.cables.filter(isFault).flatMap(({ nodes }) => nodes)),
  };
}

/** In a few words, as in "2 down, 1 miscabled". */
export function groupHealth(
  members: string[],
  network: Network,
  health: NetworkHealth,
): { text: string; isBad: boolean } {
  const count = (word: string, test: (node: string) => boolean): string[] => {
    const { length } = members.filter(test);
    return length > 0 ? [`${length} ${word}`] : [];
  };
  const faults = [
    ...count("down", (node) => health.down.has(node)),
    ...count("miscabled", (node) => health.miscabled.has(node)),
  ];
  const [doubt = "All up"] = [
    ...count("without data", (node) => network.devices.get(node)?.problem !== undefined),
    ...count("of unknown state", (node) => health.stateOf(node) !== "up"),
  ];
  return { text: faults.join(", ") || doubt, isBad: faults.length > 0 };
}
