import { CommandError } from "../base/errors.ts";
import type { Peer } from "../protocol/rpc/peer.ts";
import { connectLocally, PING } from "../protocol/rpc/socket.ts";
import { masterSocket } from "../settings/master.ts";
import type { MasterConfig } from "../settings/master.ts";
import type { DeviceFields } from "../tables/fields.ts";
import { UsageError } from "./flags/values.ts";
import type { Printer } from "./output/printer.ts";
import type { TableSubject } from "./output/table.ts";

/** A master that is only busy is not given up on, however short the settings are. */
const MIN_GRACE_SECONDS = 5;
const TICK_SECONDS = 0.25;

/** The command gives up on a silent master as the master does on a silent minion. */
export async function connectToMaster(
  config: MasterConfig,
  timeout = config.timeout,
): Promise<Peer | undefined> {
  const master = await connectLocally(
    masterSocket(config),
    "The master stopped before this command finished.",
  );
  if (master) giveUpOnSilence(master, timeout, Math.max(config.gather_job_timeout, MIN_GRACE_SECONDS));
  return master;
}

export async function withMaster<T>(
  config: MasterConfig,
  timeout: number | undefined,
  work: (master: Peer) => Promise<T>,
): Promise<T> {
  const master = await connectToMaster(config, timeout);
  if (!master)
    throw new CommandError(
      `No master is running on ${config.root_dir}; start brine-master with the same -c.`,
    );
  for (const event of ["drain", "error"]) process.stdout.on(event, () => master.setPaused(false));
  try {
    return await work(master);
  } finally {
    master.close("the command is done");
  }
}

/** Before a table's job is sent: refuses what is wrong with its flags. Its grains and pillar come from the master. */
export async function prepareTable(printer: Printer, master: Peer, subject: TableSubject): Promise<void> {
  const names = await printer.prepareTable(subject, (ids, wanted) =>
    master.call<DeviceFields>("fields", { ids, names: wanted }),
  );
  const [unknown] = names.length > 0 ? await master.call<string[]>("unknown-fields", { names }) : [];
  if (unknown !== undefined) throw new UsageError(`there is no column '${unknown}': no minion has it`);
}

/** Call it after printing. While a pager does not read, results wait where they are, and not in this process. */
export function pauseIfStdoutIsFull(master: Peer): void {
  // After a failed write the flag stays set, though nothing waits and no drain will come.
  if (process.stdout.writableNeedDrain && process.stdout.writableLength > 0) master.setPaused(true);
}

/**
 * Closes the connection to a master that has stopped answering. After `quiet` seconds of silence it is pinged, and
 * has `grace` seconds more. Ticks are counted, not time, since the command itself may have been stopped.
 */
function giveUpOnSilence(master: Peer, quiet: number, grace: number): void {
  const reason = `The master has not answered for ${quiet + grace} s; see whether its process is stopped or stuck.`;
  let [heard, silent, hasPinged] = [master.heard, 0, false];
  const timer = setInterval(() => {
    if (master.heard !== heard || master.isPaused) [heard, silent, hasPinged] = [master.heard, 0, false];
    else silent += TICK_SECONDS;
    if (silent >= quiet + grace) master.close(reason);
    else if (silent >= quiet && !hasPinged) {
      hasPinged = true;
      master.call(PING, {}).catch(() => {});
    }
  }, TICK_SECONDS * 1000).unref();
  master.gone.addEventListener("abort", () => clearInterval(timer));
}
