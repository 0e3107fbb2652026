import { join } from "node:path";
import { systemClock } from "../support/clock.ts";
import type { Beacon, BeaconOwner } from "./beacons/beacon.ts";
import { Beacons } from "./beacons/beacons.ts";
import type { BeaconPlan } from "./beacons/plan.ts";
import { Derived } from "./derived/derived.ts";
import { Mine } from "./mine.ts";
import type { MineOwner } from "./mine.ts";
import type { ScheduledJob } from "./schedule/job.ts";
import type { JobPlan } from "./schedule/plan.ts";
import { Schedule } from "./schedule/schedule.ts";
import type { ScheduleOwner } from "./schedule/schedule.ts";

export type RoutineOwner = ScheduleOwner & BeaconOwner & MineOwner;

/** All that a minion does unasked. */
export class Routines {
  readonly schedule: Derived<JobPlan, ScheduledJob>;
  readonly beacons: Derived<BeaconPlan, Beacon>;
  readonly mine: Mine;
  private readonly beaconKind: Beacons;

  constructor(owner: RoutineOwner, editsFolder: string) {
    this.schedule = new Derived(owner, new Schedule(owner, systemClock), join(editsFolder, "schedule"));
    this.beaconKind = new Beacons(owner, systemClock);
    this.beacons = new Derived(owner, this.beaconKind, join(editsFolder, "beacons"));
    this.mine = new Mine(owner);
  }

  async reconcile(): Promise<void> {
    await Promise.all(this.all.map((each) => each.reconcile()));
  }

  problems(): string[] {
    return this.all.flatMap((each) => each.problems());
  }

  /** Nothing starts after the call. It resolves when the beacons have closed. */
  stop(): Promise<void> {
    for (const each of this.all) each.stop();
    return this.beaconKind.closed();
  }

  private get all(): Pick<Mine, "reconcile" | "problems" | "stop">[] {
    return [this.schedule, this.beacons, this.mine];
  }
}
