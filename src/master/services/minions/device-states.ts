// Each device's state, followed by events. A proxy is asked only for what no event has told, and a device never is.
import { logFailure } from "../../../base/log.ts";
import { raceTimer } from "../../../base/time.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import type { DeviceState } from "../../../client/results/devices.ts";
import type { JobResult } from "../../../protocol/job.ts";
import type { BusEvent } from "../events/bus.ts";
import type { JobServices } from "../jobs/jobs.ts";
import { REPORTED_STATES } from "./connection-history.ts";
import type { Minions } from "./minions.ts";

export interface KnownStatus {
  state: DeviceState;
  reason?: string;
  /** ISO 8601, or milliseconds. */
  since?: string | number;
}

const ASK_SECONDS = 5;
/** A proxy does not announce that it is connecting, and an event may be lost between masters. */
const TRUSTED_MS = 120_000;
const MAX_REASON = 1000;
const UNKNOWN: KnownStatus = { state: "unknown", reason: "its proxy has been asked, and has yet to answer" };
const SILENT: KnownStatus = { state: "silent", reason: "its proxy is connected, and does not answer" };

export class DeviceStates {
  private readonly known = new Map<string, { status: KnownStatus; heard: number }>();
  /** The question that each id has yet to answer. An event that comes first makes its answer void. */
  private readonly asked = new Map<string, Promise<void>>();

  constructor(private readonly services: Pick<JobServices, "bus" | "jobs" | "minions" | "peers">) {
    services.bus.subscribe((event) => this.onEvent(event));
    // It misses the events of that time.
    services.peers.onCutOff(() => (this.known.clear(), this.asked.clear()));
  }

  of(id: string): KnownStatus {
    const { minions } = this.services;
    return minions.isConnected(id) ? (this.known.get(id)?.status ?? UNKNOWN) : awayStatus(minions, id);
  }

  /** Asks the proxies of those whose state is unknown, silent or old. It waits, up to `seconds`, only for the unknown. */
  async refresh(ids: readonly string[], seconds: number): Promise<void> {
    const connected = ids.filter((id) => this.services.minions.isConnected(id));
    const oldest = performance.now() - TRUSTED_MS;
    const isDue = (id: string, known = this.known.get(id)): boolean =>
      !known || known.heard < oldest || known.status.state === "silent";
    const due = connected.filter((id) => !this.asked.has(id) && isDue(id));
    if (due.length > 0) this.ask(due);
    const awaited = new Set(
      connected.flatMap((id) => (this.known.has(id) ? [] : (this.asked.get(id) ?? []))),
    );
    if (awaited.size > 0) await raceTimer(Promise.all(awaited), seconds);
  }

  private ask(ids: string[]): void {
    const take = (id: string, answer?: JobResult): void => {
      if (this.asked.get(id) === question) this.learn(id, statusIn(answer, ASK_SECONDS));
    };
    const question: Promise<void> = this.services.jobs.waits
      .ask(ids, { fun: "proxy.status" }, ASK_SECONDS, { onAnswer: take })
      .catch(logFailure("Proxies could not be asked for their state"))
      .then(() => ids.forEach((id) => take(id)));
    for (const id of ids) this.asked.set(id, question);
  }

  private onEvent({ tag, data }: BusEvent): void {
    if (tag === "salt/key") return this.learn(String(data.id), undefined);
    const [, id, what] = /^salt\/minion\/([^/]+)\/(connection|link|start|endpoint)$/.exec(tag) ?? [];
    if (id === undefined) return;
    if (what === "connection") this.learn(id, reported(data.data));
    else if (what === "link" && data.state === "silent") this.learn(id, SILENT);
    // What was known before an absence, or of another endpoint, no longer holds. A start only ends a silence.
    else if (what !== "start" || this.known.get(id)?.status.state === "silent") this.learn(id, undefined);
  }

  private learn(id: string, status: KnownStatus | undefined): void {
    this.asked.delete(id);
    if (status) this.known.set(id, { status, heard: performance.now() });
    else this.known.delete(id);
  }
}

export function awayStatus({ lastSeen }: Minions, id: string): KnownStatus {
  return { state: "away", reason: "its proxy is not connected to the master", since: lastSeen.get(id)?.left };
}

/** What the answer to `proxy.status` says, or the lack of one. */
export function statusIn(answer: JobResult | undefined, seconds: number): KnownStatus {
  const status = answer?.success ? reported(answer.return) : undefined;
  const reason = answer
    ? String(answer.return)
    : `its proxy is connected, and did not answer in ${seconds} s`;
  return status ?? { state: "silent", reason };
}

function reported(status: Value | undefined): KnownStatus | undefined {
  if (!isMapping(status) || !REPORTED_STATES.includes(String(status.state))) return undefined;
  const { state, reason, since } = status;
  return {
    state: state as DeviceState,
    reason: typeof reason === "string" ? reason.slice(0, MAX_REASON) : undefined,
    since: typeof since === "string" ? since : undefined,
  };
}
