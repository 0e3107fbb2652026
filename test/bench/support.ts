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
export async function withLab<T>(
  devices: number,
  work: (site: Site, pid: number) => Promise<T>,
  env = {},
): Promise<T> {
  const site = new Site();
  site.root = site.path("etc", "var");
  const lab = site.spawn(
    "brine-lab",
    ["up", "--bare", "--devices", String(devices), "-c", site.path("etc")],
    { env },
  );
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

/** One line of the kernel's memory account, in MiB, for a process and all under it. */
export function mebibytes(pid: number, field = "Pss"): number {
  const account = readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
  const own = Number(new RegExp(`^${field}: +(\\d+) kB`, "m").exec(account)[1]) / 1024;
  return childrenOf(pid).reduce((sum, child) => sum + mebibytes(child, field), own);
}

/** The CPU time that a process has used, on all its threads. */
export function busySeconds(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}
