// Puts together the devices that have the same thing to show.
import { getOrCreate, groupBy } from "../../base/maps.ts";
import { diffLines } from "../ui/diff-lines.ts";

export interface AlikeDevices<T> {
  key: string;
  ids: string[];
  /** Of the first of them. */
  device: T;
}

/** The largest first. A device whose key is empty or false is left out. */
export function groupsOf<T>(
  devices: Record<string, T>,
  keyOf: (device: T) => unknown,
  ids = Object.keys(devices),
): AlikeDevices<T>[] {
  return [...groupBy(ids, (id) => JSON.stringify(keyOf(devices[id]!) || ""))]
    .filter(([key]) => key !== '""')
    .map(([key, some]) => ({ key, ids: some, device: devices[some[0]!]! }))
    .sort((a, b) => b.ids.length - a.ids.length);
}

/** Those that remove or move something come first. */
export function removalsFirst<T extends { diff: string }>(groups: AlikeDevices<T>[]): AlikeDevices<T>[] {
  const byRemoval = groupBy(groups, ({ device }) => /^[-!]/m.test(device.diff));
  return [...(byRemoval.get(true) ?? []), ...(byRemoval.get(false) ?? [])];
}

/** Each line that is removed anywhere, with how many devices lose it. The rarest come first: they are the least expected. */
export function removedLines(groups: AlikeDevices<{ diff: string }>[]): [line: string, devices: number][] {
  const found = new Map<string, { devices: number }>();
  for (const { ids, device } of groups) {
    const removed = diffLines(device.diff).filter(({ kind }) => kind === "removed");
    for (const line of new Set(removed.map(({ text }) => text.trim())))
      getOrCreate(found, line, () => ({ devices: 0 })).devices += ids.length;
  }
  return [...found]
    .map(([line, { devices }]): [string, number] => [line, devices])
    .sort((a, b) => a[1] - b[1]);
}
