// Watches the process that runs the cases, and starts another after one that hung or died.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { Random } from "../support/random.ts";
import { SUBJECTS } from "./subjects/index.ts";

/** For one case. A regular expression may take a second before it is stopped, and a case may have two. */
export const CAPS = { seconds: 3, mebibytes: 512, silentSeconds: 40 };

export interface Plan {
  names: string[];
  seed: number;
  /** Each subject runs from case `first` until case `cases`, or for `seconds`. */
  first: number;
  cases: number;
  seconds: number;
}

export type Batch = Omit<Plan, "first"> & { from: { first: number; others: number } };

export interface Report {
  name: string;
  number: number;
  isRefused?: true;
  finding?: { kind: string; detail?: string; texts: string[] };
}

export interface Outcome {
  counts: Record<string, { cases: number; refused: number }>;
  findings: Report[];
}

export async function fuzz(plan: Plan, onFinding?: (report: Report) => void): Promise<Outcome> {
  const outcome: Outcome = { counts: {}, findings: [] };
  const take = (report: Report): void => {
    const count = (outcome.counts[report.name] ??= { cases: 0, refused: 0 });
    if (!report.finding) return void count[report.isRefused ? "refused" : "cases"]++;
    outcome.findings.push(report);
    onFinding?.(report);
  };
  let batch: Batch = { ...plan, from: { first: plan.first, others: plan.first } };
  for (let fatal; (fatal = await runBatch(batch, take));) {
    take(fatal);
    const isHopeless = outcome.findings.filter(({ name }) => name === fatal.name).length >= 5;
    const names = batch.names.slice(batch.names.indexOf(fatal.name) + Number(isHopeless));
    batch = {
      ...batch,
      names,
      from: { first: isHopeless ? plan.first : fatal.number + 1, others: plan.first },
    };
  }
  return outcome;
}

/** Gives the case that the process did not survive, if there was one. */
async function runBatch(batch: Batch, take: (report: Report) => void): Promise<Report | undefined> {
  const script = fileURLToPath(new URL("child.ts", import.meta.url));
  const flags = ["--import=tsx", `--max-old-space-size=${CAPS.mebibytes}`];
  const child = spawn(process.execPath, [...flags, script, JSON.stringify(batch)], {
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  const end = (): unknown => child.kill("SIGKILL");
  process.on("exit", end);
  let [last, stderr] = [undefined as Report | undefined, ""];
  const watchdog = setTimeout(
    () => (last ? child.kill("SIGKILL") : watchdog.refresh()),
    CAPS.silentSeconds * 1000,
  );
  child.stderr!.on("data", (text) => (stderr = (stderr + text).slice(-8000)));
  createInterface({ input: child.stdio[3] as Readable }).on("line", (line) => {
    watchdog.refresh();
    take((last = JSON.parse(line)));
  });
  const [code] = await once(child, "close");
  clearTimeout(watchdog);
  process.off("exit", end);
  if (code === 0) return undefined;
  if (!last) throw new Error(`The fuzzer did not start: ${stderr}`);
  const { name, number } = last;
  const kind = child.killed ? "hang" : /heap|invalid (array|table) /i.test(stderr) ? "memory" : "crash";
  const texts = SUBJECTS[name]!.make(new Random(batch.seed, number));
  return { name, number, finding: { kind, detail: stderr.slice(0, 600), texts } };
}

export function describeFinding({ name, number, finding }: Report, seed: number): string {
  // A part that was repeated is shown once.
  const brief = (text: string): string =>
    JSON.stringify(
      text
        .replace(/(.{1,40}?)\1{100,}/gs, (all, part) => `«${all.length / part.length} × ${part}»`)
        .slice(0, 600),
    );
  const { kind, detail = "", texts } = finding!;
  const again = `npm run fuzz -- ${name} --seed ${seed} --case ${number}`;
  return [`${name}: ${kind}`, again, ...texts.map(brief), ...detail.split("\n").slice(0, 5)].join("\n    ");
}
