import type { MasterConfig } from "../config/master.ts";
import { localBus } from "./bus.ts";
import type { Bus } from "./bus.ts";
import type { Cluster } from "./cluster/cluster.ts";
import { ALONE } from "./peers.ts";
import type { Peers } from "./peers.ts";
import { openLmdbStore, storeFolder } from "./store/lmdb.ts";
import type { Store } from "./store/store.ts";

/** What a master stands on: its own disk and memory, or what it shares with the others of a cluster. */
export interface Backend {
  store: Store;
  bus: Bus;
  peers: Peers;
  cluster?: Cluster;
  close(): Promise<void>;
}

export async function openBackend(config: MasterConfig, current: () => MasterConfig): Promise<Backend> {
  if (config.cluster) {
    const cluster = await (await import("./cluster/cluster.ts")).Cluster.join(config.cluster, current);
    return { store: cluster.store, bus: cluster.bus, peers: cluster, cluster, close: () => cluster.close() };
  }
  const store = await openLmdbStore(storeFolder(config));
  return { store, bus: localBus(), peers: ALONE, close: () => store.close() };
}
