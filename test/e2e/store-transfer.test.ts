import assert from "node:assert/strict";
import { readFileSync, rmSync, statSync } from "node:fs";
import { ownSites } from "../support/site.ts";

describe("store.export and store.import", () => {
  const sites = ownSites();
  const failure = async (site, ...call) => {
    const result = await site.runner(...call);
    assert.equal(result.success, false);
    return result.return;
  };

  it("restore a master whose disk was lost, and refuse what would do harm", async () => {
    const site = await sites.start({
      files: { "pillar/common.sls": "proxy: {proxytype: dummy}\nsite: ams\n" },
    });
    const file = site.path("backup");
    await site.call("r1", "mine.send", "test.ping");
    const jobs = (await site.runner("jobs.list_jobs")).return;
    const counts = await site.json("brine-run", "store.export", file);
    assert.deepEqual([counts.keys, counts.mine, counts.jobs], [1, 1, Object.keys(jobs).length]);
    assert.equal(statSync(file).mode & 0o777, 0o600);
    assert.match(await failure(site, "store.export", site.path("etc/master")), /exists and is not an export/);
    assert.match(await failure(site, "store.export", "backup"), /must be absolute/);
    assert.match(await failure(site, "store.export", site.path("no/such")), /cannot write .*ENOENT/);
    assert.match(await failure(site, "store.import", file), /in use: it has 1 accepted key.*replace=True/);

    await site.master.stop();
    for (const folder of ["store", "pki/master"]) rmSync(site.path("var", folder), { recursive: true });
    await site.startMaster();
    await site.proxies.r1.logged(/is not the one pinned/);

    const whole = readFileSync(file);
    const flipped = Buffer.from(whole);
    flipped[whole.length >> 1] ^= 1;
    for (const [bytes, reason] of [
      [whole.subarray(0, -1), /cut off or damaged/],
      [whole.subarray(0, 25), /cut off or damaged/],
      [flipped, /cut off or damaged/],
      [Buffer.alloc(0), /not a file that store.export wrote/],
      [Buffer.from("Brine store export 2\n"), /format 2, from a later Brine/],
    ]) {
      site.write({ bad: bytes });
      assert.match(await failure(site, "store.import", site.path("bad")), reason);
    }
    assert.deepEqual(await site.request("list-keys", {}), []);

    assert.deepEqual((await site.runner("store.import", file)).return, counts);
    assert.deepEqual((await site.runner("jobs.list_jobs")).return, jobs);
    assert.deepEqual(await site.request("match", { tgt: "site:ams", tgt_type: "pillar" }), ["r1"]);
    assert.equal((await site.settled("r1")).connects, 1);
    assert.deepEqual(await site.call("r1", "mine.get", "*", "test.ping"), { r1: true });

    await site.startProxy("r2");
    assert.equal((await site.runner("store.import", file, "replace=True")).success, true);
    await site.proxies.r2.logged(/has deleted this key|was lost/);
    assert.match(await failure(site, "cluster.status"), /runs alone/);
  });
});
