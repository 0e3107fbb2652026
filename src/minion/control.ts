// What a minion does for module code. A job that changes pillar or code goes on with what it has put into effect.
import { CommandError } from "../base/errors.ts";
import { toValue } from "../base/values/convert.ts";
import { needOf } from "../protocol/function-needs.ts";
import type { MinionControl } from "../runtime/control.ts";
import { setNotice } from "../runtime/current-job.ts";
import { contextOf, scopeIfAny } from "../runtime/scope.ts";
import { whyUnknown } from "./admission.ts";
import { knowsPillar } from "./context.ts";
import type { JobRunner } from "./jobs.ts";
import type { Packages } from "./packages.ts";
import { freshPillar } from "./pillar.ts";
import type { Reconcilers } from "./reconcilers.ts";
import type { UpdateOwner } from "./swapper.ts";
import type { Updates } from "./updates.ts";
import { UNATTENDED } from "../protocol/job.ts";

interface Controlled extends UpdateOwner, Pick<MinionControl, "credentials"> {
  readonly updates: Updates;
  readonly jobs: JobRunner;
  readonly reconcilers: Reconcilers;
  readonly packages: Packages;
}

export function controlOf(minion: Controlled): MinionControl {
  const { credentials, events, jobs, lifetimes, master, packages, reconcilers, services, updates } = minion;
  const { schedule, beacons, mine } = reconcilers;
  const control: MinionControl = {
    schedule,
    beacons,
    mine,
    credentials,
    waitToLogIn: async () => services.loginQueue?.wait(false),
    runScheduled: (name) => schedule.running(name)?.runNow(),
    problems: () => [...(minion.view.sources.stale ?? []), ...reconcilers.problems()],
    status: () => minion.view.device.connector.status(),
    reconnect: () => minion.view.device.reconnect().then(() => control.status()),
    listPackages: () => packages.list(),
    changePackages: (request) => packages.change(request),
    saveBackup: (backup) => master.saveBackup(backup),
    backupHead: async () => master.backupHead?.() ?? null,
    fetchBackup: (version) => master.fetchBackup(version),
    plans: master.plans,
    announce: (what, data) => events.announce(what, data),
    runningJobs: () => jobs.list(),
    terminateJob: (jid, reason) => jobs.terminate(jid, reason),

    async freshPillar(choice) {
      const { view = minion.view, fun = "" } = jobs.current ?? {};
      const { pillar, stateOpts, stale = [], refusal } = await freshPillar(master, lifetimes, view, choice);
      // Whoever asks only to see it is shown it, with the reason that no job may use it.
      if (refusal !== undefined && needOf(fun) !== "pillar") throw new CommandError(refusal);
      const notes = refusal === undefined ? stale : [...stale, `No job can use this pillar: ${refusal}`];
      if (notes.length > 0) setNotice(notes.join("\n"));
      return { pillar, stateOpts };
    },

    async refreshPillar() {
      await updates.refreshPillar(isAskedToRefresh(jobs));
      jobs.catchUp();
      if (!knowsPillar(minion.view.sources) && jobs.current)
        setNotice(`This pillar serves only to log in, since it needs grains and ${whyUnknown(minion.view)}.`);
    },

    async refreshGrains({ refreshPillar = true } = {}) {
      jobs.catchUp();
      await updates.refreshGrains(refreshPillar);
      jobs.catchUp();
    },

    async editGrains(edit, options) {
      const before = minion.view.sources.setGrains;
      const result = await updates.editGrains(edit, options);
      if (minion.view.sources.setGrains !== before) jobs.catchUp();
      return result;
    },

    async syncCode(options) {
      const report = await updates.syncCode(options, isAskedToRefresh(jobs));
      if (options.refresh) jobs.catchUp();
      else await catchUpOnCode(minion);
      return report;
    },

    reloadCode: () => updates.reloadCode().then(() => catchUpOnCode(minion)),

    async processes() {
      if (services.processes) return services.processes();
      throw new CommandError(`${minion.id} is not the control minion of a brine-proxy --fleet`);
    },

    fireEvent(tag, data) {
      const scope = scopeIfAny();
      // An event may set off a reaction, and a dry run has no effect.
      if (scope?.job?.jid !== undefined && contextOf(scope).opts.test === true) return Promise.resolve(false);
      return events.send(tag, toValue(data));
    },
  };
  return control;
}

/** Whether an operator, and no schedule, reaction or inventory, has sent the running job for fresh pillar. */
function isAskedToRefresh(jobs: JobRunner): boolean {
  const { fun = "", job } = jobs.current ?? {};
  return (
    /^saltutil\.(refresh_pillar|sync_all)$/.test(fun) && !Object.values(UNATTENDED).includes(job?.user ?? "")
  );
}

/** A job that asks only for new code must not get a pillar, or a device, that another job's refresh brought. */
async function catchUpOnCode({ jobs, lifetimes, view }: Controlled): Promise<void> {
  const held = jobs.current?.view;
  if (!held || held.context.pillar === view.context.pillar) return jobs.catchUp();
  const functions = await lifetimes.resolve(held.context, view.functions.code);
  if (jobs.current?.view === held) jobs.catchUp({ ...held, functions });
}
