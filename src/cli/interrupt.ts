import type { Peer } from "../rpc/peer.ts";
import type { StatusLine } from "./status-line.ts";

export const INTERRUPTED = 130;

/** At the first signal the master starts nothing more and the command goes on waiting. At the second it leaves. */
export function stopOnInterrupt(master: Peer, status: StatusLine): { happened: boolean } {
  const interrupt = { happened: false };
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (interrupt.happened) return master.close("Interrupted.");
      interrupt.happened = true;
      master.notify("stop", {});
      status.clear();
      process.stderr.write(
        "Stopping: waiting for the devices in flight. Ctrl-C again leaves them running.\n",
      );
    });
  }
  return interrupt;
}
