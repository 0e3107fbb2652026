// Lines two texts up, however unlike they are. The shortest diff of long, unlike texts would take minutes to find.
import { timeSlicer } from "./async/time-slicer.ts";

/** The `removed` lines at the index `from` of the old text give way to the `added` lines at `at` of the new. */
export interface LineEdit {
  from: number;
  removed: number;
  at: number;
  added: number;
}

/** Beyond so many edits a stretch is split, or taken to be replaced as a whole. */
const MOST_EDITS = 400;

export async function editsBetween(before: readonly string[], after: readonly string[]): Promise<LineEdit[]> {
  const { diffArrays } = await import("diff");
  const [edits, pause] = [[] as LineEdit[], timeSlicer()];
  const add = (edit: LineEdit): void => {
    const last = edits.at(-1);
    if (last && last.from + last.removed === edit.from && last.at + last.added === edit.at)
      [last.removed, last.added] = [last.removed + edit.removed, last.added + edit.added];
    else if (edit.removed + edit.added > 0) edits.push(edit);
  };
  const align = async (
    from: number,
    oldEnd: number,
    at: number,
    end: number,
    maySplit = false,
  ): Promise<void> => {
    while (from < oldEnd && at < end && before[from] === after[at]) [from, at] = [from + 1, at + 1];
    const whole = { from, removed: oldEnd - from, at, added: end - at };
    if (whole.removed === 0 || whole.added === 0) return add(whole);
    await pause();
    const [old, now] = [before.slice(from, oldEnd), after.slice(at, end)];
    const parts = diffArrays(old, now, { maxEditLength: MOST_EDITS });
    for (const { added, removed, count } of parts ?? []) {
      if (added || removed) add({ from, removed: removed ? count : 0, at, added: added ? count : 0 });
      [from, at] = [from + (added ? 0 : count), at + (removed ? 0 : count)];
    }
    if (parts) return;
    if (!maySplit) return add(whole);
    for (const [oldAt, newAt] of anchorsOf(old, now)) {
      await align(from, whole.from + oldAt, at, whole.at + newAt);
      [from, at] = [whole.from + oldAt + 1, whole.at + newAt + 1];
    }
    await align(from, oldEnd, at, end);
  };
  await align(0, before.length, 0, after.length, true);
  return edits;
}

/** The longest series of lines that stand once in each text, and in the same order, by their indexes. */
function anchorsOf(before: string[], after: string[]): [number, number][] {
  const placesIn = (lines: string[]): Map<string, number> => {
    const places = new Map<string, number>();
    lines.forEach((line, at) => places.set(line, places.has(line) ? -1 : at));
    return places;
  };
  type Link = { pair: [number, number]; before?: Link };
  /** The end of the best series of each length. */
  const ends: Link[] = [];
  const old = placesIn(before);
  for (const [line, at] of placesIn(after)) {
    const from = old.get(line) ?? -1;
    if (from < 0 || at < 0) continue;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle]!.pair[0] < from) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair: [from, at], before: ends[low - 1] };
  }
  const pairs: [number, number][] = [];
  for (let link = ends.at(-1); link; link = link.before) pairs.push(link.pair);
  return pairs.reverse();
}
