// Something that the user sets off. It runs once, however often they click.
import { useSignal } from "@preact/signals";
import { asError } from "../../base/errors.ts";
import { ApiError } from "../../client/transport.ts";

/** A second click this soon after the first belongs to it, even if the work is already done. */
const DOUBLE_CLICK_MS = 600;

export interface UserAction<Args extends unknown[] = []> {
  run: (...args: Args) => void;
  isRunning: boolean;
  /** Why the last run failed. */
  error?: Error;
}

/** No answer came, or one that refuses nothing: a fault in the master, or a reverse proxy that gave up waiting. */
export function mayBeDone(error: Error | undefined): boolean {
  return error instanceof ApiError && (error.status ?? 500) >= 500;
}

export function useAction<Args extends unknown[] = []>(
  work: (...args: Args) => Promise<unknown>,
): UserAction<Args> {
  const state = useSignal<{ isRunning: boolean; began: number; error?: Error }>({
    isRunning: false,
    began: -Infinity,
  });
  const run = (...args: Args): void => {
    const [last, began] = [state.peek(), performance.now()];
    if (last.isRunning || (!last.error && began - last.began < DOUBLE_CLICK_MS)) return;
    state.value = { isRunning: true, began };
    work(...args).then(
      () => (state.value = { isRunning: false, began }),
      (error: unknown) => (state.value = { isRunning: false, began, error: asError(error) }),
    );
  };
  return { run, isRunning: state.value.isRunning, error: state.value.error };
}
