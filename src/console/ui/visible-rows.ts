// Which rows of a long list are in sight. Only those are in the page, so 10,000 cost what 50 do.
import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Up to this many are all in the page, where the browser's own search finds them. */
const WHOLE = 150;

export interface VisibleRows {
  start: number;
  end: number;
  /** The heights of the rows that are left out, in pixels. */
  above: number;
  below: number;
  scrollTo: (index: number) => void;
}

export const remInPixels = (rem: number): number =>
  rem * parseFloat(getComputedStyle(document.documentElement).fontSize);

/** Every row must be `rem` high. */
export function useVisibleRows(
  scroller: RefObject<HTMLElement | null>,
  count: number,
  rem: number,
): VisibleRows {
  const [height] = useState(() => remInPixels(rem));
  const [, redraw] = useState<object>();
  const options = {
    count,
    overscan: 10,
    initialRect: { width: innerWidth, height: innerHeight },
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    onChange: () => count > WHOLE && redraw({}),
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
  };
  const [list] = useState(() => new Virtualizer<HTMLElement, Element>(options));
  list.setOptions(options);
  useLayoutEffect(() => list._didMount(), []);
  useLayoutEffect(() => list._willUpdate());
  const shown = count > WHOLE ? list.getVirtualIndexes() : [0, count - 1];
  const [start, end] = [shown[0] ?? 0, (shown.at(-1) ?? -1) + 1];
  const scrollTo = (index: number): void => list.scrollToIndex(index, { align: "center" });
  return { start, end, above: start * height, below: (count - end) * height, scrollTo };
}
