import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { startRouter } from "../../src/lab/router/index.ts";
import { DUMMY, Site } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { SALT_BIN, SaltMaster } from "./support/salt.ts";

describe("under a real Salt master", function () {
  if (!SALT_BIN)
    return void it("is skipped: SALT_BIN does not name a folder of Salt's commands", function () {
      console.log("Skipped: SALT_BIN does not name a folder of Salt's commands.");
      this.skip();
    });
  this.timeout(400_000);
  let site, salt, router;
  const blob = randomBytes(3_000_000);
  const common = (word) => `
    site: ${word}
    big: [1099511627776, 18446744073709551615, -9007199254740993, 1.5]
    acl: {20: b, 10: a}
    blob: !!binary /wD+
    mine_functions: {pillar.get: [site]}
    schedule: {tick: {function: test.echo, args: [tock], days: 1}}
  `;
  const r1 = async (...words) => (await salt.json("r1", ...words)).r1;

  before(async () => {
    router = await startRouter({ hostname: "r1", username: "lab", password: "secret" });
    site = await Site.create({
      files: {
        "pillar/top.sls": "base: {'*': [common], r1: [r1], pack: [pack], 'd*': [dummy], old: [dummy]}",
        "pillar/common.sls": common("a"),
        "pillar/r1.sls": `proxy: {proxytype: napalm, driver: ios, host: 127.0.0.1, username: lab, passwd: secret, optional_args: {port: ${router.port}}}`,
        "pillar/pack.sls": "proxy: {proxytype: deltaproxy, ids: [d1, d2]}",
        "pillar/dummy.sls": DUMMY,
        "salt/blob": blob,
        "salt/empty": "",
        "salt/_modules/own.ts": `
          import { __pillar__, entries } from "brine";
          export const keys = () => entries(__pillar__.acl).map(([key]) => key);
          export const hex = () => Buffer.from(__pillar__.blob).toString("hex");`,
        "salt/one.sls": "a: {test.succeed_with_changes: [name: '{{ pillar.site }}']}",
        "salt/bad.sls": "a: test.fail_without_changes",
        "salt/react.sls": "note: {local.event.send: [tgt: r1, arg: [heard/it, 'what={{ data.data.what }}']]}",
      },
    });
    salt = await SaltMaster.create(site, {
      reactor: [{ "noc/*": ["salt://react.sls"] }],
      nodegroups: { ios: "G@os:ios" },
    });
    const proxy = {
      transport: "zeromq",
      master: "127.0.0.1",
      master_port: salt.port,
      acceptance_wait_time: 0.5,
    };
    site.write({ "etc/proxy": JSON.stringify({ ...proxy, root_dir: site.root, multiprocessing: false }) });
    await salt.start();
    for (const id of ["r1", "pack"]) await (await site.startProxy(id, { wait: false })).logged(/salt-key -a/);
    await salt.run("salt-key", "-y", "-A");
    await until(
      "the packed ids",
      () =>
        /d1: .*salt-key -a d1/.test(site.proxies.pack.stderr) &&
        /salt-key -a d2/.test(site.proxies.pack.stderr),
      90,
    );
    await salt.run("salt-key", "-y", "-A");
    await site.proxies.r1.logged(/The device is up/);
    await until("d2", () => /d2: The device is up/.test(site.proxies.pack.stderr), 90);
  });

  after(async () => {
    await salt?.stop();
    await site?.close();
    await router?.close();
  });

  afterEach(function () {
    if (this.currentTest.state === "failed") console.log(site.proxies.r1.stderr, salt.log.slice(-3000));
  });

  it("answers a ping, and a command on an SSH device", async () => {
    assert.deepEqual(await salt.json("*", "test.ping"), { r1: true, pack: true, d1: true, d2: true });
    assert.match((await r1("net.cli", "show version")).out["show version"], /Cisco IOS/);
  });

  it("matches every kind of target", async () => {
    const targets = [
      ["-L", "r1,x"],
      ["-E", "r\\d"],
      ["-G", "os:ios"],
      ["-P", "os:i.s"],
      ["-I", "proxy:driver:ios"],
      ["-J", "proxy:driver:i.s"],
      ["-S", "127.0.0.0/8"],
      ["-C", "I@site:a and not d* and not pack"],
      ["-N", "ios"],
    ];
    for (const target of targets) {
      const { stdout } = await salt.run(
        "salt",
        "--out=json",
        "--static",
        "--hide-timeout",
        "-t",
        "5",
        ...target,
        "test.ping",
      );
      assert.deepEqual(
        Object.entries(JSON.parse(stdout)).filter(([, answer]) => answer === true),
        [["r1", true]],
        target.join(" "),
      );
    }
  });

  it("shows a refreshed pillar to the very next job, and keeps the last good one", async () => {
    site.write({ "pillar/common.sls": common("b") });
    assert.equal(await r1("saltutil.refresh_pillar"), true);
    assert.equal(await r1("pillar.get", "site"), "b");
    site.write({ "pillar/common.sls": "a: [" });
    assert.equal((await salt.run("salt", "r1", "saltutil.refresh_pillar")).code, 1);
    site.write({ "pillar/common.sls": common("b") });
  });

  it("carries compound commands, keywords, large integers, bytes, integer keys and files", async () => {
    const { stdout } = await salt.run("salt", "--out=raw", "r1", "pillar.item", "big", "acl");
    assert.match(
      stdout,
      /\[1099511627776, 18446744073709551615, -9007199254740993, 1.5\], 'acl': \{(20: 'b', 10: 'a'|10: 'a', 20: 'b')\}/,
    );
    const all = await r1(
      "own.hex,own.keys,test.arg,cp.hash_file,cp.get_file_str",
      ",",
      ",",
      "1",
      "k=2",
      ",",
      "salt://blob",
      ",",
      "salt://empty",
    );
    assert.deepEqual(all, {
      "own.hex": "ff00fe",
      "own.keys": [20, 10],
      "test.arg": { args: [1], kwargs: { k: 2 } },
      "cp.hash_file": { hash_type: "sha256", hsum: createHash("sha256").update(blob).digest("hex") },
      "cp.get_file_str": "",
    });
  });

  it("applies states, with Salt's outputter and exit code, and obeys executors", async () => {
    const good = await salt.run("salt", "r1", "state.apply", "one");
    assert.match(good.stdout, /Name: b\n[^]*Succeeded: 1 \(changed=1\)/);
    assert.equal((await salt.run("salt", "r1", "state.apply", "bad")).code, 1);
    assert.match(
      (await salt.run("salt", "--module-executors=[transactional_update]", "d1", "state.apply", "one"))
        .stdout,
      /not supported here/,
    );
  });

  it("syncs new code", async () => {
    site.write({ "salt/_modules/more.js": "export const word = () => 'new';" });
    assert.deepEqual((await r1("saltutil.sync_all")).modules, ["modules.more"]);
    assert.equal(await r1("more.word"), "new");
  });

  it("keeps a 7 s job alive under -t 2", async () => {
    assert.deepEqual(await salt.json("-t", "2", "r1", "test.sleep", "7"), { r1: true });
  });

  it("fills and reads the mine, with allow_tgt", async () => {
    await r1("mine.update");
    await r1("mine.send", "key", "mine_function=test.echo", "hush", "allow_tgt=d1");
    assert.deepEqual((await salt.json("d1", "mine.get", "r1", "pillar.get")).d1, { r1: "b" });
    assert.deepEqual(await salt.json("d*", "mine.get", "r1", "key"), { d1: { r1: "hush" }, d2: {} });
  });

  it("sends events that Salt's reactor acts on, and scheduled returns", async () => {
    await r1("event.send", "noc/flap", "what=port7");
    await r1("schedule.run_job", "tick");
    await until(
      "both jobs",
      async () => {
        const { stdout } = await salt.run("salt-run", "--out=json", "jobs.list_jobs");
        return stdout.includes("heard/it") && stdout.includes("tock");
      },
      90,
    );
  });

  it("follows a key rotation, after which a deleted id gets no job", async () => {
    const rotations = () => readdirSync(site.path("salt-root/var/cache/salt/master")).includes(".dfn");
    await salt.run("salt-key", "-y", "-d", "d2");
    await until("the rotation", () => !rotations(), 120);
    assert.deepEqual(await salt.json("*", "test.ping"), { r1: true, pack: true, d1: true });
    await until("d2 to be shut out", () => site.proxies.pack.stderr.match(/salt-key -a d2/g).length > 1, 60);
  });

  it("outlasts a restart of the master, all on one device login", async () => {
    await salt.stop();
    await salt.start();
    await until("r1", async () => (await salt.run("salt", "-t", "5", "r1", "test.ping")).code === 0, 90);
    assert.equal(router.logins, 1);
  });

  it("takes the place of a salt-proxy, with its config and key, and hands it back", async () => {
    const config = {
      master: "127.0.0.1",
      master_port: salt.port,
      root_dir: site.path("old"),
      transport: "zeromq",
      acceptance_wait_time: 1,
      enable_fqdns_grains: false,
      user: JSON.parse(readFileSync(site.path("salt-etc/master"))).user,
    };
    site.write({ "old-etc/proxy": JSON.stringify(config) });
    const answers = (fun) => until("old", async () => (await salt.json("-t", "5", "old", fun)).old, 180);
    const asSalt = async (work) => {
      const proxy = salt.spawn("salt-proxy", ["-c", site.path("old-etc"), "--proxyid", "old"]);
      await work().finally(proxy.stop);
    };
    await asSalt(async () => {
      await until(
        "its key",
        async () => (await salt.run("salt-key", "-y", "-a", "old")).stdout.includes("accepted."),
        180,
      );
      assert.match(await answers("test.version"), /^30/);
    });
    const brine = site.spawn("brine-proxy", ["-c", site.path("old-etc"), "--proxyid", "old"]);
    assert.equal((await answers("proxy.status")).connects, 1);
    assert.doesNotMatch((await brine.stop()).stderr, /salt-key|ERROR/);
    await asSalt(async () => assert.match(await answers("test.version"), /^30/));
  });
});
