// What differs between two readings of an inventory, and whether to believe it.
import { equal, isMapping } from "../../data/value.ts";
import type { Value } from "../../data/value.ts";
import { encode } from "../../data/wire.ts";
import type { Reading } from "./reader.ts";

/** So many devices may leave at once, however small the inventory. */
const FEW = 5;
/** NetBox's own bookkeeping. A site's device count must not refresh the whole site for each new device. */
const BOOKKEEPING = /^last_updated$|^(device|virtualmachine|rack|circuit|prefix|vlan)_count$/;

export interface Changes {
  added: string[];
  changed: string[];
  removed: string[];
}

export function changesBetween(before: Reading | undefined, now: Reading | undefined): Changes {
  const changes: Changes = { added: [], changed: [], removed: [] };
  const same = comparer();
  for (const [key, { id, pillar, fault }] of now?.devices ?? []) {
    const old = before?.devices.get(key);
    if (!old) changes.added.push(id);
    else if (old.fault !== fault || !same(old.pillar, pillar)) changes.changed.push(id);
  }
  for (const [key, { id }] of before?.devices ?? []) if (!now?.devices.has(key)) changes.removed.push(id);
  return changes;
}

/** The devices that a fleet could take before, and cannot now. */
export function lost(before: Reading | undefined, now: Reading): string[] {
  return [...(before?.devices ?? [])]
    .filter(([key, old]) => !old.unmanaged && (!now.devices.has(key) || now.devices.get(key)?.unmanaged))
    .map(([, { id }]) => id);
}

/** Why a reading looks more like an accident than an edit, if it does. */
export function doubt(before: Reading | undefined, now: Reading, maxPercent: number): string | undefined {
  if (now.blank && before?.devices.size !== 0) return "the file is empty";
  if (!before || before.devices.size === 0) return undefined;
  if (now.devices.size === 0) return `it lists no devices, where it had ${before.devices.size}`;
  if (endsEarly(before, now))
    return "the file looks cut off: its last line has no end, and has lost something";
  const gone = lost(before, now);
  const had = [...before.devices.values()].filter(({ unmanaged }) => !unmanaged).length;
  const isMany = gone.length > FEW && gone.length * 100 > had * maxPercent;
  if (!isMany && (gone.length === 0 || [...now.devices.values()].some(({ unmanaged }) => !unmanaged)))
    return undefined;
  return `${gone.length} of ${had} devices would no longer be managed (${some(gone)})`;
}

export function some(ids: readonly string[]): string {
  return ids.length > FEW ? `${ids.slice(0, FEW).join(", ")} and ${ids.length - FEW} more` : ids.join(", ");
}

/** A cut inside the last cell leaves a well-formed row, with 10.0.0.1 where 10.0.0.17 stood. */
function endsEarly(before: Reading, now: Reading): boolean {
  const [[key, last] = [], oldKey] = [[...now.devices].at(-1), [...before.devices.keys()].at(-1)];
  if (!now.unterminated || key === undefined || !last) return false;
  const old = before.devices.get(key);
  if (old && equal(old.pillar, last.pillar)) return false;
  if (key !== oldKey) return now.devices.size < before.devices.size && !now.devices.has(oldKey ?? "");
  return !before.unterminated && encode(last.pillar).length <= encode(old?.pillar).length;
}

/** Compares a part that many devices share, such as their site, only once. */
function comparer(): (a: Value | undefined, b: Value | undefined) => boolean {
  const known = new Map<Value, [other: Value, isSame: boolean]>();
  const same = (a: Value | undefined, b: Value | undefined, key?: string): boolean => {
    if (!isMapping(a) || !isMapping(b)) return equal(a, b, true);
    const [other, answer] = known.get(a) ?? [];
    if (other === b) return answer as boolean;
    const keys = Object.keys(a);
    const isSame =
      keys.length === Object.keys(b).length &&
      keys.every((name) => BOOKKEEPING.test(name) || same(a[name], b[name], name));
    if (key === "site") known.set(a, [b, isSame]);
    return isSame;
  };
  return same;
}
