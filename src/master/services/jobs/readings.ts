// Getters that are asked again and again, for whoever watches a device. They are neither stored nor announced.
import { getOrCreate } from "../../../base/maps.ts";
import { after, raceTimer } from "../../../base/time.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Job, JobResult } from "../../../protocol/job.ts";
import type { JobWaits } from "./waits.ts";

/** Only these may go unrecorded. None takes arguments here, writes, or reads config. */
export const READABLE = [
  "net.facts",
  "net.interfaces",
  "net.interfaces_counters",
  "net.ipaddrs",
  "net.lldp",
  "net.cdp",
  "bgp.summary",
  "schedule.explain",
];

/** How often the proxy is asked whether it still has a slow reading, and how long it has to say so. */
const CHECK_SECONDS = 5;
/** A reading that ends while nobody waits is kept this long, so that a slow device's answer is not lost. */
const KEPT_SECONDS = 10;

type Asker = Pick<Job, "user" | "rights">;
/** It has no `result` if the proxy is away, or has lost it. */
type Taken = { result?: JobResult; time: number };

/** A user has at most one reading of a kind under way on a device, so none pile up behind a long job. */
export class Readings {
  private readonly underWay = new Map<string, Promise<Taken>>();

  constructor(private readonly waits: JobWaits) {}

  /** Nothing if it is still under way after `seconds`. */
  async take(id: string, fun: string, asker: Asker, seconds: number): Promise<Taken | undefined> {
    const key = JSON.stringify([id, fun, asker.user]);
    const forget = (): void => void (this.underWay.get(key) === reading && this.underWay.delete(key));
    const reading: Promise<Taken> = getOrCreate(this.underWay, key, () =>
      this.ask(id, fun, asker).finally(() => after(KEPT_SECONDS, forget).unref()),
    );
    const taken = await raceTimer(reading, seconds);
    if (taken) forget();
    return taken;
  }

  private async ask(id: string, fun: string, asker: Asker): Promise<Taken> {
    const isWorthWaiting = async (_: string[], jid: string): Promise<boolean> => {
      await raceTimer(new Promise(() => {}), CHECK_SECONDS);
      if (!this.waits.pending.has(jid)) return false;
      const found = await this.waits.ask([id], { fun: "saltutil.find_job", arg: [jid] }, CHECK_SECONDS);
      const job = found.get(id)?.return;
      return isMapping(job) && job.jid === jid;
    };
    const answers = await this.waits.ask([id], { fun }, 0, { asker, isWorthWaiting });
    return { result: answers.get(id), time: Date.now() };
  }
}
