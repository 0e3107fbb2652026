// Which entries of a list stay as they are. Entries are settled first, so that none is taken to move for a remark's sake.
import { groupBy } from "../../../base/maps.ts";
import type { ConfigList, ListEntry } from "./list.ts";
import { longestRise } from "./longest-rise.ts";

type Entries = readonly ListEntry[];
/** For each entry of the new list, the old one that it is. */
export type Partners = (ListEntry | undefined)[];

export const isNumbered = ({ numbering }: ListEntry): boolean => numbering !== "none";

/** An entry that has moved, or has another number, is one that goes and one that comes. */
export function listPartners(from: ConfigList, to: ConfigList): Partners {
  const [old, fresh] = [from.items, to.items];
  if (!from.showsNumbers || !to.showsNumbers) return partnersByText(old, fresh);
  const partners = fresh.map((entry) => {
    const like = isNumbered(entry) ? from.at(entry.seq) : undefined;
    return like?.line === entry.line ? like : undefined;
  });
  // An old remark will stand before the first entry that has its number or a higher one.
  let at = 0;
  const headed = ({ seq }: ListEntry): number => {
    while (at < fresh.length && (!isNumbered(fresh[at]!) || fresh[at]!.seq < seq)) at++;
    return at;
  };
  return withRemarks(old, fresh, partners, headed, (place) => isNumbered(fresh[place]!));
}

/**
 * Those that are there and in order, whatever their numbers. With `isInserted`, new entries go in right behind the one
 * before them, so no old remark can stand above one.
 */
export function partnersByText(old: Entries, fresh: Entries, isInserted = false): Partners {
  const places = groupBy([...old.keys()].reverse(), (at) => old[at]!.line);
  const found = fresh.map((entry) => (isNumbered(entry) ? (places.get(entry.line)?.pop() ?? -1) : -1));
  const inPlace = longestRise(found);
  const partners = found.map((place, at) => (inPlace.has(at) ? old[place] : undefined));
  let at = 0;
  const headed = (_: ListEntry, place: number): number => {
    while (at < fresh.length && (!partners[at] || found[at]! < place)) at++;
    return at;
  };
  const isHead = (place: number): boolean => (isInserted ? isNumbered(fresh[place]!) : inPlace.has(place));
  return withRemarks(old, fresh, partners, headed, isHead);
}

/**
 * A remark stays if it will head the same entry, with no new remark above it: those are typed below the old ones.
 * `headed` is asked about the old remarks in their order, and gives a place in `fresh`.
 */
function withRemarks(
  old: Entries,
  fresh: Entries,
  partners: Partners,
  headed: (remark: ListEntry, place: number) => number,
  isHead: (place: number) => boolean,
): Partners {
  if (old.every(isNumbered)) return partners;
  const remarks = [...old.keys()].filter((at) => !isNumbered(old[at]!));
  const byHead = groupBy(remarks, (at) => headed(old[at]!, at));
  let head = 0;
  return fresh.map((entry, at) => {
    if (isNumbered(entry)) return partners[at];
    for (head = Math.max(head, at); head < fresh.length && !isHead(head);) head++;
    const left = byHead.get(head) ?? [];
    const next = left.findIndex((place) => old[place]!.line === entry.line);
    const passed = left.splice(0, next < 0 ? left.length : next + 1);
    return next < 0 ? undefined : old[passed.at(-1)!];
  });
}
