// One port's traffic. In is a solid line over a wash, and out is dashed.
import "uplot/dist/uPlot.min.css";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { clockTime } from "../ui/time.tsx";
import { rateText } from "./rates.ts";
import type { RatePoint } from "./rates.ts";

const HEIGHT = 190;
const MIN_SPAN_MS = 60_000;

/** `now` is the time of the last reading. `points` grows in place. */
export function TrafficPlot({
  points,
  now = Date.now(),
}: {
  points: readonly RatePoint[];
  now?: number;
}): VNode {
  const [holder, plot] = [useRef<HTMLDivElement>(null), useRef<uPlot>(null)];
  const last = points.at(-1);
  useEffect(() => {
    const element = holder.current!;
    const made = (plot.current = new uPlot(optionsFor(element), [[], [], []], element));
    const redraw = (): void => made.redraw(true, true);
    const resizes = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    const [themes, scheme] = [new MutationObserver(redraw), matchMedia("(prefers-color-scheme: dark)")];
    resizes.observe(element);
    themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    scheme.addEventListener("change", redraw);
    return () => {
      resizes.disconnect();
      themes.disconnect();
      scheme.removeEventListener("change", redraw);
      made.destroy();
    };
  }, []);
  useEffect(() => {
    const made = plot.current!;
    made.setData(
      [points.map(({ time }) => time), points.map((each) => each.in), points.map(({ out }) => out)],
      false,
    );
    const max = Math.max(now, last?.time ?? 0);
    made.setScale("x", { min: Math.min(points[0]?.time ?? max, max - MIN_SPAN_MS), max });
  }, [last, now]);
  const key = (way: "in" | "out", label: string): VNode => {
    const [rate, peak] = [last?.[way] ?? null, Math.max(-1, ...points.map((each) => each[way] ?? -1))];
    return (
      <span class="row">
        <span class={`device-line device-${way}`} />
        {label} <strong>{rate === null ? "not known" : rateText(rate)}</strong>
        {peak >= 0 && <span class="muted small">peak {rateText(peak)}</span>}
      </span>
    );
  };
  return (
    <>
      <div class="device-key" role="group" aria-label="Latest rates">
        {key("in", "In")}
        {key("out", "Out")}
        {!last && <span class="muted">A rate needs two readings.</span>}
      </div>
      <div class="device-plot" ref={holder} role="img" aria-label="A plot of the rates in and out" />
    </>
  );
}

function optionsFor(element: HTMLElement): uPlot.Options {
  // A canvas cannot read a token, so the element is made to resolve it.
  const colour = (token: string) => (): string => {
    element.style.color = `var(--${token})`;
    return getComputedStyle(element).color;
  };
  const font = `11px ${getComputedStyle(element).fontFamily}`;
  const axis = {
    font,
    stroke: colour("muted"),
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
  };
  const line = (token: string): uPlot.Series => ({
    ...{ stroke: colour(token), width: 2 },
    points: { show: false, filter: alone, size: 5, fill: colour(token) },
  });
  return {
    ...{ width: element.clientWidth, height: HEIGHT, ms: 1, padding: [10, 28, 0, 0] },
    legend: { show: false },
    cursor: { show: false },
    scales: { y: { range: (_, __, max) => [0, 1.1 * (max || 1000)] } },
    axes: [
      { ...axis, size: 24, space: 90, values: (_, times) => times.map(clockTime) },
      { ...axis, size: 76, values: (_, rates) => rates.map(rateText) },
    ],
    series: [
      {},
      { ...line("accent"), fill: () => colour("accent")().replace(")", ", 0.1)") },
      { ...line("text"), dash: [6 * devicePixelRatio, 4 * devicePixelRatio] },
    ],
  };
}

/** A rate between two gaps has no line, and so is drawn as a point. */
function alone({ data }: uPlot, series: number): number[] {
  const rates = Array.from(data[series] ?? []);
  const has = (at: number): boolean => typeof rates[at] === "number";
  return [...rates.keys()].filter((at) => has(at) && !has(at - 1) && !has(at + 1));
}
