import assert from "node:assert/strict";
import { apiSettings, as } from "../support/api.ts";
import { packFiles, reachAll } from "../support/mixed-pack.ts";
import { freePort, sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

describe("the API's list of devices", function () {
  this.timeout(120_000);
  const rules = {
    admin: [".*", "@runner", "@wheel"],
    pinger: [{ r2: ["test.ping"] }],
    echoer: [{ r2: ["test.echo"] }],
    grains: [{ r2: ["grains.items"] }],
  };
  const site = sharedSite(async () => ({
    ids: ["pack"],
    master: await apiSettings(rules, { port: await freePort() }),
    files: packFiles({
      r1: { proxytype: "dummy" },
      r2: {
        proxytype: "cli",
        platform: "ios",
        host: "127.0.0.1",
        port: await freePort(),
        username: "a",
        password: "s3cr3t-word",
      },
    }),
  }));
  const users = {};
  before(async () => {
    await reachAll(site, { r1: "up", r2: "down" });
    for (const name of Object.keys(rules)) users[name] = await as(site, name);
  });
  const list = async (user, query = "") => (await users[user].get(`/devices${query}`)).body.return[0];
  const states = async () => (await list("admin")).devices.map(({ id, state }) => `${id} ${state}`).join();
  const reaches = (wanted) => until(wanted, async () => (assert.equal(await states(), wanted), true), 40);

  it("lists devices and no control minion, as manage.devices does", async () => {
    await reaches("r1 up,r2 down");
    assert.deepEqual(Object.keys((await site.runner("manage.devices")).return), ["r1", "r2"]);
    const admin = await as(site, "admin");
    const matched = async (tgt) => (await admin.post({ tgt }, "/match")).body.return[0].matched;
    assert.deepEqual([await matched("p*"), await matched("pack")], [[], ["pack"]]);
    const { devices } = await list("admin", "?id=r2&id=pack&id=none&grain=id&grain=absent");
    assert.deepEqual(
      devices.map(({ address, grains }) => [address, grains]),
      [["127.0.0.1", { id: "r2" }]],
    );
  });

  it("gives each fact only where a rule could have told it", async () => {
    const fields = async (user) =>
      (await list(user, "?grain=id")).devices.map((row) => Object.keys(row).join());
    assert.deepEqual(await fields("pinger"), ["id,state,since,reason"]);
    assert.deepEqual(await fields("echoer"), ["id"]);
    assert.deepEqual(await fields("grains"), ["id,address,grains"]);
    assert.deepEqual(await list("pinger", "?id=r1"), { devices: [], grain_names: [], controls_away: [] });
  });

  it("is right after the master restarts, though no event repeats a state", async () => {
    await site.master.stop("SIGKILL");
    await site.startMaster();
    await reaches("r1 up,r2 down");
  });

  it("notices a frozen proxy, and its thaw", async () => {
    site.proxies.pack.child.kill("SIGSTOP");
    await reaches("r1 silent,r2 silent").finally(() => site.proxies.pack.child.kill("SIGCONT"));
    await reaches("r1 up,r2 down");
  });

  it("tells users of their own devices' links and states, and of no others", async () => {
    const [pinger, echoer] = [
      await users.pinger.listen("?tag=salt/minion/*"),
      await users.echoer.listen("?tag=salt/minion/*"),
    ];
    await site.proxies.pack.stop("SIGKILL");
    assert.equal((await echoer.hears("salt/minion/r2/link")).data.state, "away");
    await reaches("r1 away,r2 away");
    assert.deepEqual(
      [(await list("admin")).controls_away, (await list("pinger")).controls_away],
      [["pack"], []],
    );
    assert.match(
      (await site.run("brine-run", "manage.devices")).stderr,
      /control minion is not connected: pack/,
    );
    await site.startProxy("pack");
    await pinger.hears("salt/minion/r2/connection");
    await echoer.hears("salt/minion/r2/start");
    const tags = (stream) =>
      [...new Set(stream.events.map(({ tag }) => tag.slice("salt/minion/".length)))].sort();
    assert.deepEqual(tags(echoer), ["r2/link", "r2/start"]);
    assert.ok(tags(pinger).every((tag) => tag.startsWith("r2/")));
  });

  it("changes a key only if it has the fingerprint that was given", async () => {
    const reject = async (fingerprints) => {
      const call = {
        fun: "key.reject_dict",
        match: { minions: ["r1"] },
        include_accepted: true,
        fingerprints,
      };
      return (await users.admin.result({ client: "wheel", ...call })).data.return;
    };
    assert.deepEqual([await reject({ r1: "00:11" }), await reject({})], [{}, {}]);
    assert.deepEqual(await reject((await users.admin.get("/keys/r1")).body.return.minions), {
      minions_rejected: ["r1"],
    });
    assert.equal(await states(), "r2 down");
  });
});
