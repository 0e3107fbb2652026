// A diff, or other lines of config. A removal stands out by its sign, its weight and its colour.
import "./diff.css";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Button } from "./button.tsx";
import { diffCounts, diffLines, splitAtUnseen } from "./diff-lines.ts";
import type { DiffLine } from "./diff-lines.ts";
import { LongText } from "./long-text.tsx";
import { counted, numeral } from "./words.ts";

const FIRST_LINES = 200;
const MORE_LINES = 5000;

/** Text from a device, with a name in the place of each control character. */
export function Visible({ text }: { text: string }): VNode {
  return (
    <>{splitAtUnseen(text).map((part, at) => (at % 2 ? <span class="diff-unseen">{part}</span> : part))}</>
  );
}

export function DiffCounts({ lines }: { lines: readonly DiffLine[] }): VNode {
  const { removed, added, moved } = diffCounts(lines);
  return (
    <span class="diff-counts">
      {removed > 0 && <span class="removed">−{numeral(removed)} removed </span>}
      {added > 0 && <span class="added">+{numeral(added)} added </span>}
      {moved > 0 && <span class="moved">{numeral(moved)} moved or deactivated</span>}
    </span>
  );
}

/** `isPlain` is for lines with no signs, such as commands. `title` stands before the counts. */
export function Diff({ text, title, isPlain }: { text: string; title?: string; isPlain?: boolean }): VNode {
  const lines = useMemo(
    () =>
      isPlain
        ? text.split("\n").map((line): DiffLine => ({ kind: "same", sign: "", text: line }))
        : diffLines(text),
    [text, isPlain],
  );
  const [limit, setLimit] = useState(FIRST_LINES);
  const shown = useMemo(() => lines.slice(0, limit).map(lineOf), [lines, limit]);
  const rest = lines.slice(limit);
  return (
    <div class="diff card">
      {(title || !isPlain) && (
        <div class="diff-head row small">
          <span class="grow muted">{title ?? (lines.length === 0 ? "No difference" : "Diff")}</span>
          <DiffCounts lines={lines} />
        </div>
      )}
      <div class="diff-lines mono">{shown}</div>
      {rest.length > 0 && (
        <div class="diff-rest row small">
          <Button onClick={() => setLimit(limit + MORE_LINES)}>
            Show {counted(Math.min(rest.length, MORE_LINES), "more line")}
          </Button>
          <span class="muted">{counted(rest.length, "line")} not shown</span>
          <DiffCounts lines={rest} />
        </div>
      )}
    </div>
  );
}

function lineOf({ kind, sign, text }: DiffLine): VNode {
  return (
    <div class={kind}>
      <span class="diff-sign">{sign}</span>
      <LongText text={text} show={(part) => <Visible text={part} />} />
    </div>
  );
}
