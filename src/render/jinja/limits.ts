import { getHeapStatistics } from "node:v8";
import { FinalError } from "./errors.ts";

export const MAX_TEXT = 16 * 1024 * 1024;
const MAX_ITEMS = 1_000_000;
export const MAX_INTEGER_BITS = 16_384;
export const MAX_CALL_DEPTH = 200;
export const MAX_SYNTAX_DEPTH = 100;

export interface RenderLimits {
  /** Statements and loop iterations. */
  steps: number;
  /** The render's own running time: waiting for the host does not count. */
  milliseconds: number;
  hostCalls: number;
  megabytes: number;
}

const DEFAULTS: RenderLimits = {
  steps: 10_000_000,
  milliseconds: 10_000,
  hostCalls: 500_000,
  megabytes: 512,
};
/** Up to this many, adding strings is quicker than a call of `join`. */
const FEW_PARTS = 8;
const SLICE_MS = 10;
const WORK_BETWEEN_CHECKS = 256;

export function checkLength(length: number): void {
  if (length > MAX_TEXT) throw new FinalError(`text grew past the limit of ${MAX_TEXT} characters`);
}

export function checkCount(count: number): void {
  if (count > MAX_ITEMS) throw new FinalError(`a collection grew past the limit of ${MAX_ITEMS} items`);
}

export function checkBits(bits: number): void {
  if (bits > MAX_INTEGER_BITS) {
    throw new FinalError(`an integer grew past the limit of ${MAX_INTEGER_BITS} bits`);
  }
}

/** Renders share one thread. This is the one that is running. */
let running: RenderBudget | undefined;

/** Reports work done inside one operation, so that a walk over a huge value is stopped as well. */
export function work(amount = 1): void {
  running?.work(amount);
}

/** What one render may still spend. */
export class RenderBudget {
  private readonly limits: RenderLimits;
  private steps = 0;
  private hostCalls = 0;
  private unchecked = 0;
  private spentMs = 0;
  private clock = 0;
  private lastYield = performance.now();
  private mustYield = false;
  private heap: number | undefined;
  private grown = 0;

  constructor(limits?: Partial<RenderLimits>) {
    this.limits = limits ? { ...DEFAULTS, ...limits } : DEFAULTS;
  }

  resume(): void {
    if (running !== this) RenderBudget.switchTo(this);
  }

  pause(): void {
    if (running === this) RenderBudget.switchTo(undefined);
  }

  /** Counts a step. Returns a promise when other work should run first. */
  step(): Promise<void> | undefined {
    if (++this.steps > this.limits.steps) throw limitReached(`${this.limits.steps} steps`);
    this.work(4);
    if (!this.mustYield) return undefined;
    this.pause();
    return new Promise((resolve) =>
      setImmediate(() => {
        this.mustYield = false;
        this.lastYield = performance.now();
        resolve();
      }),
    );
  }

  hostCall(): void {
    if (++this.hostCalls > this.limits.hostCalls)
      throw limitReached(`${this.limits.hostCalls} function calls`);
    this.work(WORK_BETWEEN_CHECKS);
  }

  work(amount: number): void {
    this.unchecked += amount;
    if (this.unchecked < WORK_BETWEEN_CHECKS) return;
    this.unchecked = 0;
    const before = this.spentMs;
    this.charge();
    if (this.spentMs > this.limits.milliseconds)
      throw limitReached(`${this.limits.milliseconds / 1000} seconds`);
    this.mustYield ||= this.clock - this.lastYield > SLICE_MS;
    if (Math.floor(before / SLICE_MS) !== Math.floor(this.spentMs / SLICE_MS)) this.checkMemory();
  }

  private static switchTo(next: RenderBudget | undefined): void {
    running?.charge();
    if (running?.heap !== undefined) running.measureHeap();
    running = next;
    if (!next) return;
    next.clock = performance.now();
    if (next.heap !== undefined) next.heap = heapInUse();
  }

  private charge(): void {
    const now = performance.now();
    this.spentMs += now - this.clock;
    this.clock = now;
  }

  /** Only growth while this render runs counts, so one that uses too much does not stop the others. */
  private measureHeap(): number {
    const used = heapInUse();
    this.grown += used - (this.heap ?? used);
    return (this.heap = used);
  }

  private checkMemory(): void {
    const allowed = Math.min(this.limits.megabytes * 2 ** 20, getHeapStatistics().heap_size_limit / 2);
    if (this.measureHeap() > allowed && this.grown > allowed) {
      throw limitReached(`${Math.round(allowed / 2 ** 20)} MiB of memory`);
    }
  }
}

function heapInUse(): number {
  const statistics = getHeapStatistics();
  return statistics.used_heap_size + statistics.external_memory;
}

function limitReached(limit: string): FinalError {
  return new FinalError(`the template was stopped at the limit of ${limit}; look for a runaway loop`);
}

export function joinText(parts: readonly string[], separator: string): string {
  let length = -separator.length;
  for (const part of parts) length += part.length + separator.length;
  checkLength(length);
  if (parts.length > FEW_PARTS) return parts.join(separator);
  let text = parts[0] ?? "";
  for (let at = 1; at < parts.length; at++) text += separator + parts[at];
  return text;
}

export function repeatText(text: string, times: number): string {
  if (times <= 0 || text === "") return "";
  checkLength(text.length * times);
  return text.repeat(times);
}
