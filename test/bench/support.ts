import { readFileSync } from "node:fs";
import { Site } from "../support/site.ts";
import { until } from "../support/wait.ts";

export interface Figure {
  what: string;
  value: number;
  unit: string;
  /** The target is a ceiling, unless `atLeast` is set. */
  target: number;
  atLeast?: boolean;
  detail?: string;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs `brine-lab up` for as long as `work` takes. The site's `etc/` is the lab's folder. */
export async function withLab<T>(devices: number, work: (site: Site, pid: number) => Promise<T>): Promise<T> {
  const site = new Site();
  site.root = site.path("etc", "var");
  const lab = site.spawn("brine-lab", ["up", "--devices", String(devices), "-c", site.path("etc")]);
  try {
    await until("the lab", () => lab.stdout.includes("Ctrl-C") || lab.stderr, 300);
    if (lab.stderr) throw new Error(lab.stderr);
    return await work(site, lab.child.pid);
  } finally {
    await lab.stop();
    await site.close();
  }
}

export function childrenOf(pid: number): number[] {
  return (readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? []).map(Number);
}
