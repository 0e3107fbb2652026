// A comparison as rows: lines side by side, and folds in the place of long stretches that are the same.
import type { ConfigComparison } from "../../client/results/history.ts";

const CONTEXT = 3;
/** How far down the added lines a removed one looks for its successor. */
const LOOK_AHEAD = 30;

export interface Side {
  number: number;
  text: string;
  /** The line on the other side that it became, or came from. */
  other?: string;
}

export type LinePair = { isSame: boolean; old?: Side; new?: Side };
/** `at` is the index of its first line in the new text. */
export type Fold = { at: number; hidden: number };

export function alignedRows(
  { lines, edits }: Pick<ConfigComparison, "lines" | "edits">,
  { isOpen, isNarrow }: { isOpen: (at: number) => boolean; isNarrow: boolean },
): (LinePair | Fold)[] {
  const rows: (LinePair | Fold)[] = [];
  let [old, now] = [0, 0];
  const show = (end: number): void => {
    for (; now < end; now++) {
      const text = lines[now]!;
      rows.push({ isSame: true, old: { number: ++old, text }, new: { number: now + 1, text } });
    }
  };
  const sameUpTo = (end: number, lead: number, trail: number): void => {
    const [at, hidden] = [now + lead, end - now - lead - trail];
    if (hidden > CONTEXT && !isOpen(at)) {
      show(at);
      rows.push({ at, hidden });
      [old, now] = [old + hidden, now + hidden];
    }
    show(end);
  };
  edits.forEach(({ at, added, removed }, index) => {
    sameUpTo(at, index === 0 ? 0 : CONTEXT, CONTEXT);
    const left = removed.map((text): Side => ({ number: ++old, text }));
    const right = lines.slice(at, at + added).map((text): Side => ({ number: ++now, text }));
    const pairs = paired(left, right);
    if (isNarrow) {
      for (const side of left) rows.push({ isSame: false, old: side });
      for (const side of right) rows.push({ isSame: false, new: side });
    } else for (const pair of pairs) rows.push(pair);
  });
  sameUpTo(lines.length, edits.length === 0 ? 0 : CONTEXT, 0);
  return rows;
}

/** Puts each removed line beside the added one that begins most like it, and tells each of the other. */
function paired(left: Side[], right: Side[]): LinePair[] {
  const pairs: LinePair[] = [];
  const [leftWords, rightWords] = [left.map(wordsOf), right.map(wordsOf)];
  let [old, now] = [0, 0];
  const fill = (oldEnd: number, end: number): void => {
    while (old < oldEnd || now < end)
      pairs.push({
        isSame: false,
        old: old < oldEnd ? left[old++] : undefined,
        new: now < end ? right[now++] : undefined,
      });
  };
  left.forEach((side, at) => {
    const scores = rightWords.slice(now, now + LOOK_AHEAD).map((words) => sharedStart(leftWords[at]!, words));
    const best = Math.max(0, ...scores);
    if (best === 0) return;
    const found = now + scores.indexOf(best);
    [side.other, right[found]!.other] = [right[found]!.text, side.text];
    fill(at, found);
    fill(at + 1, found + 1);
  });
  fill(left.length, right.length);
  return pairs;
}

const wordsOf = ({ text }: Side): string[] => text.trim().split(/\s+/, 12);

function sharedStart(a: string[], b: string[]): number {
  const first = a.findIndex((word, at) => word !== b[at]);
  return first < 0 ? a.length : first;
}

/** The words of `text` that differ from `other`. If the two look alike, what differs is under their masks. */
export function changedWords(text: string, other: string): [start: number, end: number][] {
  const split = (line: string): string[] => line.match(/\s+|\S+/g) ?? [];
  const [own, theirs] = [split(text), split(other)];
  const lead = sharedStart(own, theirs);
  const trail = sharedStart(own.slice(lead).reverse(), theirs.slice(lead).reverse());
  const kept = new Set(theirs.slice(lead, theirs.length - trail));
  const isNew = own.slice(lead, own.length - trail).some((word) => !kept.has(word));
  const marks: [number, number][] = [];
  let start = 0;
  own.forEach((word, at) => {
    const isInside = at >= lead && at < own.length - trail;
    if (text === other ? word.includes("********") : isInside && !(isNew && kept.has(word))) {
      if (marks.at(-1)?.[1] === start) marks.at(-1)![1] += word.length;
      else marks.push([start, start + word.length]);
    }
    start += word.length;
  });
  return marks;
}
