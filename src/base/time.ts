import { CommandError } from "./errors.ts";

/** Node fires a longer timer at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export function after(seconds: number, action: () => void): NodeJS.Timeout {
  return setTimeout(action, Math.min(seconds * 1000, MAX_TIMER_MS));
}

/** Shortens a long wait to end on a whole second. Thousands of timers then wake the process once a second, not each. */
export function onTheSecond(seconds: number): number {
  return seconds < 10 ? seconds : seconds - ((performance.now() / 1000 + seconds) % 1);
}

/** Stops waiting for `work` after `seconds`. The work itself goes on. */
export function within<T>(seconds: number, what: string, work: T | Promise<T>): Promise<T> {
  if (!(work instanceof Promise)) return Promise.resolve(work);
  return new Promise((resolve, reject) => {
    const timer = after(seconds, () =>
      reject(new CommandError(`${what} did not finish within ${seconds} s`)),
    );
    work.then(
      (value) => (clearTimeout(timer), resolve(value)),
      (error: Error) => (clearTimeout(timer), reject(error)),
    );
  });
}

/** What `work` gives, or nothing if it takes longer than `seconds`. The wait does not keep the process alive. */
export function raceTimer<T>(work: Promise<T> | undefined, seconds: number): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<undefined>(
    (resolve) => (timer = after(seconds, () => resolve(undefined)).unref()),
  );
  return Promise.race([work, expiry]).finally(() => clearTimeout(timer));
}

/** Seconds before the next try: doubling from `first` up to `cap`, less up to half so that a fleet spreads out. */
export function backoff(failures: number, first: number, cap: number): number {
  return Math.min(cap, first * 2 ** Math.max(0, failures - 1)) * (1 - Math.random() / 2);
}
