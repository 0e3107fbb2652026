// A stream of one view's own. It is closed while the tab is hidden, since a browser has few connections.
import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { BrineEvent } from "../../client/transport.ts";
import { api } from "../data/api.ts";
import { HEARTBEAT_SECONDS, pause } from "../data/live.ts";
import { loginState } from "../data/session.ts";

const RETRY_MS = 1500;
const TYPING_MS = 100;

const isHidden = signal(document.hidden);
document.addEventListener("visibilitychange", () => (isHidden.value = document.hidden));

interface Listener {
  /** From now on no event is missed. */
  opened(): void;
  heard(event: BrineEvent): void;
  /** With no error, it was closed on purpose. */
  closed?(error?: unknown): void;
}

/** With no `tag` there is no stream. The listener is the one that came with the tag. */
export function useOwnStream(tag: string | undefined, listener: Listener): void {
  const isWanted = !isHidden.value && loginState.value === "in";
  useEffect(() => {
    if (!tag || !isWanted) return;
    const leaving = new AbortController();
    void follow(tag, listener, leaving.signal);
    return () => (leaving.abort(), listener.closed?.());
  }, [tag, isWanted]);
}

async function follow(tag: string, listener: Listener, signal: AbortSignal): Promise<void> {
  for (await pause(TYPING_MS, signal); !signal.aborted; await pause(RETRY_MS, signal)) {
    try {
      const events = await api.events({ tag, heartbeat: HEARTBEAT_SECONDS, signal });
      listener.opened();
      for await (const event of events) listener.heard(event);
    } catch (error) {
      if (!signal.aborted) listener.closed?.(error);
    }
  }
}
