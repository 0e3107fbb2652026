// The master's events. A browser allows six connections to a host, so one tab holds the stream for all of them.
import { effect, signal } from "@preact/signals";
import { dumpJson } from "../../base/values/json.ts";
import { readJson } from "../../client/transport.ts";
import type { BrineEvent } from "../../client/transport.ts";
import { api, trouble } from "./api.ts";
import { checkSession, loginState } from "./session.ts";

/** What changes a view. Returns are large and many, so a view that wants them opens a stream of its own. */
const TAGS = [
  "salt/auth",
  "salt/key",
  "salt/job/*/new",
  ...["minion", "plan", "plan_changed", "drift", "backup", "credential", "inventory", "store"].map(
    (kind) => `salt/${kind}/*`,
  ),
];
export const HEARTBEAT_SECONDS = 2;
const RETRY_MS = 1500;
/** How often the tab that holds the stream may leave another tab's question open. */
const MAX_UNANSWERED = 2;

/** `since` tells one connection from the next: whatever was loaded before it may have missed events. */
export interface StreamState {
  state: "connecting" | "live" | "lost";
  since: number;
}

type TabMessage = { stream: StreamState } | { event: string } | { asks: "state" | "reconnect" };

export const stream = signal<StreamState>({ state: "connecting", since: Date.now() });

const listeners = new Set<(event: BrineEvent) => void>();
const tabs = new BroadcastChannel("brine-events");
/** Set in the tab that holds the stream. Aborting it starts the next attempt at once. */
let attempt: AbortController | undefined;
let unanswered = 0;

export function followMaster(): void {
  // The tab that holds the stream knows best how it stands.
  tabs.onmessage = ({ data }: MessageEvent<TabMessage>) => (attempt && "stream" in data) || hear(data);
  trouble.addEventListener("unreachable", () => stream.peek().state === "live" && reconnect());
  addEventListener("offline", reconnect);
  addEventListener("online", reconnect);
  effect(() => {
    if (loginState.value !== "in") return;
    const leaving = new AbortController();
    tabs.postMessage({ asks: "state" });
    // Plain HTTP off loopback has no locks, and then each tab has a stream.
    (navigator.locks ? shareStream : holdStream)(leaving.signal).catch(reportError);
    return () => leaving.abort();
  });
}

/** Waits for its turn to hold the stream, and takes it from a tab that no longer answers, as a frozen one does not. */
async function shareStream(leaving: AbortSignal): Promise<void> {
  let [turn, steal] = [new AbortController(), false];
  const watch = setInterval(() => {
    if (attempt || document.hidden) return void (unanswered = 0);
    if (unanswered++ < MAX_UNANSWERED) return tabs.postMessage({ asks: "state" });
    [unanswered, steal] = [0, true];
    tell({ stream: { state: "lost", since: Date.now() } });
    turn.abort();
  }, 1000 * HEARTBEAT_SECONDS);
  while (!leaving.aborted) {
    turn = new AbortController();
    const signal = AbortSignal.any([leaving, turn.signal]);
    const options = steal ? { steal } : { signal };
    steal = false;
    await navigator.locks
      .request("brine-events", options, () => holdStream(signal))
      .catch((error: unknown) => {
        // It has stopped waiting, or another tab has taken the stream.
        if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
      });
    turn.abort();
  }
  clearInterval(watch);
}

export function reconnect(): void {
  tell({ asks: "reconnect" });
}

/** Calls `listener` with each event until the result is called. */
export function onEvent(listener: (event: BrineEvent) => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

async function holdStream(leaving: AbortSignal): Promise<void> {
  const lose = (): void => {
    if (stream.value.state === "live") tell({ stream: { state: "lost", since: Date.now() } });
    else tell({ stream: { ...stream.value, state: "lost" } });
  };
  if (stream.value.state === "live") tell({ stream: { state: "connecting", since: Date.now() } });
  while (!leaving.aborted) {
    attempt = new AbortController();
    const signal = AbortSignal.any([leaving, attempt.signal]);
    try {
      const events = await api.events({ tag: TAGS, heartbeat: HEARTBEAT_SECONDS, signal });
      tell({ stream: { state: "live", since: Date.now() } });
      for await (const event of events) tell({ event: dumpJson(event) });
    } catch {
      // Whatever the cause, the stream is lost. If it was the login, the check finds that.
      void checkSession();
    }
    // The tab that has taken over tells how things stand.
    if (leaving.aborted && loginState.peek() === "in") break;
    lose();
    await pause(RETRY_MS, signal);
  }
  attempt = undefined;
}

function tell(message: TabMessage): void {
  tabs.postMessage(message);
  hear(message);
}

function hear(message: TabMessage): void {
  if (!("asks" in message)) unanswered = 0;
  if ("stream" in message) {
    const [{ state, since }, known] = [message.stream, stream.peek()];
    if (state !== known.state || since !== known.since) stream.value = message.stream;
  } else if ("event" in message) {
    const event = readJson(message.event, "an event") as unknown as BrineEvent;
    for (const listener of listeners) listener(event);
  } else if (message.asks === "reconnect") attempt?.abort();
  else if (attempt) tabs.postMessage({ stream: stream.value });
}

/** Ends early if the signal is aborted. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => (signal.removeEventListener("abort", end), clearTimeout(timer), resolve());
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
}
