// V8 sizes its heap for speed, and keeps what a burst of work made it take. A daemon is idle most of its life.
import { availableParallelism } from "node:os";
import { getHeapStatistics, setFlagsFromString } from "node:v8";

const CHECK_MS = 2000;
/** Below this share of a core, the process counts as idle. */
const IDLE_LOAD = 0.05;
/** Start-up needs less CPU time than this, unless the process serves many devices. */
const START_UP_CPU_MS = 1000;
/** How long a start may wait for the master or the device, and still count as one. */
const START_UP_MS = 30_000;
/** The heap is compacted once it has grown by this share. */
const GROWTH = 0.1;
/** Compacting stops the process, for too long past this size. V8 shrinks such a heap in steps, by itself. */
const MAX_HEAP_BYTES = 128 * 2 ** 20;
/** How much a heap may grow between two full collections, if that is from a half to twice its size. */
const ROOM_BYTES = 64 * 2 ** 20;
/** Compacting takes at most this share of the time. */
const MAX_TIME_SHARE = 0.005;
/** A process that has been idle this long may compact so much ahead of its share, as after a second burst of work. */
const [LONG_IDLE_MS, AHEAD_MS] = [10_000, 180_000];

/**
 * For the environment of a proxy that Brine starts; a proxy's systemd unit has it too. Else glibc keeps a pool of freed
 * memory for each of V8's threads.
 */
export const SMALL_MALLOC = { MALLOC_ARENA_MAX: "1" };

/** Set while a daemon starts with its compilers off. */
let starting: NodeJS.Timeout | undefined;

/** Ends the start-up without compilers. Call it before long work that never yields, which no timer could interrupt. */
export function optimize(): void {
  if (!starting) return;
  clearInterval(starting);
  starting = undefined;
  setFlagsFromString("--opt --sparkplug");
}

/** For a daemon that starts many minions. */
export function optimizeForMany(): void {
  // During a start most objects live long, and V8 would go on making those of every later job in the old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");
  optimize();
}

/** For a command that prints many returns. It ends before most optimizing would pay, so only hot functions get that. */
export function optimizeLess(): void {
  // V8's own budget is a quarter of this. Later releases have no such flag, and complain of it.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=500000");
}

/**
 * Call it once, as a daemon starts. From then on, memory that work left behind is given back when it is idle. A wait
 * before `hasStarted` is not idleness: to compact then would leave the process larger in the end.
 */
export function keepHeapSmall(hasStarted: () => boolean): void {
  // Code that runs once gains nothing from the compilers, whose output and working memory would stay.
  setFlagsFromString("--no-opt --no-sparkplug");
  limitGrowth();
  // With so few cores, the collector's helpers only take turns with the work that they are to help.
  if (availableParallelism() <= 2) setFlagsFromString("--no-parallel-scavenge");
  starting = setInterval(() => cpuMs() > START_UP_CPU_MS && optimize(), 250).unref();
  let [used, compacted, notBefore, idleMs] = [cpuMs(), 0, 0, 0];
  const check = async (): Promise<void> => {
    const isIdle = cpuMs() - used < IDLE_LOAD * CHECK_MS && (hasStarted() || performance.now() > START_UP_MS);
    idleMs = isIdle ? idleMs + CHECK_MS : 0;
    if (isIdle && performance.now() + (idleMs >= LONG_IDLE_MS ? AHEAD_MS : 0) >= notBefore) {
      const { total_physical_size: size, used_heap_size: inUse } = getHeapStatistics();
      if (size > compacted * (1 + GROWTH) && inUse < MAX_HEAP_BYTES) {
        const began = cpuMs();
        // After a small start, most bytecode is for what ran once. V8 makes the rest again when it is called.
        const flushes = began < 2 * START_UP_CPU_MS && performance.now() < START_UP_MS;
        await compact(["compact-on-every-full-gc", ...(flushes ? ["stress-flush-code"] : [])]);
        if (compacted === 0) optimize();
        compacted = getHeapStatistics().total_physical_size;
        const pause = flushes ? 0 : (cpuMs() - began) / MAX_TIME_SHARE;
        [notBefore, idleMs] = [Math.max(notBefore, performance.now()) + pause, 0];
      }
    }
    limitGrowth();
    used = cpuMs();
    timer.refresh();
  };
  const timer = setTimeout(() => void check(), CHECK_MS).unref();
}

/** Left alone, a large heap grows to four times what is in use. A small one, held as tightly, is collected all through a job. */
function limitGrowth(): void {
  const percent = (100 * ROOM_BYTES) / getHeapStatistics().used_heap_size;
  setFlagsFromString(`--heap-growing-percent=${Math.round(Math.min(200, Math.max(50, percent)))}`);
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Only the inspector's collection also shrinks the young generation. This session is in the process: no port opens. */
async function compact(flags: string[]): Promise<void> {
  if (!process.features.inspector) return;
  const session = new (await import("node:inspector")).Session();
  session.connect();
  for (const flag of flags) setFlagsFromString(`--${flag}`);
  await new Promise((resolve) => session.post("HeapProfiler.collectGarbage", resolve));
  for (const flag of flags) setFlagsFromString(`--no-${flag}`);
  // To disconnect inside the callback would deadlock.
  await new Promise((resolve) => setImmediate(resolve));
  session.disconnect();
}
