// Data that a view shows: loaded, kept up to date, and known to be stale when it cannot be.
import { effect, signal } from "@preact/signals";
import type { Signal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { asError } from "../../base/errors.ts";
import { ApiError } from "../../client/transport.ts";
import type { BrineEvent } from "../../client/transport.ts";
import { onEvent, stream } from "./live.ts";
import { loginState } from "./session.ts";

/** The least time between the end of a load and the next that an event causes. */
const MIN_REST_MS = 300;
/** A slow load rests this many times as long as it took, so that open consoles cannot fill the master's time. */
const REST_FACTOR = 3;
const RETRY_MS = 5000;

export interface QueryOptions {
  /** Whether an event may have changed the answer. */
  refreshOn?: (event: BrineEvent) => boolean;
  /** Seconds between loads, for what no event announces. A hidden tab does not poll. */
  every?: number;
}

interface QueryState<T> {
  /** The last good answer. It stays while a later load runs or fails. */
  data?: T;
  /** Why the last load failed. */
  error?: Error;
  /** When the load that gave `data` began. */
  loadedAt?: number;
  isLoading: boolean;
}

export interface Query<T> extends QueryState<T> {
  /** The data may no longer be true: its last load failed, or events have been missed since. */
  isStale: boolean;
  reload: () => void;
}

/**
 * Loads when `keys` change, and again after a reconnection or a login, so it must change nothing. Data for other
 * keys is never shown.
 */
export function useQuery<T>(
  load: (signal: AbortSignal) => Promise<T>,
  keys: readonly unknown[],
  options: QueryOptions = {},
): Query<T> {
  const latest = useRef({ load, ...options });
  latest.current = { load, ...options };
  const loader = useMemo(() => new Loader((signal) => latest.current.load(signal)), keys);
  useEffect(() => loader.start((event) => latest.current.refreshOn?.(event) ?? false), [loader]);
  useEffect(() => {
    if (!options.every) return;
    const timer = setInterval(() => loader.request(), 1000 * options.every);
    return () => clearInterval(timer);
  }, [loader, options.every]);
  const state = loader.state.value;
  const { state: link, since } = stream.value;
  const hasMissed = link === "lost" || (loader.hasLost && (state.loadedAt ?? 0) < since);
  const isStale = state.loadedAt !== undefined && (state.error !== undefined || hasMissed);
  return { ...state, isStale, reload: loader.reload };
}

class Loader<T> {
  readonly state: Signal<QueryState<T>> = signal({ isLoading: true });
  hasLost = false;
  private running?: AbortController;
  private isWanted = false;
  private isStopped = false;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly load: (signal: AbortSignal) => Promise<T>) {}

  start(matters: (event: BrineEvent) => boolean): () => void {
    const shown = (): void => void (this.isWanted && this.request());
    document.addEventListener("visibilitychange", shown);
    void this.run();
    let seen = stream.peek();
    const stops = [
      onEvent((event) => matters(event) && this.request()),
      effect(() => {
        const [before, now] = [seen, (seen = stream.value)];
        if (now.state === "lost") this.hasLost = true;
        if (now.state !== "live" || (before.state === "live" && before.since === now.since)) return;
        // A load that began while the master was away may hang, so it is not waited for.
        if (before.state === "lost") void this.run();
        else this.request();
      }),
    ];
    return () => {
      this.isStopped = true;
      document.removeEventListener("visibilitychange", shown);
      for (const stop of stops) stop();
      clearTimeout(this.timer);
      this.running?.abort();
    };
  }

  readonly reload = (): void => void this.run();

  /** Loads once the last load has ended and rested, and the tab is seen. */
  request(): void {
    this.isWanted = true;
    if (this.running || this.timer || document.hidden || loginState.peek() !== "in") return;
    void this.run();
  }

  private async run(): Promise<void> {
    if (this.isStopped) return;
    clearTimeout(this.timer);
    this.running?.abort();
    const [running, began] = [(this.running = new AbortController()), Date.now()];
    [this.isWanted, this.timer] = [false, undefined];
    this.state.value = { ...this.state.peek(), isLoading: true };
    const outcome = await this.load(running.signal).then(
      (data): QueryState<T> => ({ data, loadedAt: began, isLoading: false }),
      (error: unknown): QueryState<T> => ({ ...this.state.peek(), error: asError(error), isLoading: false }),
    );
    if (running.signal.aborted) return;
    // What the user may no longer see does not stay on the page.
    const { error } = outcome;
    this.state.value = error instanceof ApiError && error.denied ? { error, isLoading: false } : outcome;
    const mayPass = error instanceof ApiError && (error.status ?? 500) >= 500;
    this.isWanted ||= mayPass;
    this.running = undefined;
    const rest = mayPass ? RETRY_MS : Math.max(MIN_REST_MS, REST_FACTOR * Math.min(Date.now() - began, 3000));
    this.timer = setTimeout(() => {
      this.timer = undefined;
      if (this.isWanted) this.request();
    }, rest);
  }
}
