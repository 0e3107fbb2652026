// ROUTERS sets how many routers there are.
import assert from "node:assert/strict";
import { Fleet } from "./fleet.ts";
import { busySeconds, median, milliseconds } from "./support.ts";

const ROUTERS = Number(process.env.ROUTERS ?? 1000);
const ROUNDS = 3;

export function measure() {
  return Fleet.with(ROUTERS, async (fleet) => {
    await fleet.start();
    const pids = { ...fleet.pids, lab: fleet.labs[0].pid };
    const samples = { dry: [], create: [], push: [], apply: [], "apply with no login guard": [] };
    const timed = async (what, command, ...words) => {
      const before = Object.values(pids).map(busySeconds);
      let outcome;
      const wall = await milliseconds(
        async () => (outcome = await fleet.site.run(command, "-t", "300", "--out=json", ...words)),
      );
      assert.equal(outcome.code, 0, outcome.stderr + outcome.stdout.slice(-2000));
      samples[what].push([
        wall / 1000,
        ...Object.values(pids).map((pid, at) => busySeconds(pid) - before[at]),
      ]);
      return JSON.parse(outcome.stdout);
    };
    for (let round = 1; round <= ROUNDS; round++) {
      const load = (last) => ["r*", "net.load_config", `text=ntp server 192.0.${round}.${last}`];
      await timed("dry", "brine", "--static", ...load(1), "test=True");
      await timed("push", "brine", "--static", ...load(1));
      const { id } = await timed("create", "brine-run", "plan.create", ...load(2));
      const { devices } = await timed("apply", "brine-run", "plan.apply", id, "settle=0");
      assert.equal(
        Object.values(devices).filter(({ status, comment }) => status === "applied" && !comment).length,
        ROUTERS,
      );
      const other = await timed(
        "create",
        "brine-run",
        "plan.create",
        ...load(3),
        "guards=bgp,interfaces,lldp",
      );
      await timed("apply with no login guard", "brine-run", "plan.apply", other.id, "settle=0");
    }
    const middle = (what, at) => median(samples[what].map((sample) => sample[at]));
    const cost = (what) =>
      `${what} ${middle(what, 0).toFixed(1)} s (CPU: ${Object.keys(pids)
        .map((name, at) => `${name} ${middle(what, at + 1).toFixed(2)}`)
        .join(", ")})`;
    const figure = (what, mine, plain, target) => ({
      what: `${what}, on ${ROUTERS} routers`,
      value: middle(mine, 0) / middle(plain, 0),
      unit: "times",
      target,
      detail: `${cost(mine)}; ${cost(plain)}`,
    });
    return [
      figure("plan.create against a dry run", "create", "dry", 1.5),
      figure("plan.apply with settle=0 against a push", "apply", "push", 3),
      figure("the same without the two fresh logins", "apply with no login guard", "push", 3),
    ];
  });
}
