import { CommandError } from "../../../base/errors.ts";
import { listSome } from "../../../base/list-some.ts";
import { read } from "../../../base/schema/index.ts";
import { mapping, isMapping } from "../../../base/values/value.ts";
import { fn } from "../../../runtime/fn.ts";
import type { ParameterValues } from "../../../base/schema/parameters.ts";
import { describeUndecided } from "../../services/minions/targeting.ts";
import { describeDevices, describeHistory, DEVICE_STATES } from "./devices.ts";
import { TARGET } from "./runner.ts";
import type { Runner } from "./runner.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";

/** Longer than a device may be silent by default. A session that outlasts it is being answered. */
const BUSY_SECONDS = 90;

const params = { ...TARGET, timeout: { type: "number", default: null, min: 0 } } as const;

export const manage: Runner<Pick<JobServices, "config" | "jobs" | "minions">> = (run, services) => {
  const status = async (args: ParameterValues<typeof params>): Promise<Record<"up" | "down", string[]>> => {
    const { matched, undecided } = services.jobs.match(args);
    run.notice = describeUndecided(undecided);
    const { up, busy } = await pingAll(services, matched, args.timeout ?? run.timeout, run.onStatus);
    if (busy.length > 0)
      run.notice =
        `Counted as up without a ping, since a long job holds their session: ${listSome(busy)}. ${run.notice ?? ""}`.trim();
    const isUp = new Set([...up, ...busy]);
    return { up: matched.filter((id) => isUp.has(id)), down: matched.filter((id) => !isUp.has(id)) };
  };
  return {
    devices: fn(
      {
        doc:
          "Each device's state, since when and why, its OS and version, and its last pillar refresh. It includes minions " +
          "that are away, and touches no device. `state` keeps only those states.",
        example: "brine-run manage.devices 'lon-*' state=down,auth_failed,away",
        params: { ...params, state: "names?" },
        outputter: "table",
      },
      async ({ state, timeout, ...target }) => {
        for (const each of state ?? [])
          read({ type: "text", choices: DEVICE_STATES }, each, "strict", "state");
        const { rows, controlsAway } = await describeDevices(services, target, timeout ?? run.timeout);
        const kept = rows.filter(([, row]) => state?.includes(String(row.state)) ?? true);
        if (rows.length + controlsAway.length === 0 && target.tgt !== "*")
          throw new CommandError("no minions matched the target");
        if (kept.length === 0 && controlsAway.length === 0)
          run.notice = rows.length === 0 ? "No key has been accepted yet." : "No device is in such a state.";
        if (controlsAway.length > 0)
          run.notice =
            `A fleet's control minion is not connected: ${listSome(controlsAway)}. ${run.notice ?? ""}`.trim();
        return mapping(kept);
      },
    ),
    history: fn(
      {
        doc: "Each device's last 30 connection changes, with when and why. It asks neither proxies nor devices.",
        example: "brine-run manage.history r1",
        params: TARGET,
        outputter: "table",
      },
      (target) => {
        const found = describeHistory(services, target);
        if (found.length === 0) throw new CommandError("no minions matched the target");
        return mapping(found);
      },
    ),
    status: fn(
      { doc: "Which minions are up and which are down. Up means that the device itself answered.", params },
      status,
    ),
    up: fn({ doc: "The minions whose device answers.", params }, async (args) => (await status(args)).up),
    down: fn(
      { doc: "The minions that are away, or whose device does not answer.", params },
      async (args) => (await status(args)).down,
    ),
  };
};

/**
 * Pings devices. A ping waits its turn behind other jobs, and that time is not held against the device. `busy` are
 * those whose session is up, and whose turn never came.
 */
async function pingAll(
  { config, jobs }: Pick<JobServices, "config" | "jobs">,
  ids: string[],
  seconds: number,
  onStatus?: (status: string) => void,
): Promise<{ up: string[]; busy: string[] }> {
  const began = performance.now();
  const allowedMs = 1000 * (seconds + config().gather_job_timeout);
  let [busy, lastBusy]: [string[], number] = [[], began];
  const isWorthWaiting = async (silent: string[]): Promise<boolean> => {
    const running = await jobs.waits.ask(silent, { fun: "saltutil.running" }, seconds);
    busy = silent.filter((id) =>
      [running.get(id)?.return].flat().some((job) => isMapping(job) && job.user !== "master"),
    );
    const now = performance.now();
    if (busy.length > 0) lastBusy = now;
    return (
      running.size > 0 && now - lastBusy < allowedMs && now - began < Math.max(allowedMs, 1000 * BUSY_SECONDS)
    );
  };
  let heard = 0;
  const onAnswer = (): void => onStatus?.(`${++heard} of ${ids.length} have answered`);
  const answers = await jobs.waits.ask(ids, { fun: "test.ping" }, seconds, { isWorthWaiting, onAnswer });
  const unasked = busy.filter((id) => !answers.has(id));
  const states = await jobs.deviceStates(unasked, seconds);
  return {
    up: ids.filter((id) => answers.get(id)?.return === true),
    busy: unasked.filter((id) => states.get(id) === "up"),
  };
}
