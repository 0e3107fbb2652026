import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { startDevice } from "../../src/lab/devices.ts";
import { pillarFiles } from "../../src/lab/files.ts";
import { Nats } from "../../src/master/store/nats/connection.ts";
import { NatsStore } from "../../src/master/store/nats/store.ts";
import { apiSettings, as, http } from "../support/api.ts";
import { until } from "../support/wait.ts";
import { allAnswer, createMasters, outcomes, statusOn } from "./support/cluster.ts";
import { Cable, NatsServers, needsNats } from "./support/nats.ts";

const IDS = ["r1", "r2", "r3"];
const inventory = (rack) => IDS.map((id) => `- {name: ${id}, rack: ${rack}}\n`).join("");

/** Leaves a line for each run, where neither a master nor NATS can lose it. */
const MODULE = `
  import { appendFileSync, existsSync } from "node:fs";
  import { __opts__, __salt__ } from "brine";
  export async function run(file, name) {
    appendFileSync(file, name + " " + __opts__.id + "\\n");
    await __salt__["netmiko.send_command"]("show version");
    return name;
  }
  export async function hold(file) {
    while (!existsSync(file)) await new Promise((resolve) => setTimeout(resolve, 20));
    return "released";
  }
`;

describe("three masters on three NATS servers", function () {
  this.timeout(180_000);
  let servers, cable, routers, sites, a, b, c;
  const linesOf = (file) => readFileSync(file, "utf8").trimEnd().split("\n");
  const holder = async (site, id) =>
    Object.entries((await statusOn(site)).masters).find(([, { minions }]) => minions?.includes(id))?.[0];
  const keyOf = async (site, id) => (await site.request("list-keys", {})).filter((key) => key.id === id);

  needsNats();
  before(async () => {
    servers = await NatsServers.start(3);
    cable = await Cable.to(servers);
    routers = await Promise.all([1, 2, 3].map((number) => startDevice(number, "lab-password", [])));
    const files = {
      ...pillarFiles(routers),
      "pillar/top.sls":
        "base: {'r*': [common, 'devices.{{ opts.id }}'], 'twin*': [dummy], 'bad*': [wrong]}\n",
      "pillar/dummy.sls": "proxy: {proxytype: dummy}\n",
      "pillar/wrong.sls": `proxy: {proxytype: cli, platform: ios, host: 127.0.0.1, port: ${routers[0].port}, username: lab, password: not-that}\n`,
      "etc/devices.yaml": inventory("one"),
      "salt/_modules/mark.ts": MODULE,
      "salt/stall.sls": "it:\n  runner.state.event:\n    - tagmatch: never\n",
      "salt/react.sls": "it:\n  runner.event.send:\n    - tag: reacted/{{ data.data.number }}\n",
    };
    const master = {
      ...(await apiSettings({ ann: [".*", "@runner"] })),
      metrics: { port: 0 },
      ext_pillar: [{ inventory: { file: "devices.yaml", proxy_return: false } }],
      credential_brake_after: 3,
      auto_accept: false,
      gather_job_timeout: 2,
      reactor: [{ "poke/*": ["salt://react.sls"] }, { stall: ["salt://stall.sls"] }],
    };
    const clusters = [servers, servers, cable].map(({ urls }) => ({ nats: urls }));
    [a, b, c] = sites = await createMasters(clusters, { files, master });
    await Promise.all(sites.map((site) => site.startMaster()));
    await Promise.all(sites.map((site, at) => site.startProxy(IDS[at], { wait: false })));
    await until("three keys", async () => (await a.request("list-keys", {})).length === 3, 60);
    assert.equal((await a.run("brine-key", "-Ay")).code, 0);
    await allAnswer(b, IDS);
  });
  after(async () => {
    await Promise.all(sites?.map((site) => site.close()) ?? []);
    await Promise.all([servers, cable, ...(routers ?? [])].map((each) => each?.close()));
  });

  it("present one identity", async () => {
    const keys = sites.map((site) => readFileSync(site.path("var/pki/master/master.pem"), "utf8"));
    assert.equal(new Set(keys).size, 1);
  });

  it("reach every minion from any master, and look the job up on any", async () => {
    for (const [at, site] of sites.entries()) {
      let jid;
      const results = await outcomes(site, "*", "test.echo", ["hi"], { onJid: (given) => (jid = given) });
      assert.deepEqual(
        IDS.map((id) => results[id].return),
        ["hi", "hi", "hi"],
      );
      const stored = await sites[(at + 1) % 3].runner("jobs.lookup_jid", jid);
      assert.deepEqual(stored.return, { r1: "hi", r2: "hi", r3: "hi" });
    }
  });

  it("carry a job and a return past NATS's message size", async () => {
    const text = "0123456789".repeat(150_000);
    let jid;
    const { r2 } = await outcomes(a, "r2", "test.echo", [text], { onJid: (given) => (jid = given) });
    assert.ok(r2.return === text);
    assert.ok((await c.runner("jobs.lookup_jid", jid)).return.r2 === text);
  });

  it("keep one's questions apart from another's that are asked at the same moment", async () => {
    for (let round = 0; round < 10; round++) {
      const [devices, up] = await Promise.all([a.runner("manage.devices"), b.runner("manage.up")]);
      assert.deepEqual([IDS.map((id) => devices.return[id].state), up.return], [["up", "up", "up"], IDS]);
    }
  });

  it("show the members, their minions, and roots that differ", async () => {
    const status = await a.json("brine-run", "cluster.status", "minions=True");
    assert.deepEqual(
      Object.entries(status.masters).map(([name, { state, minions }]) => `${name} ${state} ${minions}`),
      ["m1 up r1", "m2 up r2", "m3 up r3"],
    );
    assert.deepEqual([status.roots, status.streams["brine-jobs"].replicas], ["same", 3]);
    b.write({ "pillar/extra.sls": "a: 1\n" });
    const { return: differing, retcode } = await c.runner("cluster.status");
    assert.deepEqual([differing.problems, retcode], [["pillar_roots differ in base:extra.sls."], 1]);
    b.write({ "pillar/extra.sls": null });
  });

  it("keep jobs for the longest time that any of them asks for", async () => {
    const store = await NatsStore.open(
      await Nats.connect({ nats: servers.urls, name: "hasty", namespace: "brine" }),
    );
    try {
      await store.keepJobsFor(1);
      assert.equal((await store.describe())[1].config.max_age, 86_400e9);
    } finally {
      await store.close();
    }
  });

  it("target by the pillar in effect, and share the mine and backups", async () => {
    for (const site of sites) site.write({ "pillar/common.sls": "site: ams\n" });
    assert.match(JSON.stringify((await a.runner("pillar.diff", "r2")).return), /ams/);
    await a.call("r2", "saltutil.refresh_pillar");
    for (const site of sites)
      assert.deepEqual(await site.request("match", { tgt: "site:ams", tgt_type: "pillar" }), ["r2"]);
    await c.call("r1", "mine.send", "test.ping");
    assert.deepEqual(await a.call("r3", "mine.get", "*", "test.ping"), { r1: true });
    await b.call("r1", "net.backup");
    assert.match(JSON.stringify((await c.runner("backup.show", "r1")).return), /hostname r1/);
  });

  it("roll a job out across masters", async () => {
    const { code, stdout } = await b.brine("*", "test.ping", "-b", "1", "--canary", "1");
    assert.deepEqual([code, stdout.match(/True/g).length], [0, 3]);
  });

  it("react once to an event, and let every master hear it", async () => {
    const heard = await c.events("reacted/*");
    for (const [number, id] of [...IDS, "r1"].entries())
      await a.call(id, "event.send", "poke/it", `{number: ${number}}`);
    await until("the last reaction", () => heard.length >= 4);
    await allAnswer(c, IDS);
    assert.deepEqual(
      heard.map(({ tag }) => tag).sort(),
      [0, 1, 2, 3].map((number) => `reacted/${number}`),
    );
  });

  it("honour an API token on every master, until a logout on any", async () => {
    const { token } = await as(a, "ann");
    const ping = { token, body: { client: "local", tgt: "*", fun: "test.ping" } };
    assert.deepEqual((await http(b, "/", ping)).body.return, [{ r1: true, r2: true, r3: true }]);
    const exporting = { token, body: { client: "runner", fun: "store.export", arg: [b.path("export")] } };
    assert.match((await http(b, "/", exporting)).text, /Not permitted/);
    await http(c, "/logout", { token, method: "POST" });
    assert.equal((await http(a, "/", ping)).status, 401);
  });

  it("list each device's state on every master, and tell of a proxy that leaves another", async () => {
    const [onB, onC] = [await as(b, "ann"), await as(c, "ann")];
    const lists = (user, wanted) =>
      until(wanted, async () => {
        const { devices } = (await user.get("/devices")).body.return[0];
        return devices.map(({ state }) => state).join() === wanted;
      });
    await Promise.all([lists(onB, "up,up,up"), lists(onC, "up,up,up")]);
    const events = await onB.listen("?tag=salt/minion/r1/link");
    await a.proxies.r1.stop("SIGKILL");
    assert.equal((await events.hears("salt/minion/r1/link")).data.state, "away");
    await Promise.all([lists(onB, "away,up,up"), lists(onC, "away,up,up")]);
    await a.startProxy("r1");
    await Promise.all([lists(onB, "up,up,up"), lists(onC, "up,up,up")]);
  });

  it("count a job on one master, and the fleet on each", async () => {
    const read = async (site, name) => {
      const text = await (await fetch(/Metrics are at (\S+)\./.exec(site.master.stderr)[1])).text();
      return Number(
        text
          .split("\n")
          .find((line) => line.startsWith(`${name} `))
          .split(" ")[1],
      );
    };
    const all = (name) => Promise.all(sites.map((site) => read(site, name)));
    const before = await all("brine_jobs_total");
    await b.call("r1", "test.ping");
    assert.deepEqual(await all('brine_devices{state="up"}'), [3, 3, 3]);
    assert.deepEqual(await all('brine_cluster{what="minions_here"}'), [1, 1, 1]);
    assert.deepEqual(await all("brine_jobs_total"), [before[0], before[1] + 1, before[2]]);
  });

  it("refresh each minion once for a change in the inventory, and announce it once", async () => {
    const heard = await a.events("salt/inventory/*");
    for (const site of sites) site.write({ "etc/devices.yaml": inventory("two") });
    const { return: report, retcode } = await b.runner("inventory.refresh");
    assert.deepEqual([retcode, Object.keys(report.masters).sort()], [0, ["m1", "m3"]]);
    assert.deepEqual(await c.request("match", { tgt: "inventory:rack:two", tgt_type: "pillar" }), IDS);
    const jobs = Object.values((await a.runner("jobs.list_jobs")).return).filter(
      ({ User }) => User === "inventory",
    );
    assert.deepEqual([jobs.flatMap(({ Target }) => Target).sort(), heard.length], [IDS, 1]);
  });

  it("brake a credential by refusals that come through different masters", async () => {
    const bad = await Promise.all(sites.map((site, at) => site.startProxy(`bad${at}`, { wait: false })));
    const keys = async () => (await a.request("list-keys", {})).filter(({ id }) => id.startsWith("bad"));
    await until("their keys", async () => (await keys()).length === 3, 60);
    await a.request("change-keys", { action: "accept", keys: await keys() });
    for (const site of sites) {
      const brake = await until(
        "the brake",
        async () => (await site.runner("credentials.braked")).return[0],
        60,
      );
      assert.deepEqual(brake.refused_by.sort(), ["bad0", "bad1", "bad2"]);
    }
    await Promise.all(bad.map((proxy) => proxy.stop()));
    await c.runner("credentials.release");
    assert.deepEqual((await a.runner("credentials.braked")).return, []);
    await a.request("change-keys", { action: "delete", keys: await keys() });
  });

  it("take one of two keys for an id, and close a deleted key's link on another master", async () => {
    const twins = await Promise.all([a, b].map((site) => site.startProxy("twin", { wait: false })));
    const keys = await until(
      "both keys",
      async () => (await keyOf(c, "twin")).length === 2 && keyOf(c, "twin"),
    );
    assert.deepEqual(
      keys.map(({ state }) => state),
      ["pending", "denied"],
    );
    const changes = await Promise.all(
      sites.map((site) => site.request("change-keys", { action: "accept", keys: [keys[0]] })),
    );
    assert.equal(changes.flat().length, 1);
    await c.settled("twin");
    const winner = twins[(await holder(c, "twin")) === "m1" ? 0 : 1];
    assert.equal((await c.run("brine-key", "-y", "-d", "twin")).code, 0);
    await winner.logged(/has deleted this key/);
    assert.equal(await holder(c, "twin"), undefined);
    await Promise.all(twins.map((twin) => twin.stop()));
  });

  it("lose nothing and repeat nothing as a master, then NATS's leader, then a master's cable fail", async () => {
    const loginsBefore = routers.map(({ logins }) => logins);
    const [file, gate] = [b.path("runs"), b.path("gate")];
    const seen = [];
    let [live, isOver, sent] = [sites, false, 0];
    const stream = async () => {
      while (!isOver) {
        const [name, site] = [`job${++sent}`, live[sent % live.length]];
        let jid;
        const job = outcomes(site, "r*", "mark.run", [file, name], {
          timeout: 1,
          onJid: (given) => (jid = given),
        });
        seen.push(
          job.then(
            (results) => ({ name, jid, results }),
            () => ({ name, jid, results: {} }),
          ),
        );
        await Promise.race([seen.at(-1), new Promise((resolve) => setTimeout(resolve, 300))]);
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    };
    const recovered = async () => {
      for (const site of live) await allAnswer(site, IDS);
      await until("a whole job", async () => {
        const results = await outcomes(b, "r*", "test.echo", ["again"]);
        return IDS.every((id) => results[id].return === "again");
      });
    };
    await a.runner("event.send", "stall");
    const streaming = stream();
    try {
      // This job is waited for on the second master all through, while two of its minions move.
      let heldJid;
      const held = outcomes(b, "r*", "mark.hold", [gate], {
        timeout: 1,
        onJid: (given) => (heldJid = given),
      });
      await until("jobs to flow", async () => sent > 6 && (await b.runner("jobs.active")).return[heldJid]);

      live = [b, c];
      await a.master.stop("SIGKILL");
      await recovered();
      assert.equal(await holder(c, "r1"), "m2");
      const reports = () =>
        (b.master.stderr + c.master.stderr).match(/cut off because .* salt:\/\/stall.sls for stall/g);
      assert.equal((await until("the dead master's reaction to be reported", reports, 30)).length, 1);

      const { leader } = (await statusOn(b)).streams["brine-jobs"];
      await servers.kill(leader);
      await recovered();
      await until("the lost copy to be named", async () =>
        /has lost its copy/.test((await statusOn(b)).problems),
      );

      [live, cable.isCut] = [[b], true];
      await c.master.logged(/is cut off from its cluster/, 60);
      const refused = await c.brine("*", "test.ping");
      assert.match(refused.stderr, /the master m3 is cut off from its cluster \(the connection to NATS/i);
      assert.notEqual(refused.code, 0);
      await recovered();
      assert.equal(await holder(b, "r3"), "m2");

      b.write({ gate: "" });
      assert.deepEqual(
        Object.values(await held).map((result) => result.return),
        Array(3).fill("released"),
      );
      // A key that goes while a master is cut off is gone there too once it is back.
      await b.request("change-keys", { action: "delete", keys: await keyOf(b, "twin") });
      cable.mend();
      await Promise.all([a.startMaster(), c.master.logged(/is back in its cluster/, 60)]);
      live = sites;
      await recovered();
      assert.deepEqual(await keyOf(c, "twin"), []);
    } finally {
      isOver = true;
      await streaming;
    }

    const runs = linesOf(file);
    assert.equal(new Set(runs).size, runs.length, "a job ran twice");
    const stored = new Map();
    await until("every run's return to be stored", async () => {
      for (const [jid, job] of Object.entries((await a.runner("jobs.list_jobs", "mark.run")).return))
        stored.set(job.Arguments[1], (await a.runner("jobs.lookup_jid", jid)).return);
      for (const run of linesOf(file)) {
        const [name, id] = run.split(" ");
        assert.equal(stored.get(name)?.[id], name, `the return of ${run}`);
      }
      return true;
    });
    // What a caller was told is true: a return is stored, and a minion that was away never ran the job.
    for (const { name, results } of await Promise.all(seen)) {
      for (const [id, result] of Object.entries(results)) {
        if (result === "away") assert.ok(!linesOf(file).includes(`${name} ${id}`), `${id} ran ${name}`);
        else if (result !== "unknown") assert.equal(stored.get(name)[id], result.return);
      }
    }
    assert.deepEqual(
      routers.map(({ logins }) => logins),
      loginsBefore,
    );
    rmSync(gate);
  });
});
