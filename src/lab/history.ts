// The work that a lab's two users do as it starts, so that there is something to look at. All of it really runs.
import { CommandError } from "../base/errors.ts";
import { dumpJson } from "../base/values/json.ts";
import type { Mapping } from "../base/values/value.ts";
import { BrineClient } from "../client/index.ts";
import type { LabUsers } from "./api.ts";
import type { Router } from "./router/index.ts";
import { LOG_HOST } from "./sites.ts";

/** However large the lab is. */
const MAX_TOUCHED = 12;
/** Without `login`, and on IOS, which has no timer here, each router keeps its count of one login. */
const GUARDS = "bgp,interfaces,lldp";
const BOGONS = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"]
  .map((prefix, at) => `ip prefix-list BOGONS seq ${10 * (at + 1)} permit ${prefix} le 32`)
  .join("\n");

const SYSLOG_MS = 3000;

const idsOf = (routers: Router[]): string[] => routers.map(({ hostname }) => hostname);

/** `sound` are the routers that have no fault. */
export async function makeHistory(
  url: string,
  users: LabUsers,
  sound: Router[],
  signal: AbortSignal,
): Promise<void> {
  const touched = sound.slice(0, MAX_TOUCHED);
  const last = touched.at(-1);
  if (!last) return;
  const reviewed = touched.filter(({ hostname }) => users.devices.includes(hostname));
  const ios = reviewed.filter((router) => !("eos" in router));
  const [admin, operator] = await Promise.all([
    LabUser.logIn(url, "admin", users, signal),
    LabUser.logIn(url, "operator", users, signal),
  ]);

  await admin.run(touched, "net.backup");
  const usual = last.consoleUser;
  last.consoleUser = "oncall";
  // On EOS only syslog names the author, so the master must hear of the edit before the backup.
  await admin.untilLogged(last, () => last.console(`no ${LOG_HOST}`, "snmp-server location spare rack"));
  last.consoleUser = usual;
  await admin.run([last], "net.backup");
  await admin.run(touched, "schedule.modify", { name: "backup", splay: 60 });
  if (ios.length > 0) {
    const about = { message: "List the private ranges", ticket: "CHG-1041" };
    const good = await admin.plan(ios, "net.load_config", { text: BOGONS, min_approvals: 1, ...about });
    await operator.runner("plan.approve", { id: good, message: "Nothing uses the list yet" });
    await admin.runner("plan.apply", { id: good, settle: 0 });
    const bad = await admin.plan(ios.slice(-1), "net.load_config", {
      filename: "salt://wrong-as.conf",
      message: "Move the uplink to AS 64501",
      ticket: "CHG-1042",
    });
    await admin.runner("plan.apply", { id: bad, settle: 0 }, ({ status }) => status !== "applied");
  }
  const text = "interface Loopback0\n description management";
  await admin.run(touched, "net.load_config", { text }, { message: "Name the loopback", ticket: "CHG-1043" });

  const check = { tgt: idsOf(touched), tgt_type: "list" };
  await admin.runner("drift.check", check, ({ counts }) => (counts as Mapping).unchecked === 0);

  if (reviewed.length > 0) {
    await operator.run(reviewed, "bgp.summary");
    await operator.run(reviewed, "net.facts");
    // Last, since any later change would make it stale.
    await admin.plan(reviewed, "net.load_template", {
      template_name: "salt://new-log-host.jinja",
      guards: true,
      min_approvals: 1,
      message: "Replace the second log server",
      ticket: "CHG-1044",
    });
  }
}

class LabUser {
  private constructor(
    private readonly client: BrineClient,
    private readonly signal: AbortSignal,
  ) {}

  static async logIn(
    url: string,
    username: keyof LabUsers["passwords"],
    { passwords }: LabUsers,
    signal: AbortSignal,
  ): Promise<LabUser> {
    const client = new BrineClient({ url });
    await client.login({ username, password: passwords[username] });
    return new LabUser(client, signal);
  }

  async run(routers: Router[], fun: string, kwarg: Mapping = {}, metadata?: Mapping): Promise<void> {
    const outcomes = await this.client.local(idsOf(routers), fun, { kwarg, metadata, signal: this.signal });
    for (const [id, outcome] of Object.entries(outcomes))
      if (!outcome.ok) throw new CommandError(`${fun} failed on ${id}: ${dumpJson(outcome.error)}`);
  }

  /** Syslog may be lost, so this waits only a little. */
  async untilLogged({ hostname }: Router, edit: () => void): Promise<void> {
    const done = new AbortController();
    const signal = AbortSignal.any([this.signal, done.signal]);
    const events = await this.client.events({ tag: `napalm/syslog/*/${hostname}`, signal });
    const timer = setTimeout(() => done.abort(), SYSLOG_MS);
    try {
      edit();
      await events[Symbol.asyncIterator]().next();
    } catch (error) {
      if (!done.signal.aborted) throw error;
    } finally {
      clearTimeout(timer);
      done.abort();
    }
  }

  /** `isMeant` tells a failure that the history is meant to have. */
  async runner(fun: string, kwarg: Mapping, isMeant?: (result: Mapping) => boolean): Promise<Mapping> {
    const outcome = await this.client.runnerOutcome<Mapping>(fun, { kwarg, signal: this.signal });
    if (outcome.retcode === 0 || isMeant?.(outcome.value)) return outcome.value;
    throw new CommandError(`${fun} failed: ${dumpJson(outcome.value)}`);
  }

  /** Gives its id. */
  async plan(routers: Router[], fun: string, options: Mapping): Promise<string> {
    const request = { tgt: idsOf(routers), tgt_type: "list", fun, guards: GUARDS, ...options };
    return (await this.runner("plan.create", request)).id as string;
  }
}
