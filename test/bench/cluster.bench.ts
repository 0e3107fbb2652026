// One fleet under one master, and then under three. Commands go to a master that holds none of the links.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { configure, createMasters, outcomes, statusOn } from "../real/support/cluster.ts";
import { hasNats, NatsServers } from "../real/support/nats.ts";
import { until } from "../support/wait.ts";
import { Fleet } from "./fleet.ts";
import { median, milliseconds } from "./support.ts";

const SIZE = Number(process.env.ROUTERS ?? 1000);
const RUNS = 9;
const PATIENCE_SECONDS = 120;

const cpuMs = (pid) =>
  10 *
  readFileSync(`/proc/${pid}/stat`, "utf8")
    .split(") ")[1]
    .split(" ")
    .slice(11, 13)
    .reduce((sum, ticks) => sum + +ticks, 0);
const residentMb = (pid) =>
  Math.round(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024);

/** The median time of `job`, and the processor time that it costs each of `pids`. */
async function timed(job, pids) {
  await job();
  const [before, times] = [pids.map(cpuMs), []];
  for (let run = 0; run < RUNS; run++) times.push(await job());
  return { ms: median(times), cpu: pids.map((pid, at) => Math.round((cpuMs(pid) - before[at]) / RUNS)) };
}

export async function measure() {
  if (!hasNats) return (console.log("cluster: skipped, since nats-server is not installed"), []);
  const servers = await NatsServers.start(3);
  const others = await createMasters(["m2", "m3"].map((name) => ({ name, nats: servers.urls })));
  try {
    return await Fleet.with(SIZE, (fleet) => compare(fleet, servers, others));
  } finally {
    for (const each of [...others, servers]) await each.close();
  }
}

async function compare(fleet, servers, [second, third]) {
  const { site, ids } = fleet;
  const jobs = {
    "test.ping": () => fleet.command(["test.ping"], /^ {4}True$/gm),
    "show version": () => fleet.showVersion(),
  };
  const answering = async (...words) => (await site.runner("manage.up", ...words)).return.length;
  // One first, so that no long wait is spent on a master that is silent.
  const allAnswer = async () => {
    await until("one minion", () => answering(ids.at(-1), "timeout=0.3"), PATIENCE_SECONDS);
    await until("every minion", async () => (await answering("r*", "timeout=30")) === SIZE, PATIENCE_SECONDS);
  };
  configure(site, "proxy", { master: [second, third, site].map(({ port }) => `127.0.0.1:${port}`) });
  await fleet.start();
  const alone = {};
  for (const [name, job] of Object.entries(jobs)) alone[name] = await timed(job, [site.master.child.pid]);
  const aloneMb = residentMb(site.master.child.pid);

  await site.runner("store.export", site.path("export"));
  await site.master.stop();
  const roots = { file_roots: { base: [site.path("salt")] }, pillar_roots: { base: [site.path("pillar")] } };
  for (const other of [second, third]) configure(other, "master", roots);
  await second.startMaster();
  assert.equal((await second.runner("store.import", site.path("export"))).retcode, 0);
  await until(
    "the proxy to move",
    async () => (await statusOn(second)).masters.m2.minions.length > SIZE,
    PATIENCE_SECONDS,
  );
  configure(site, "master", { cluster: { name: "m1", nats: servers.urls } });
  await Promise.all([site.startMaster(), third.startMaster()]);
  await allAnswer();

  const pids = [...[site, second, third].map(({ master }) => master), ...servers.nodes].map(
    ({ child }) => child.pid,
  );
  const figures = [];
  for (const [name, job] of Object.entries(jobs)) {
    const bytes = async () => (await statusOn(site)).streams["brine-jobs"].bytes;
    const [before, { ms, cpu }] = [await bytes(), await timed(job, pids)];
    figures.push({
      what: `${name} on ${SIZE} minions`,
      value: ms / alone[name].ms,
      unit: "times one master's time",
      target: 2,
      detail:
        `${ms.toFixed(0)} ms against ${alone[name].ms.toFixed(0)} ms. Processor ms a job: alone ${alone[name].cpu}; ` +
        `sender, holder, bystander ${cpu.slice(0, 3).join(", ")}; NATS ${cpu.slice(3).join(", ")}. ` +
        `${Math.round(((await bytes()) - before) / (RUNS + 1) / SIZE)} bytes stored a return`,
    });
  }
  const state = Math.round((await statusOn(site)).streams["brine-state"].bytes / SIZE);
  figures.at(-1).detail +=
    `\n  Resident MB: alone ${aloneMb}; masters and NATS ${pids.map(residentMb).join(", ")}. ${state} bytes of state a minion`;

  const logins = await fleet.logins();
  for (const [victim, signal, how] of [
    [second, "SIGKILL", "is killed"],
    [third, "SIGSTOP", "falls silent"],
  ]) {
    const workers = [
      fleet.pids.proxy,
      ...pids.filter((pid) => pid !== pids[1] && pid !== victim.master.child.pid),
    ];
    const before = workers.map(cpuMs);
    const taken = await milliseconds(() => (victim.master.child.kill(signal), allAnswer()));
    const cpu = workers.reduce((sum, pid, at) => sum + cpuMs(pid) - before[at], 0);
    const results = await outcomes(site, "r*", "test.ping", [], { timeout: 30 });
    assert.ok(ids.every((id) => results[id].return === true));
    figures.push({
      what: `${SIZE} minions answer after their master ${how}`,
      value: taken / 1000,
      unit: "s",
      target: 15,
      detail: `${cpu} ms of processor time in the proxy, the masters and NATS together`,
    });
  }
  assert.equal(await fleet.logins(), logins, "a device logged in again");
  return figures;
}
