// Times, in the browser's own zone.
import { computed, signal } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { clockLead } from "../data/clock.ts";

/** ISO 8601, or milliseconds since 1970. */
type Moment = string | number;

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
] as const;
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" });

export const now = signal(Date.now());
setInterval(() => (now.value = Date.now()), 1000);

export const clockTime = (at: Moment): string => CLOCK.format(new Date(at));
export const fullTime = (at: Moment): string => FULL.format(new Date(at));

/** In its largest whole unit, as in "3 h". */
export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, each]) => seconds >= each) ?? UNITS[3];
  return `${Math.floor(seconds / size)} ${unit}`;
}

/** How long ago by the master's clock, kept current. The whole date shows under the pointer. */
export function Ago({ at }: { at: Moment | null | undefined }): VNode | null {
  const date = new Date(at ?? NaN);
  const text = useMemo(
    () => computed(() => distance((now.value + clockLead.value - date.getTime()) / 1000)),
    [at],
  );
  if (Number.isNaN(date.getTime())) return null;
  return (
    <time dateTime={date.toISOString()} title={fullTime(date.getTime())}>
      {text}
    </time>
  );
}

function distance(seconds: number): string {
  if (Math.abs(seconds) < 5) return "just now";
  return seconds > 0 ? `${duration(seconds)} ago` : `in ${duration(-seconds)}`;
}
