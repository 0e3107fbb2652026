import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ownSites } from "../support/site.ts";
import { until } from "../support/wait.ts";

const files = {
  "salt/_modules/gate.ts": `
    import { existsSync } from "node:fs";
    import { setTimeout } from "node:timers/promises";
    let runs = 0;
    export const count = () => runs;
    export async function pass(file) {
      runs++;
      while (!existsSync(file)) await setTimeout(10);
      return "passed";
    }
  `,
};

describe("delivery", () => {
  const sites = ownSites();
  const send = async (site, tgt, fun, ...typed) =>
    (await site.request("publish", { tgt, tgt_type: "glob", calls: [{ fun, typed }], user: "test" })).jid;
  const returns = async (site, jid) => (await site.runner("jobs.lookup_jid", jid)).return;

  it("keeps a return through the master's absence and the proxy's restart, and runs the job once", async () => {
    const site = await sites.start({ files });
    const earlier = await send(site, "r1", "test.echo", "before");
    const jid = await send(site, "r1", "gate.pass", site.path("open"));
    await until("the job", () => site.call("r1", "gate.count"));
    await site.master.stop("SIGKILL");
    site.write({ open: "" });
    const spool = join(site.root, "cache/proxy/r1/returns");
    await until("the return on disk", () => existsSync(spool) && readdirSync(spool).includes(jid));
    assert.equal((await site.json("brine-call", "proxy.status")).local.connects, 1);
    await site.proxies.r1.stop("SIGKILL");
    await site.startMaster();
    await site.startProxy("r1");
    assert.equal(await until("the return", async () => (await returns(site, jid)).r1), "passed");
    assert.deepEqual(await returns(site, earlier), { r1: "before" });
    assert.equal(await site.call("r1", "gate.count"), 0);
  });

  it("reports a minion that is away, and does not replay the job to it", async () => {
    const site = await sites.start({ files });
    assert.equal((await site.proxies.r1.stop()).code, 0);
    const { code, stdout } = await site.brine("r1", "gate.pass", site.dir);
    assert.equal(code, 1);
    assert.match(stdout, /Minion did not return[^]*was not sent/);
    await site.startProxy("r1");
    assert.equal(await site.call("r1", "gate.count"), 0);
  });

  it("waits past the timeout for a job that is still running, but not for a proxy that died", async () => {
    const site = await sites.start({ files, ids: ["r1", "r2"] });
    const command = site.spawn("brine", ["-t", "0.05", "--summary", "*", "gate.pass", site.path("open")]);
    const active = await until("both jobs", async () =>
      Object.values((await site.runner("jobs.active")).return).find((job) => job.Running.length === 2),
    );
    assert.equal(active.Function, "gate.pass");
    await site.proxies.r2.stop("SIGKILL");
    await until("the report of r2", () => command.stdout.includes("may or may not have run"));
    site.write({ open: "" });
    const { code, stdout } = await command.done;
    assert.equal(code, 1);
    assert.match(stdout, /r1:\n {4}passed[^]*did not return: 1/);
  });

  it("expires jobs after keep_jobs_seconds", async () => {
    const site = await sites.start({ master: { keep_jobs_seconds: 0.5 } });
    const jid = await send(site, "r1", "test.ping");
    await until("the expiry", async () => !(await site.runner("jobs.lookup_jid", jid)).success);
    assert.ok(!(jid in (await site.runner("jobs.list_jobs")).return));
  });

  it("serves each of a deltaproxy's ids as a minion of its own, and follows the list", async () => {
    const pillar = (ids) => `
      {% if grains.id == 'pack' %}
      proxy: {proxytype: deltaproxy, ids: [${ids}]}
      {% else %}
      proxy: {proxytype: {{ 'dumy' if grains.id == 'bad' else 'dummy' }}}
      name: {{ grains.id }}
      {% endif %}
    `;
    const site = await sites.start({ ids: ["pack"], files: { "pillar/common.sls": pillar("a, b, bad") } });
    await Promise.all(["a", "b", "bad"].map((id) => site.settled(id)));
    assert.deepEqual(await site.json("brine", "-L", "a,b", "pillar.get", "name"), { a: "a", b: "b" });
    assert.deepEqual(await site.json("brine-call", "--proxyid", "b", "pillar.get", "name"), { local: "b" });
    assert.deepEqual((await site.runner("manage.down")).return, ["bad"]);
    await site.proxies.pack.logged(/ERROR\] bad: .*'dumy' is not available/);
    site.write({ "pillar/common.sls": pillar("a, c") });
    await site.call("pack", "saltutil.refresh_pillar");
    await site.settled("c");
    assert.deepEqual((await site.runner("manage.up")).return, ["a", "c", "pack"]);
    assert.equal((await site.call("a", "proxy.status")).connects, 1);
  });
});
