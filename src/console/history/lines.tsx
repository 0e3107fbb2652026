// Rows of config. A few wrap. Many have one height, so that only those in sight are drawn, and their text scrolls
// sideways under the line numbers.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Visible } from "../ui/diff.tsx";
import { remInPixels, useVisibleRows } from "../ui/visible-rows.ts";

const ROW_REM = 1.5;

export type Span = [start: number, end: number];

interface LinesProps {
  label: string;
  count: number;
  /** The longest line's width in characters. */
  width: number;
  row: (at: number) => ComponentChildren;
  /** The row to bring into sight. */
  current?: number;
}

export function Lines({ label, count, width, row, current }: LinesProps): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { start, end, above, below } = useVisibleRows(scroller, count, ROW_REM);
  const isWhole = end - start === count;
  useLayoutEffect(() => {
    const box = scroller.current!;
    if (current === undefined) return;
    const top = isWhole
      ? box.querySelector<HTMLElement>("[aria-current]")?.offsetTop
      : current * remInPixels(ROW_REM);
    box.scrollTop = (top ?? 0) - box.clientHeight / 3;
  }, [current]);
  return (
    <div
      class={`history-lines mono ${isWhole ? "" : "history-many"}`}
      ref={scroller}
      tabIndex={0}
      role="group"
      aria-label={label}
      onScroll={({ currentTarget: box }) => box.style.setProperty("--shift", `${-box.scrollLeft}px`)}
    >
      <div style={{ padding: `${above}px 0 ${below}px`, "--longest": `${width}ch` }}>
        {Array.from({ length: end - start }, (_, at) => (
          <div key={start + at} class="history-row" aria-current={start + at === current || undefined}>
            {row(start + at)}
          </div>
        ))}
      </div>
    </div>
  );
}

/** At least the room that the longest takes: a tab, a wide character or the name of an unseen one takes up to 9. */
export const widthOf = (lines: readonly string[]): number =>
  lines.reduce((most, line) => Math.max(most, line.length + 8 * (line.match(/[^ -~]/g)?.length ?? 0)), 0);

/** `marks` are in order, and do not overlap. */
export function Marked({ text, marks = [] }: { text: string; marks?: readonly Span[] }): VNode {
  return (
    <>
      {marks.map(([start, end], at) => (
        <>
          <Visible text={text.slice(marks[at - 1]?.[1] ?? 0, start)} />
          <mark>
            <Visible text={text.slice(start, end)} />
          </mark>
        </>
      ))}
      <Visible text={text.slice(marks.at(-1)?.[1] ?? 0)} />
    </>
  );
}
