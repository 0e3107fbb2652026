// GET /events: the bus as server-sent events, each subscriber getting only what their rules allow.
import type { ServerResponse } from "node:http";
import { messageOf } from "../../../base/errors.ts";
import { log } from "../../../base/log.ts";
import { getOrCreate } from "../../../base/maps.ts";
import { dumpJson } from "../../../base/values/json.ts";
import type { Mapping } from "../../../base/values/value.ts";
import { EVERYTHING } from "../../../settings/api-rules.ts";
import type { BusEvent } from "../../services/events/bus.ts";
import { READERS } from "../../workflows/history/devices.ts";
import type { Access } from "./access.ts";
import { Backlogs } from "./backlogs.ts";
import { TELL_STATE } from "./devices.ts";
import { HttpError } from "./http-error.ts";
import type { ApiServices } from "./context.ts";

const MAX_STREAMS_PER_USER = 100;
const MAX_CACHED_JOBS = 1000;
const MAX_CACHED_PLANS = 20;

export interface Subscriber {
  user: string;
  response: ServerResponse;
  /** The subscriber's rights as they now stand. It throws once they have none. */
  access(): Promise<Access>;
  wants(tag: string): boolean;
  heartbeatMs: number;
}

/** Whoever sees a plan has a rule for this function on each of these devices. */
type PlanNeeds = [fun: string, ids: string[]];

export class EventStreams {
  private readonly open = new Map<string, number>();
  private readonly backlogs = new Backlogs();
  private readonly jobUsers = new Map<string, string>();
  private readonly planNeeds = new Map<string, PlanNeeds>();

  constructor(private readonly master: ApiServices) {}

  checkLimit(user: string): void {
    if ((this.open.get(user) ?? 0) < MAX_STREAMS_PER_USER) return;
    throw new HttpError(429, `${user} has ${MAX_STREAMS_PER_USER} event streams open already; close one.`);
  }

  serve({ user, response, access, wants, heartbeatMs }: Subscriber): void {
    if (response.destroyed) return;
    const waiting: BusEvent[] = [];
    let isBusy = false;

    const deliver = async (): Promise<void> => {
      if (isBusy) return;
      isBusy = true;
      try {
        do {
          // Taken before the rights are read, so no event is judged by rights older than itself.
          const events = waiting.splice(0);
          const isVisible = this.visibleTo(await access());
          for (const event of events) if (await isVisible(event)) write(frameOf(event));
        } while (waiting.length > 0);
      } catch (error) {
        if (!(error instanceof HttpError)) log.error(`${user}'s event stream failed: ${messageOf(error)}`);
        unsubscribe();
        this.backlogs.end(response);
      }
      isBusy = false;
    };
    const write = (frame: Buffer): void => this.backlogs.write(response, frame);
    this.backlogs.open(response, () =>
      log.warning(`${user}'s event stream fell too far behind, and was closed.`),
    );

    const unsubscribe = this.master.bus.subscribe((event) => {
      if (!wants(event.tag)) return;
      waiting.push(event);
      void deliver();
    });
    // It keeps proxies between from closing a quiet stream, and ends one whose token has expired.
    const heartbeat = setInterval(() => (write(Buffer.from(":\n")), void deliver()), heartbeatMs);
    this.open.set(user, (this.open.get(user) ?? 0) + 1);
    response.on("close", () => {
      unsubscribe();
      clearInterval(heartbeat);
      this.open.set(user, (this.open.get(user) ?? 1) - 1);
    });
    response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-store",
      "x-accel-buffering": "no",
    });
    write(Buffer.from("retry: 400\n"));
  }

  /** An event is for those who could have had the same facts by asking. */
  private visibleTo(access: Access): (event: BusEvent) => boolean | Promise<boolean> {
    if (access.mayOnMaster("runner", "state.event")) return () => true;
    const isOwn = async (jid: string, { fun, id, minions = [id ?? null] }: Mapping): Promise<boolean> =>
      (await this.userOfJob(jid)) === access.user &&
      [fun].flat().every((name) => access.mayRun(String(name), [minions].flat().map(String)));
    const seenPlans = new Map<string, Promise<boolean>>();
    const seesPlan = (plan: string): Promise<boolean> =>
      getOrCreate(seenPlans, plan, () =>
        this.needsOf(plan).then((needs) => needs !== undefined && access.mayRun(...needs)),
      );
    return ({ tag, data }) => {
      const [, kind, subject = ""] = /^salt\/([^/]+)(?:\/([^/]+))?/.exec(tag) ?? [];
      if (kind === "job") return access.mayOnMaster("runner", "jobs.list_job") || isOwn(subject, data);
      if (kind === "plan")
        return (
          access.mayOnMaster("runner", "plan.audit") &&
          (data.plan ? seesPlan(subject) : data.user === access.user)
        );
      if (kind === "plan_changed")
        return (
          ["plan.show", "plan.list"].some((fun) => access.mayOnMaster("runner", fun)) && seesPlan(subject)
        );
      if (kind === "backup" && tag.endsWith("/stored"))
        return (
          ["backup.list", "backup.log", "backup.changes"].some((fun) => access.mayOnMaster("runner", fun)) &&
          READERS.some((fun) => access.mayRun(fun, [subject]))
        );
      if (kind === "drift")
        return access.mayOnMaster("runner", "drift.list") && access.mayRun("state.apply", [subject]);
      if (kind === "auth" || kind === "key") return access.mayOnMaster("wheel", "key.list_all");
      if (kind === "run" || kind === "wheel") {
        const realm = kind === "run" ? "runner" : kind;
        return (
          data.user === access.user && access.mayOnMaster(realm, String(data.fun).slice(realm.length + 1))
        );
      }
      const change = /^salt\/minion\/[^/]+\/(link|start|endpoint|connection)$/.exec(tag)?.[1];
      if (change)
        return (
          access.mayOnMaster("runner", "manage.devices") ||
          access.ownAmong([subject], change === "link" || change === "start" ? undefined : TELL_STATE)
            .length > 0
        );
      if (kind === "credential") return access.mayOnMaster("runner", "credentials.braked");
      const isFromMinion = kind === "beacon" || data.cmd === "_minion_event";
      return isFromMinion && typeof data.id === "string" && access.mayRun(EVERYTHING, [data.id]);
    };
  }

  /** Remembered, since a plan has several events for each of its devices. */
  private async needsOf(id: string): Promise<PlanNeeds | undefined> {
    const { plans } = this.master;
    if (this.planNeeds.has(id)) return this.planNeeds.get(id);
    const plan = await plans.headers.get(id);
    if (plan?.isComplete === undefined) return undefined;
    const needs: PlanNeeds = [plan.fun, [...(await plans.devicesOf(id)).keys()]];
    if (this.planNeeds.size >= MAX_CACHED_PLANS) this.planNeeds.clear();
    this.planNeeds.set(id, needs);
    return needs;
  }

  /** Remembered, since a job for a whole fleet has a large record and as many returns. */
  private async userOfJob(jid: string): Promise<string | undefined> {
    const user = this.jobUsers.get(jid) ?? (await this.master.jobs.store.get(jid))?.user;
    if (this.jobUsers.size >= MAX_CACHED_JOBS) this.jobUsers.clear();
    if (user !== undefined) this.jobUsers.set(jid, user);
    return user;
  }
}

const frames = new WeakMap<BusEvent, Buffer>();

function frameOf(event: BusEvent): Buffer {
  const { tag, data } = event;
  const json = (): string => dumpJson({ tag, data }, { ascii: true, strict: true });
  const frame = frames.get(event) ?? Buffer.from(`tag: ${tag.replace(/[\r\n]/g, " ")}\ndata: ${json()}\n\n`);
  frames.set(event, frame);
  return frame;
}
