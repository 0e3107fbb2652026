import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { reachAll } from "../support/mixed-pack.ts";
import { Site } from "../support/site.ts";
import { until } from "../support/wait.ts";

const SPIN = `export function forever() { for (;;); }`;
const listing = (...ids) => ({
  "pillar/edge.sls": JSON.stringify({ proxy: { proxytype: "deltaproxy", ids } }),
});
const SHARED = ["r1", "r2", "r3", "r4", "r7", "r8"];
const FILES = {
  "pillar/top.sls": "base: {'r*': [common], edge: [edge]}",
  "salt/_modules/spin.ts": SPIN,
  ...listing("r1", "r2"),
};

function isAlive(pid) {
  try {
    return process.kill(pid, 0) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

describe("a fleet", function () {
  this.timeout(90_000);
  let site, supervisor, events;
  const processes = () => site.call("edge", "proxy.processes");
  const processOf = async (id) => (await processes()).find(({ ids }) => ids.includes(id));
  const pids = async () =>
    Object.fromEntries((await processes()).flatMap(({ ids, pid }) => ids.map((id) => [id, pid])));
  const list = (...ids) => (site.write(listing(...ids)), site.call("edge", "saltutil.refresh_pillar"));
  const allUp = (...ids) => reachAll(site, Object.fromEntries(ids.map((id) => [id, "up"])), 75);
  const replaced = (id, pid) =>
    until(`a new process for ${id}`, async () => {
      const now = await processOf(id);
      return now.state === "running" && now.pid !== pid && (await site.reaches(id, "up")) && now;
    });

  before(async () => {
    site = await Site.create({ files: FILES, proxy: { id: "edge" } });
    await site.startMaster();
    events = await site.events("salt/minion/edge/process");
    supervisor = site.spawn("brine-proxy", ["--fleet"]);
    await allUp("r1", "r2");
  });
  after(() => site.close());

  it("gives each device a process, which brine-call finds", async () => {
    assert.equal(new Set(Object.values(await pids())).size, 3);
    assert.deepEqual(await site.json("brine-call", "--proxyid=r2", "grains.get", "id"), { local: "r2" });
    assert.match(await site.fails("r1", "proxy.processes"), /r1 is not the control minion/);
  });

  it("refuses a second supervisor, and flags that cannot work", async () => {
    const runs = [["--fleet"], ["--processes=2"], ["--fleet", "--processes=0"]];
    const [second, alone, none] = await Promise.all(runs.map((args) => site.run("brine-proxy", ...args)));
    assert.deepEqual([second.code, alone.code, none.code], [1, 64, 64]);
    assert.match(second.stderr, /A proxy for edge is already running/);
  });

  it("follows the list, and no neighbour notices", async () => {
    const before = await pids();
    await list("r1", "r3");
    assert.ok(!isAlive(before.r2));
    await allUp("r3");
    assert.equal((await pids()).r1, before.r1);
    assert.equal((await site.call("r1", "proxy.status")).connects, 1);
    await list("r1");
  });

  it("restarts a process that dies, and says so", async () => {
    const { pid } = await processOf("r1");
    process.kill(pid, "SIGKILL");
    const { restarts, last_end } = await replaced("r1", pid);
    assert.deepEqual([restarts, last_end], [1, "was ended by SIGKILL"]);
    const { data } = await until("the event", () => events[0]);
    assert.deepEqual(data.data, { name: "r1", pid, reason: last_end, ids: ["r1"] });
  });

  it("keeps the devices when the control minion restarts with a pillar that does not compile", async () => {
    const before = await pids();
    site.write({ "pillar/edge.sls": "proxy: [" });
    process.kill(before.edge, "SIGKILL");
    await site.reaches("edge", "misconfigured");
    assert.equal((await pids()).r1, before.r1);
    await list("r1");
  });

  it("replaces a process that is stuck, and names the module", async () => {
    const { pid } = await processOf("r1");
    site.write({ "etc/proxy.d/stuck.conf": "fleet_stuck_seconds: 1" });
    await site.call("edge", "saltutil.refresh_pillar");
    const call = site.run("brine-call", "--proxyid=r1", "spin.forever");
    await supervisor.logged(
      /r1 was stuck for 1 s in salt:\/\/_modules\/spin.ts, after r1 began spin.forever/,
    );
    site.write({ "etc/proxy.d/stuck.conf": null });
    await until("a refresh", () => site.call("edge", "saltutil.refresh_pillar"));
    assert.match((await call).stderr, /its outcome is unknown/);
    await replaced("r1", pid);
  });

  it("leaves no process behind when it is killed, not even a stopped one", async () => {
    const before = await pids();
    process.kill(before.r1, "SIGSTOP");
    await supervisor.stop("SIGKILL");
    site.write(listing(...SHARED));
    supervisor = site.spawn("brine-proxy", ["--proxyid=edge", "--fleet", "--processes=2"]);
    await allUp(...SHARED);
    assert.deepEqual(Object.values(before).filter(isAlive), []);
  });

  it("moves no device among its processes when the list changes", async () => {
    const { r1: _, ...others } = await pids();
    assert.equal(new Set(Object.values(others)).size, 3);
    await list("r5", ...SHARED.slice(1).reverse(), "r6");
    await allUp("r5", "r6");
    const { r5, r6, ...now } = await pids();
    assert.deepEqual(now, others);
    assert.ok([r5, r6].every((pid) => Object.values(others).includes(pid)));
    assert.deepEqual(await site.json("brine-call", "--proxyid=r6", "grains.get", "id"), { local: "r6" });
  });

  it("stops all its processes on SIGTERM", async () => {
    const all = Object.values(await pids());
    const { code, stderr } = await supervisor.stop();
    assert.equal(code, 0);
    assert.doesNotMatch(stderr, /ERROR/);
    assert.deepEqual(all.filter(isAlive), []);
  });
});
