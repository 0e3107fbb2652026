import { join } from "node:path";
import { masterSocket } from "../settings/master.ts";
import type { MasterConfig } from "../settings/master.ts";
import { CommandError, messageOf } from "../base/errors.ts";
import { createLibrary } from "../builtins.ts";
import { serveLocally } from "../protocol/rpc/socket.ts";
import { log, logFailure } from "../base/log.ts";
import { openBackend } from "./backend.ts";
import { announcer } from "./services/plans/announce.ts";
import { AuditTrail } from "./services/plans/audit.ts";
import { refuseForOldProxies } from "./services/plans/direct-pushes.ts";
import { PlanRuns } from "./services/plans/runs.ts";
import { Plans } from "./services/plans/plans.ts";
import { openHistory } from "./services/backups/history.ts";
import type { HistoryServices } from "./services/backups/history.ts";
import { DriftFindings } from "./services/drift.ts";
import { DriftSchedule } from "./workflows/drift/schedule.ts";
import { servedFilesOf } from "./services/git/gitfs.ts";
import { GitRemotes } from "./services/git/remotes.ts";
import { IDENTITY_TABLE, MasterIdentity } from "./services/keys/identity.ts";
import { MasterCode } from "./services/code.ts";
import { InventoryWatcher } from "./services/inventory/watcher.ts";
import { Inventory } from "./services/inventory/inventory.ts";
import { JobStore } from "./store/job-store.ts";
import { Jobs } from "./services/jobs/jobs.ts";
import { Keys } from "./services/keys/keys.ts";
import { serveLinks } from "./frontends/link/server.ts";
import { MineStore } from "./services/mine.ts";
import { DeviceStates } from "./services/minions/device-states.ts";
import { Minions } from "./services/minions/minions.ts";
import { operatorRequests } from "./frontends/operator-requests.ts";
import { Pillars } from "./services/pillar/pillars.ts";
import { Reactor } from "./workflows/reactor/reactor.ts";
import { pick } from "./frontends/requests.ts";
import { Snapshots } from "./services/snapshots.ts";
import { keepSeenFilesIn } from "./services/files/seen.ts";
import { openLockout } from "./services/credentials.ts";
import { InventoryAdmin } from "./services/inventory/admin.ts";
import { Rollouts } from "./workflows/rollout/rollouts.ts";
import { Runners } from "./workflows/runners/index.ts";
import { minionRequests } from "./frontends/link/minion-requests.ts";
import { isInside } from "./services/secrets/references.ts";
import { sealer } from "./store/sealed.ts";
import { CachedTable } from "./store/cached-table.ts";
import type { EventSerial } from "../protocol/link.ts";

interface Master extends HistoryServices {
  config(): MasterConfig;
  readonly port: number;
  readonly jobs: Jobs;
  readonly keys: Keys;
  readonly mine: MineStore;
  readonly minions: Minions;
  readonly runners: Runners;
  stop(): Promise<void>;
}

const logCleanupFailure = logFailure("The store could not be tidied");

/** Makes the services and workflows, and opens the frontends. Each part's type says which services it takes. */
export async function startMaster(readConfig: () => MasterConfig): Promise<Master> {
  const first = readConfig();
  const cleanups: (() => unknown)[] = [];
  const stop = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    let open = (_: ReturnType<typeof operatorRequests>): void => {};
    const requests = new Promise<ReturnType<typeof operatorRequests>>((resolve) => (open = resolve));
    // The socket is taken first: it is also the lock that keeps a second master off this root_dir.
    const socket = await serveLocally(masterSocket(first), async (name, body, caller) =>
      pick(await requests, name)(body, caller),
    );
    if (!socket) throw new CommandError(`A master is already running on ${first.root_dir}; stop it first.`);
    cleanups.push(() => socket.close());
    const config = lastGood(readConfig, first);
    const { close, ...backend } = await openBackend(first, config);
    cleanups.push(close);

    const { store, bus, peers, cluster } = backend;
    const stem = join(first.root_dir, "pki", "master", "master");
    const identity = await MasterIdentity.open(stem, cluster && store.table(IDENTITY_TABLE));
    const gitFolder = join(first.root_dir, "cache", "git");
    const gitRemotes = GitRemotes.open(() => config().git, gitFolder, backend);
    cleanups.push(() => gitRemotes.stop());
    const keys = await Keys.open(store, bus);
    const sealed = sealer(store, () => identity.current.key);
    const minions = await Minions.open(store, sealed);
    const library = createLibrary(join(first.root_dir, "cache", "code"));
    const jobs = new Jobs(
      new JobStore(store, peers.isCluster),
      { config, keys, minions, bus, peers },
      gitRemotes,
    );
    const mine = new MineStore(store, { config, jobs, minions, peers });
    jobs.noteMineMasks = (returned, forms) => mine.noteMasks(returned, forms);
    const code = new MasterCode(config, library);
    const inventory = new Inventory(
      () => config().ext_pillar,
      sealed("inventory"),
      () => servedFilesOf(config()),
    );
    await keepSeenFilesIn(store);
    const pillars = new Pillars({ config, library, minions, mine, inventory, code });
    const snapshots = new Snapshots(config, inventory, peers, gitRemotes);
    const eventSerials = await CachedTable.open(store.table<EventSerial>("event-serials"));
    const core = { ...backend, config, identity, keys, minions, library, code, jobs, mine, pillars };
    const watcher = new InventoryWatcher({ ...core, inventory }, sealed("inventory"));
    const audit = new AuditTrail(store, bus, () => config().keep_audit_days);
    const plans = new Plans(sealed, () => config().keep_plans_days, announcer(bus));
    const history = await openHistory(store, { ...core, plans });
    cleanups.push(history.stop);
    const services = {
      ...core,
      snapshots,
      gitRemotes,
      audit,
      plans,
      planRuns: new PlanRuns(store, plans, peers),
      findings: await DriftFindings.open(sealed, core),
      eventSerials,
      deviceStates: new DeviceStates(core),
      ...history.services,
      lockout: await openLockout(core, identity),
      inventoryAdmin: new InventoryAdmin(inventory, watcher, minions, pillars, peers),
      rollouts: new Rollouts({ ...core, snapshots }),
    };
    const all = { ...services, runners: new Runners(services) };
    jobs.refuse = (job, ids) => refuseForOldProxies(services, job, ids);
    cluster?.connect(minions, jobs);
    minions.announceLink = (id, state) =>
      bus.publish(`salt/minion/${id}/link`, { id, state }, undefined, { id, state });
    bus.subscribe((event) => minions.history.onEvent(event));
    bus.subscribe(({ tag, data, isForeign }) => {
      if (tag !== "salt/key" || isForeign || keys.isAccepted(String(data.id))) return;
      const id = String(data.id);
      Promise.all([
        minions.forget(id),
        eventSerials.delete(id),
        mine.update(id, { clear: true }),
        services.findings.forget(id),
      ]).catch(logCleanupFailure);
    });

    const reactor = new Reactor(all);
    cleanups.push(() => reactor.stop());

    // Each is loaded only if it is configured, since their libraries are large.
    const { metrics, listener } = config().api;
    const syslog =
      first.syslog && (await (await import("./frontends/syslog/server.ts")).serveSyslog(all, first.syslog));
    if (syslog) cleanups.push(() => syslog.close());
    const monitor =
      metrics &&
      (await (
        await import("./frontends/monitor/server.ts")
      ).serveMonitor({ ...all, syslog }, store, metrics, readConfig));
    if (monitor) cleanups.push(() => monitor.close());
    if (listener)
      cleanups.push(
        await (await import("./frontends/api/server.ts")).serveApi(all, store, listener, monitor?.meter),
      );
    cleanups.push(() => watcher.stop());
    await watcher.start();

    const links = await serveLinks(all, minionRequests({ ...all, store }));
    cleanups.push(() => links.close());
    // Before the links close, so that the last reactions still reach their minions.
    cleanups.push(() => reactor.drain());
    await Promise.all([jobs.expire(), library.prune()]);
    const expiry = setInterval(
      () => void jobs.expire().catch(logCleanupFailure),
      1000 * Math.min(60, (first.keep_jobs_seconds || 120) / 2),
    );
    cleanups.push(() => clearInterval(expiry));
    const expirePlans = (): void =>
      void Promise.all([plans.expire(), audit.expire()]).catch(logCleanupFailure);
    const planExpiry = setInterval(expirePlans, 3_600_000);
    cleanups.push(() => clearInterval(planExpiry));
    expirePlans();
    const driftSchedule = new DriftSchedule(store, all);
    cleanups.push(() => driftSchedule.stop());
    warnOfServedPillar(first);
    open(operatorRequests(all));
    return {
      ...history.services,
      config,
      jobs,
      keys,
      mine,
      minions,
      runners: all.runners,
      port: links.port,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** The config as its files stand, or the last good one. It looks at them once for each burst of requests. */
function lastGood(read: () => MasterConfig, first: MasterConfig): () => MasterConfig {
  let [config, fresh, lastError] = [first, false, ""];
  return () => {
    if (fresh) return config;
    fresh = true;
    setImmediate(() => (fresh = false));
    try {
      [config, lastError] = [read(), ""];
    } catch (error) {
      if (lastError !== messageOf(error))
        log.error(`The last good config stays in use: ${(lastError = messageOf(error))}`);
    }
    return config;
  };
}

function warnOfServedPillar({ file_roots, pillar_roots }: MasterConfig): void {
  const served = Object.values(file_roots).flat();
  for (const folder of Object.values(pillar_roots).flat()) {
    if (!served.some((root) => isInside(folder, root))) continue;
    log.warning(`${folder} lies in file_roots, so every minion can read all the pillar in it; move it out.`);
  }
}
