import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { GATE_MODULE } from "../support/gate.ts";
import { blockOf, holdLogins, locations, ownRouters } from "../support/routers.ts";
import { ownSites } from "../support/site.ts";
import { until } from "../support/wait.ts";

const stateOf = (text) => `
  place:
    netconfig.managed:
      - template_source: "snmp-server location ${text}"
`;
const PLACE = stateOf("{{ pillar.get('place', 'nowhere') }}");
const text = (value) => JSON.stringify(value);

describe("a job's pillar and grains", function () {
  this.timeout(120_000);
  const [sites, router] = [ownSites(), ownRouters()];
  const filesOf = (device, more) => ({
    "pillar/top.sls": "base: {'*': [common, place]}",
    "pillar/common.sls": text({ proxy: blockOf(device) }),
    "pillar/place.sls": "place: Oslo",
    "salt/place.sls": PLACE,
    ...more,
  });

  it("come from no source that has gone missing or empty, even over a restart of both daemons", async () => {
    const device = await router("sw1");
    // With the login in the config, nothing but the files themselves shows the loss.
    const files = filesOf(device, {
      "pillar/place.sls":
        "{% import_yaml 'places.yaml' as all %}place: {{ (all or {}).get('r1', 'nowhere') }}",
      "pillar/places.yaml": "r1: Oslo",
    });
    const site = await sites.start({ files, proxy: { proxy: blockOf(device) } });
    const refused = async (reason) => {
      assert.match(text(await site.fails("r1", "state.apply", "place")), reason);
      assert.match(await site.fails("r1", "saltutil.refresh_pillar"), reason);
    };
    for (const [name, content, reason] of [
      ["pillar/top.sls", null, /top\.sls has gone missing; bring it back/],
      ["pillar/top.sls", "", /top\.sls has become empty/],
      ["pillar/place.sls", " \r\n", /place\.sls has become empty.*leave a comment/],
      ["pillar/place.sls", "#!jinja|yaml\n---\n", /place\.sls has become empty/],
      ["pillar/places.yaml", "", /places\.yaml has become empty/],
    ]) {
      site.write({ [name]: content });
      await refused(reason);
      site.write(files);
    }
    renameSync(site.path("pillar"), site.path("pillar.old"));
    await refused(/pillar has gone missing or become empty/);
    renameSync(site.path("pillar.old"), site.path("pillar"));

    await Promise.all([site.master.stop(), site.proxies.r1.stop()]);
    site.write({ "pillar/place.sls": "" });
    await site.startMaster();
    await site.startProxy("r1");
    await refused(/place\.sls has become empty/);
    const template = "template_source=snmp-server location {{ pillar.get('place', 'nowhere') }}";
    assert.match(text(await site.fails("r1", "net.load_template", template)), /pillar does not compile/);
    assert.match(text(await site.call("r1", "net.cli", "show version")), /sw1 uptime/);
    assert.deepEqual(locations(device), []);

    site.write({ "pillar/place.sls": "# No place.\n" });
    await site.call("r1", "saltutil.refresh_pillar");
    await site.call("r1", "state.apply", "place");
    assert.deepEqual(locations(device), ["nowhere"]);
  });

  it("lose a file that may be missing only at an operator's refresh", async () => {
    const device = await router("sw1");
    const top = "base: {'*': [{ignore_missing: true}, common, place]}";
    const site = await sites.start({
      files: filesOf(device, {
        "pillar/top.sls": top,
        "salt/react.sls": "refresh: {local.saltutil.refresh_pillar: [{tgt: r1}]}",
      }),
      master: { reactor: [{ edited: ["salt://react.sls"] }] },
    });
    site.write({ "pillar/place.sls": null });
    const returns = await site.events("salt/job/*/ret/r1");
    await site.runner("event.send", "edited");
    const reaction = await until("the reaction", () => returns[0]);
    assert.match(text(reaction.data.return), /place\.sls has gone missing/);
    assert.match(text(await site.fails("r1", "state.apply", "place")), /place\.sls has gone missing/);
    assert.match(await site.fails("r1", "saltutil.refresh_grains"), /place\.sls has gone missing/);
    const shown = await site.job("r1", "pillar.items");
    assert.deepEqual([shown.return.place, /No job can use/.test(shown.notice)], [undefined, true]);
    await site.call("r1", "saltutil.refresh_pillar");
    await site.call("r1", "state.apply", "place");
    assert.deepEqual(locations(device), ["nowhere"]);
  });

  it("go only to the device that they name, with that device's grains", async () => {
    const [old, next] = [await router("old"), await router("next")];
    const site = await sites.start({
      files: filesOf(old, {
        "salt/place.sls": stateOf("{{ pillar.place }}/{{ grains.hostname }}"),
        "salt/moving.sls": `refresh: {module.run: [{saltutil.refresh_pillar: []}]}\ninclude: [place]\nextend: {place: {netconfig: [{require: [refresh]}]}}`,
        "pillar/place.sls": "place: Oslo\nmine_functions: {name: [{mine_function: grains.get}, hostname]}",
      }),
    });
    const mined = async () => (await site.runner("mine.get", "r1", "name")).return.r1;
    await until("the mine", async () => (await mined()) === "old");
    site.write({ "pillar/common.sls": text({ proxy: blockOf(next) }) });
    assert.match(text(await site.fails("r1", "state.apply", "place")), /another device.*refresh_pillar/);
    const fresh = "template_source=snmp-server location {{ salt['pillar.items']().place }}";
    assert.match(text(await site.fails("r1", "net.load_template", fresh)), /another device/);

    const release = holdLogins(next);
    await site.call("r1", "saltutil.refresh_pillar");
    assert.equal(await mined(), undefined);
    const run = site.call("r1", "state.apply", "place");
    await until("the run to wait", async () => (await site.call("r1", "saltutil.running")).length > 0);
    release();
    await run;
    assert.deepEqual([locations(old), locations(next)], [[], ["Oslo/next"]]);
    await until("the mine", async () => (await mined()) === "next");
  });

  it("stop a run whose own refresh names another device", async () => {
    const [old, next] = [await router("old"), await router("next")];
    const site = await sites.start({
      files: filesOf(old, {
        "salt/_modules/repoint.ts": `import { writeFileSync } from "node:fs";
          export const now = (file, content) => (writeFileSync(file, JSON.stringify(content)), true);`,
      }),
    });
    const call = { "repoint.now": [site.path("pillar/common.sls"), { proxy: blockOf(next) }] };
    const move = {
      "module.run": [{ name: "repoint.now" }, { args: call["repoint.now"] }, { reload_pillar: true }],
    };
    site.write({
      "salt/place.sls": `move: ${text(move)}\nplace: {netconfig.managed: [{template_source: snmp-server location Oslo}]}`,
    });
    assert.match(text(await site.fails("r1", "state.apply", "place")), /rendered for the one before/);
    assert.deepEqual([locations(old), locations(next)], [[], []]);
  });

  it("are waited for by a job, a reaction and a schedule that come before the first login", async () => {
    const device = await router("sw1");
    const release = holdLogins(device);
    const push = (tag) => `snmp-server location ${tag}-{{ pillar.get('place', 'nowhere') }}`;
    const atStart = (tag) => ({
      function: "net.load_template",
      kwargs: { template_source: push(tag) },
      days: 1,
      run_on_start: true,
    });
    const site = await sites.create({
      master: { reactor: [{ "salt/minion/*/start": ["salt://start.sls"] }] },
      files: filesOf(device, {
        "pillar/top.sls": "base: {'*': [common, always], 'G@os:ios': [place], 'not G@os:ios': [never]}",
        "pillar/always.sls": `#!yaml\n${text({ schedule: { always: atStart("schedule") } })}`,
        "pillar/never.sls": `#!yaml\n${text({ schedule: { never: atStart("excluded") } })}`,
        "salt/start.sls": "run: {local.state.apply: [{tgt: r1}, {args: [{mods: place}]}]}",
      }),
    });
    await site.startMaster();
    await site.startProxy("r1", { wait: false });
    await until("the reaction", async () => (await site.call("r1", "saltutil.running")).length > 0);
    const command = site.call("r1", "net.load_template", `template_source=${push("command")}`);
    await until("the command", async () => (await site.call("r1", "saltutil.running")).length > 1);
    release();
    await command;
    await until("all three", () => locations(device).length >= 3);
    assert.deepEqual(locations(device).sort(), ["Oslo", "command-Oslo", "schedule-Oslo"]);
  });

  it("are not guessed at while the device has never answered", async () => {
    const device = await router("sw1");
    device.faults.handshake = "reset";
    const site = await sites.start({
      files: filesOf(device, {
        "salt/os.sls": "{{ grains.get('model', 'other') }}: test.nop",
        "salt/id.sls": "{{ grains.id }}: test.nop",
      }),
    });
    assert.match(text(await site.fails("r1", "state.apply", "os")), /grain 'model' is not known.*is down/);
    await site.call("r1", "state.apply", "id");
    assert.match((await site.job("r1", "grains.items")).notice, /only what is known so far/);
  });

  it("may need a grain that only the first login gives, in the file of the proxy block too", async () => {
    const device = await router("sw1");
    const site = await sites.create({
      files: filesOf(device, {
        "pillar/common.sls": `proxy: ${text(blockOf(device))}\n{% if grains['hostname'].startswith('sw') %}kind: switch{% endif %}`,
        "pillar/place.sls": "place: {{ pillar.kind }}{{ grains.hostname[2] }}",
      }),
    });
    await site.startMaster();
    const check = (await site.runner("pillar.check", "r1")).return;
    assert.deepEqual([check.result, /waits for the grains/.test(check.warnings[0])], [true, true]);
    await site.startProxy("r1");
    await site.call("r1", "state.apply", "place");
    assert.deepEqual(locations(device), ["switch1"]);
  });

  it("are not carried over to a device that has replaced its own at the same address", async () => {
    const device = await router("spare");
    const site = await sites.start({
      files: filesOf(device, {
        "pillar/place.sls": "place: rack-of-{{ grains.hostname }}",
        "salt/_modules/gate.ts": GATE_MODULE,
      }),
    });
    const replace = async (hostname) => {
      const { logins } = device;
      device.hostname = hostname;
      device.dropSessions();
      await until("a new login", () => device.logins > logins);
      await site.reaches("r1", "up");
    };
    const template = "template_source=snmp-server location {{ pillar.place }}";
    const late = site.fails("r1", "net.load_template", `${template}{% do salt['gate.wait']() %}`);
    await until("the gate", () => site.call("r1", "gate.reached"));
    await replace("core");
    await site.call("r1", "gate.open");
    assert.match(text(await late), /a new login found other grains/);

    site.write({ "pillar/top.sls": "" });
    await replace("third");
    assert.match(text(await site.fails("r1", "net.load_template", template)), /top\.sls has become empty/);
    assert.deepEqual(locations(device), []);
  });

  it("count a custom grain that has never worked for this device as unknown, not as absent or as the last one's", async () => {
    const [old, next] = [await router("old"), await router("next")];
    const site = await sites.start({
      files: filesOf(old, {
        "salt/_grains/tier.ts": `import { __grains__ } from "brine";
          export function tier() { if (__grains__.hostname === "next") throw new Error("no record"); return { tier: "core" }; }`,
      }),
    });
    const matched = (tgt) => site.request("match", { tgt, tgt_type: "compound" }, () => {});
    assert.deepEqual(await matched("G@tier:core"), ["r1"]);
    site.write({ "pillar/common.sls": text({ proxy: blockOf(next) }) });
    await site.call("r1", "saltutil.refresh_pillar");
    await site.reaches("r1", "up");
    assert.deepEqual(await Promise.all(["G@tier:core", "not G@tier:core", "G@os:ios"].map(matched)), [
      [],
      [],
      ["r1"],
    ]);
    const template = "template_source=snmp-server location {{ grains.get('tier', 'edge') }}";
    assert.match(text(await site.fails("r1", "net.load_template", template)), /_grains\/ has never worked/);
    await site.call("r1", "state.apply", "place");
  });

  it("move to a device whose pillar does not compile with the last one's grains, by way of a lookup on os", async () => {
    const [old, next] = [await router("old"), await router("next")];
    const common = (device, name) =>
      `{% set racks = {'ios': {'${name}': '${name}-rack'}}[grains['os']] %}\nproxy: ${text(blockOf(device))}\nrack: {{ racks[grains.hostname] }}`;
    const site = await sites.start({
      files: filesOf(old, {
        "pillar/common.sls": common(old, "old"),
        "pillar/place.sls": "place: {{ pillar.rack }}",
      }),
    });
    site.write({ "pillar/common.sls": common(next, "next") });
    await site.call("r1", "saltutil.refresh_pillar");
    await site.call("r1", "state.apply", "place");
    assert.deepEqual([locations(old), locations(next)], [[], ["next-rack"]]);
  });

  it("are waited for by a beacon, the mine, and a user's module that has a built-in's name", async () => {
    const device = await router("sw1");
    const release = holdLogins(device);
    const site = await sites.create({
      proxy: {
        beacons: { poll: [{ function: "log.push" }, { interval: 0.1 }] },
        mine_functions: { "grains.get": ["os"] },
      },
      files: filesOf(device, {
        "salt/_modules/log.ts": `import { __grains__, __salt__, kw } from "brine";
          export const push = async () => (await __salt__["net.load_config"](kw({ text: "snmp-server location " + __grains__.os }))).result;`,
      }),
    });
    await site.startMaster();
    await site.startProxy("r1", { wait: false });
    await until("the minion", () => site.call("r1", "proxy.status"));
    const job = site.call("r1", "log.push");
    await until("the job to wait", async () => (await site.call("r1", "saltutil.running")).length > 0);
    release();
    await job;
    assert.deepEqual(locations(device), ["ios"]);
    assert.equal(
      await until("the mine", async () => (await site.runner("mine.get", "r1", "grains.get")).return.r1),
      "ios",
    );
  });

  it("are not made of new files and an inventory row whose edit is held back", async () => {
    const device = await router("sw1");
    const rows = (city) => `name,city\n${["r1", ..."abcdefghijkl"].map((id) => `${id},${city}\n`).join("")}`;
    const top = (city) => `base: {'*': [common], 'I@inventory:city:${city}': [place]}`;
    const site = await sites.start({
      master: { ext_pillar: [{ inventory: { file: "devices.csv" } }] },
      files: filesOf(device, { "etc/devices.csv": rows("oslo"), "pillar/top.sls": top("oslo") }),
    });
    site.write({ "etc/devices.csv": "name,city\nr1,osl\n" });
    await site.call("r1", "state.apply", "place");
    site.write({ "pillar/top.sls": top("osl") });
    assert.match(text(await site.fails("r1", "state.apply", "place")), /held back.*inventory\.accept/);
    assert.match(await site.fails("r1", "saltutil.refresh_pillar"), /held back/);
    await site.runner("inventory.accept");
    await site.call("r1", "state.apply", "place");
    assert.deepEqual(locations(device), ["Oslo"]);
  });

  describe("in a rollout", () => {
    async function rollout(words, meanwhile) {
      const devices = { a: await router("a"), b: await router("b") };
      const blocks = {
        pack: { proxytype: "deltaproxy", ids: ["a", "b"] },
        a: blockOf(devices.a),
        b: blockOf(devices.b),
      };
      const site = await sites.start({
        ids: ["pack"],
        files: filesOf(devices.a, {
          "pillar/common.sls": `proxy: {{ ${text(blocks)}[grains.id] | json }}`,
          "salt/place.j2": "snmp-server location {{ pillar.place }}",
        }),
      });
      await Promise.all(["a", "b"].map((id) => site.reaches(id, "up")));
      let release;
      devices.a.faults.replies = {
        "write memory": () => new Promise((resolve) => (release = () => resolve("[OK]"))),
      };
      const run = site.brine("-b", "1", "*", ...words);
      await until("the first device", () => release);
      await meanwhile(site);
      release();
      return { ...(await run), pushed: [locations(devices.a), locations(devices.b)] };
    }

    it("are of one version, with the files, whatever is saved meanwhile", async () => {
      const { code, pushed, stdout } = await rollout(["state.apply", "place"], (site) =>
        site.write({ "pillar/place.sls": "place: Bergen", "salt/place.sls": stateOf("edited") }),
      );
      assert.deepEqual([code, pushed], [0, [["Oslo"], ["Oslo"]]], stdout);
    });

    it("stop it if a refresh gives a waiting device another version", async () => {
      const { code, pushed, stderr } = await rollout(["net.load_template", "salt://place.j2"], (site) => {
        site.write({ "pillar/place.sls": "place: Bergen" });
        return site.call("b", "saltutil.refresh_pillar");
      });
      assert.deepEqual([code, pushed], [1, [["Oslo"], []]]);
      assert.match(stderr, /Not attempted, because the pillar or code of b was changed.*: b/);
    });
  });
});

describe("a minion's code, config and schedule", function () {
  this.timeout(120_000);
  const sites = ownSites();
  const restart = async (site) => (await site.proxies.r1.stop(), site.startProxy("r1"));

  it("outlast a file root that is missing for a while, and keep the environment they came from", async () => {
    const site = await sites.start({
      master: { file_roots: { base: ["../salt"], qa: ["../qa"] } },
      files: {
        "salt/_modules/edition.ts": "export const name = () => 'base';",
        "salt/_grains/rack.ts": "export const rack = () => ({ rack: 7 });",
        "qa/_modules/edition.ts": "export const name = () => 'qa';",
      },
    });
    const state = async () => [
      await site.call("r1", "edition.name"),
      await site.call("r1", "grains.get", "rack"),
    ];
    renameSync(site.path("salt"), site.path("salt.old"));
    assert.match(await site.fails("r1", "saltutil.sync_all"), /salt has gone missing/);
    await restart(site);
    assert.deepEqual(await state(), ["base", 7]);
    renameSync(site.path("salt.old"), site.path("salt"));

    await site.call("r1", "saltutil.sync_modules", "saltenv=qa");
    await restart(site);
    assert.deepEqual(await state(), ["qa", 7]);
    await site.call("r1", "saltutil.sync_all");
    await restart(site);
    assert.deepEqual(await state(), ["base", 7]);
  });

  it("keep the settings of a drop-in that has become empty, until it is removed", async () => {
    const site = await sites.start({ files: { "etc/proxy.d/careful.conf": "test: true" } });
    renameSync(site.path("etc", "proxy.d"), site.path("away"));
    assert.match(await site.fails("r1", "saltutil.refresh_pillar"), /proxy\.d: it is gone/);
    renameSync(site.path("away"), site.path("etc", "proxy.d"));
    site.write({ "etc/proxy.d/careful.conf": "\n" });
    assert.match(await site.fails("r1", "saltutil.refresh_pillar"), /careful\.conf.*become empty; remove it/);
    assert.equal(await site.call("r1", "config.get", "test"), true);
    await site.proxies.r1.stop();
    assert.match((await site.run("brine-proxy", "--proxyid", "r1")).stderr, /careful\.conf.*become empty/);
    site.write({ "etc/proxy.d/careful.conf": null });
    await site.startProxy("r1");
    assert.equal(await site.call("r1", "config.get", "test"), false);
  });

  it("go on counting an interval over a restart", async () => {
    const schedule = { daily: { function: "test.true", days: 1 } };
    const site = await sites.start({ proxy: { schedule } });
    const next = async () =>
      Date.parse((await site.call("r1", "schedule.show_next_fire_time", "daily")).next_fire_time);
    const first = await next();
    await site.proxies.r1.stop();
    await until("the clock to move on", () => Date.now() + 86_400_000 > first + 3000);
    await site.startProxy("r1");
    assert.ok(Math.abs((await next()) - first) <= 1000);
  });
});
