// The master's metrics. Every label takes its values from a fixed list: no id, function or user is ever one.
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import { packageVersion } from "../../../base/package.ts";
import { startOf } from "../../../base/jid.ts";
import { within } from "../../../base/time.ts";
import type { ApiMeter } from "../api/server.ts";
import type { BusEvent } from "../../services/events/bus.ts";
import { STATES } from "../../services/keys/listing.ts";
import { REPORTED_STATES } from "../../services/minions/connection-history.ts";
import type { DeviceStates } from "../../services/minions/device-states.ts";
import type { Cluster } from "../../services/cluster/cluster.ts";
import type { DriftFindings } from "../../services/drift.ts";
import type { Pillars } from "../../services/pillar/pillars.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";

export interface Metrics {
  registry: Registry;
  meter: ApiMeter;
  stop(): void;
}

/** By the value of a label. */
type Counts = Iterable<[string, number]>;

const EVENT_KINDS = ["job", "run", "wheel", "auth", "key", "minion", "beacon", "reactor"];
const STORE_SECONDS = 2;

export interface MeasuredServices extends JobServices {
  cluster?: Cluster;
  deviceStates: DeviceStates;
  findings: DriftFindings;
  pillars: Pillars;
  syslog?: { totals: Readonly<Record<string, number>> };
}

export function measure(services: MeasuredServices, isConfigGood: () => boolean): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });

  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name, help, labelNames, registers });

  /** Each value starts at 0, so that a rate over its first step is right. */
  function counterBy(name: string, help: string, label: string, values: string[]): (value: string) => void {
    const metric = counter(name, help, label);
    for (const value of values) metric.labels(value).inc(0);
    return (value) => void (values.includes(value) && metric.labels(value).inc());
  }

  function gauge(name: string, help: string, label: string, read: () => Counts | Promise<Counts>): void {
    const collect = async (): Promise<void> => {
      for (const [value, count] of await read()) metric.labels(value).set(count);
    };
    const metric = new Gauge({ name, help, labelNames: [label], registers, collect });
  }

  gauge("brine_build_info", "Brine's version.", "version", () => [[packageVersion(), 1]]);
  gauge("brine_devices", "Accepted minions, by the state of the device.", "state", () =>
    countStates(services),
  );
  gauge("brine_drift_devices", "Devices, by what their last drift check found.", "status", () =>
    services.findings.count(),
  );
  gauge("brine_minions", "Accepted minions, by the state of the link.", "link", () => {
    const ids = services.keys.accepted();
    const connected = ids.filter((id) => services.minions.isConnected(id)).length;
    return Object.entries({ connected, away: ids.length - connected });
  });
  gauge("brine_keys", "Keys, by state.", "state", async () => {
    // A scrape matters most when the store is away, and must not wait for it.
    const keys = await within(STORE_SECONDS, "the store", services.keys.list()).catch(() => undefined);
    if (!keys) return [];
    return STATES.map((state): [string, number] => [state, keys.filter((key) => key.state === state).length]);
  });
  const { cluster } = services;
  if (cluster) {
    gauge("brine_cluster", "This master's view of its cluster.", "what", () =>
      Object.entries({
        masters: cluster.directory.members.size + 1,
        minions_here: cluster.directory.ids().length,
        cut_off: Number(cluster.cutOff !== undefined),
      }),
    );
  }
  const { syslog } = services;
  if (syslog) {
    const messages: Counter = new Counter({
      name: "brine_syslog_messages_total",
      help: "Syslog messages, by what became of them.",
      labelNames: ["outcome"],
      registers,
      collect() {
        messages.reset();
        for (const [outcome, count] of Object.entries(syslog.totals)) messages.labels(outcome).inc(count);
      },
    });
  }
  const configOk: Gauge = new Gauge({
    name: "brine_config_ok",
    help: "0 while the config files have a fault, and the last good config is in use.",
    registers,
    collect: () => configOk.set(Number(isConfigGood())),
  });

  const jobs = counter("brine_jobs_total", "Jobs sent.");
  const undelivered = counter(
    "brine_job_undelivered_total",
    "Targeted minions that a job was not sent to, since they were away or had no key.",
  );
  const byOutcome = (name: string, help: string, ...more: string[]): ((outcome: string) => void) =>
    counterBy(name, help, "outcome", ["ok", "failed", ...more]);
  const returns = byOutcome("brine_job_returns_total", "Minions' returns, scheduled jobs' too.");
  const runs = byOutcome("brine_runner_runs_total", "Runners that have finished.");
  const events = counterBy("brine_events_total", "Events on the bus.", "kind", [...EVENT_KINDS, "other"]);
  const compiles = byOutcome("brine_pillar_compiles_total", "Pillar compiles.");
  const login = byOutcome("brine_api_logins_total", "Passwords given to the API.", "limited");
  const requests = counter("brine_api_requests_total", "API requests answered.", "route", "status");
  const returnSeconds = new Histogram({
    name: "brine_job_return_seconds",
    help: "From a job's start to each minion's return. Scheduled jobs are left out.",
    buckets: [0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 1800],
    registers,
  });
  const compileSeconds = new Histogram({
    name: "brine_pillar_compile_seconds",
    help: "The time to compile one minion's pillar.",
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers,
  });

  function count({ tag, data }: BusEvent): void {
    const [root, kind = "", jid = "", step] = tag.split("/", 4);
    events(root === "salt" && EVENT_KINDS.includes(kind) ? kind : "other");
    if (root !== "salt" || !/^\d{20}$/.test(jid)) return;
    if (kind === "run" && step === "ret") runs(data.success ? "ok" : "failed");
    else if (kind === "job" && step === "new") {
      jobs.inc();
      if (Array.isArray(data.missing)) undelivered.inc(data.missing.length);
    } else if (kind === "job" && step === "ret") {
      returns(data.retcode === 0 ? "ok" : "failed");
      const seconds = Math.max(0, Date.now() - startOf(jid).getTime()) / 1000;
      if (data.schedule === undefined && Number.isFinite(seconds)) returnSeconds.observe(seconds);
    }
  }

  services.pillars.onCompiled = (seconds, ok) => {
    compileSeconds.observe(seconds);
    compiles(ok ? "ok" : "failed");
  };
  // Each master counts its own events, so that the counters of a cluster add up.
  const stop = services.bus.subscribe((event) => event.isForeign || count(event));
  return { registry, stop, meter: { login, request: (route, status) => requests.inc({ route, status }) } };
}

/** How many accepted minions have each state. One that is away or silent has `unknown`. */
async function countStates({ keys, deviceStates }: MeasuredServices): Promise<Map<string, number>> {
  // Well inside a scrape's usual 10 s.
  await deviceStates.refresh(keys.accepted(), 2);
  const counts = new Map([...REPORTED_STATES, "unknown"].map((state) => [state, 0]));
  for (const id of keys.accepted()) {
    const { state } = deviceStates.of(id);
    const counted = counts.has(state) ? state : "unknown";
    counts.set(counted, (counts.get(counted) ?? 0) + 1);
  }
  return counts;
}
