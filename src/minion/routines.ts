import { join } from "node:path";
import { systemClock } from "../support/clock.ts";
import { Derived } from "./derived/derived.ts";
import { Mine } from "./mine.ts";
import type { MineOwner } from "./mine.ts";
import type { ScheduledJob } from "./schedule/job.ts";
import type { JobPlan } from "./schedule/plan.ts";
import { Schedule } from "./schedule/schedule.ts";
import type { ScheduleOwner } from "./schedule/schedule.ts";

export type RoutineOwner = ScheduleOwner & MineOwner;

/** All that a minion does unasked. */
export class Routines {
  readonly schedule: Derived<JobPlan, ScheduledJob>;
  readonly mine: Mine;

  constructor(owner: RoutineOwner, editsFolder: string) {
    this.schedule = new Derived(owner, new Schedule(owner, systemClock), join(editsFolder, "schedule"));
    this.mine = new Mine(owner);
  }

  async reconcile(): Promise<void> {
    await Promise.all(this.all.map((each) => each.reconcile()));
  }

  problems(): string[] {
    return this.all.flatMap((each) => each.problems());
  }

  stop(): void {
    for (const each of this.all) each.stop();
  }

  private get all(): Pick<Mine, "reconcile" | "problems" | "stop">[] {
    return [this.schedule, this.mine];
  }
}
