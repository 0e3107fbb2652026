import { masterSocket } from "../config/master.ts";
import type { MasterConfig } from "../config/master.ts";
import { CommandError } from "../data/errors.ts";
import type { Peer } from "../rpc/peer.ts";
import { connectLocally } from "../rpc/socket.ts";

export function reachMaster(config: MasterConfig): Promise<Peer | undefined> {
  return connectLocally(masterSocket(config), "The master stopped before this command finished.");
}

export async function withMaster<T>(config: MasterConfig, work: (master: Peer) => Promise<T>): Promise<T> {
  const master = await reachMaster(config);
  if (!master)
    throw new CommandError(
      `No master is running on ${config.root_dir}; start brine-master with the same -c.`,
    );
  try {
    return await work(master);
  } finally {
    master.close("the command is done");
  }
}
