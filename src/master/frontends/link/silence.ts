// Notices a frozen proxy well before its link is given up.
import type { TLSSocket } from "node:tls";
import type { WebSocket } from "ws";
import { pingWithClock } from "../../../link/tls/peer-clock.ts";

const CHECK_MS = 5000;

/** A link that was quiet for one period is pinged, and is silent if it stays so for the next. */
export function watchSilence(
  webSocket: WebSocket,
  socket: TLSSocket,
  gone: AbortSignal,
  onChange: (isSilent: boolean) => void,
): void {
  let [heard, quiet] = [socket.bytesRead, 0];
  const check = (): void => {
    if (gone.aborted) return;
    // While the master holds back from reading, the silence is its own.
    const isHeard = socket.bytesRead !== heard || webSocket.isPaused;
    heard = socket.bytesRead;
    if (isHeard) return hear();
    if (++quiet === 1) pingWithClock(webSocket);
    if (quiet === 2) onChange(true);
  };
  const hear = (): void => {
    if (quiet >= 2) onChange(false);
    quiet = 0;
  };
  webSocket.on("pong", hear);
  // After the sockets have been read, in case it was the master that stood still.
  const timer = setInterval(() => setImmediate(check), CHECK_MS);
  gone.addEventListener("abort", () => clearInterval(timer));
}
