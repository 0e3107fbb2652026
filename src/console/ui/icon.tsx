import type { VNode } from "preact";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5";

/** Strokes on a grid of 16. Each tone has a shape of its own, so that colour is never the only sign. */
export const ICON_PATHS = {
  good: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  warn: "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
  bad: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM6 6l4 4M10 6l-4 4",
  info: `${RING}M8 7.5V11M8 5v.1`,
  neutral: `${RING}M5.5 8h5`,
  busy: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  waves: "M3 6.2c1.7-2 3.3 2 5 0s3.3 2 5 0M3 10.2c1.7-2 3.3 2 5 0s3.3 2 5 0",
  lock: "M3.5 7.25h9v6.5h-9zM5.5 7.25V4.75a2.5 2.5 0 0 1 5 0v2.5",
  user: "M8 2.5a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5M2.75 13.75c.8-4 9.7-4 10.5 0",
  search: "M7 2.25a4.75 4.75 0 1 0 0 9.5 4.75 4.75 0 0 0 0-9.5M10.5 10.5 14 14",
  up: "M8 13V3M4.5 6.5 8 3l3.5 3.5",
  down: "M8 3v10M4.5 9.5 8 13l3.5-3.5",
  open: "M4.5 6.5 8 10l3.5-3.5",
  next: "M6.5 4.5 10 8l-3.5 3.5",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  refresh: "M13.25 8A5.25 5.25 0 1 1 11.5 4.1l1.75 1.65M13.25 2.25v3.5h-3.5",
  download: "M8 2v8M4.75 7 8 10.25 11.25 7M2.75 13.5h10.5",
  columns: "M2.25 3h11.5v10H2.25zM6 3v10M10 3v10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
};

export type IconName = keyof typeof ICON_PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}
