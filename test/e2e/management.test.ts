import assert from "node:assert/strict";
import { startEosRouter } from "../../src/lab/router/eos/index.ts";
import { startRouter } from "../../src/lab/router/index.ts";
import { junosDevice } from "../support/netconf/junos.ts";
import { startNetconfServer } from "../support/netconf/server.ts";
import { standardDevice } from "../support/netconf/standard.ts";
import { sharedSite } from "../support/site.ts";

const LOGIN = { username: "lab", password: "right" };

describe("the states for NTP, SNMP and users", () => {
  const devices = {};
  const site = sharedSite(async () => {
    devices.ios = await startRouter({ hostname: "ios", ...LOGIN });
    devices.eos = await startEosRouter({ hostname: "eos", ...LOGIN });
    devices.junos = await startNetconfServer(junosDevice());
    devices.junos.device.running.unshift("version 21.4R3", "snmp community XYZZY");
    devices.yang = await startNetconfServer(standardDevice());
    const ids = Object.keys(devices);
    const blockOf = (id, { login, port }) =>
      login
        ? { proxytype: "netconf", ...login }
        : { proxytype: "cli", platform: id, host: "127.0.0.1", port, ...LOGIN };
    const blocks = { all: { proxytype: "deltaproxy", ids } };
    for (const id of ids) blocks[id] = blockOf(id, devices[id]);
    return {
      ids: ["all"],
      files: { "pillar/common.sls": `proxy: {{ ${JSON.stringify(blocks)}[opts.id] | json }}` },
    };
  });
  before(() => Promise.all(Object.keys(devices).map((id) => site.reaches(id, "up"))));
  after(() => Promise.all(Object.values(devices).map((device) => device.close())));

  /** States are given as arguments by module. */
  function write(states) {
    const sls = Object.entries(states).map(([module, args]) => [
      module,
      { [`${module}.managed`]: Object.entries(args).map(([key, value]) => ({ [key]: value })) },
    ]);
    site.write({ "salt/base.sls": JSON.stringify(Object.fromEntries(sls)) });
  }

  async function apply(id, states, ...words) {
    write(states);
    const { return: outcomes } = await site.job(id, "state.apply", "base", ...words);
    assert.doesNotMatch(JSON.stringify(outcomes), /XYZZY/);
    return Object.fromEntries(Object.values(outcomes).map((outcome) => [outcome.name, outcome]));
  }
  const each = (outcomes, key) => Object.values(outcomes).map((outcome) => outcome[key]);
  const results = (outcomes, expected) =>
    assert.deepEqual(each(outcomes, "result"), expected, each(outcomes, "comment").join("\n"));
  const running = async (id) => (await site.call(id, "net.config", "source=running")).out.running;

  const WANTED = {
    netntp: { servers: ["10.0.0.2", "10.0.0.3"] },
    netsnmp: { config: { location: "Hall B", community: { XYZZYnew: { mode: "rw", acl: "NMS" } } } },
    netusers: { users: { lab: {}, ops: { level: 5, password: "$1$XYZZY$hash" } } },
  };

  for (const id of ["ios", "eos"]) {
    it(`change on ${id} what a dry run showed, once`, async () => {
      const old =
        "ntp server vrf MGMT 10.0.0.1 prefer\nntp server 10.0.0.2 prefer\nsnmp-server community XYZZYold ro";
      const users =
        "username lab privilege 15 secret 5 $1$a$b\nusername old privilege 3 secret 5 $1$XYZZY$old";
      await site.call(id, "net.load_config", `text=${old}\n${users}`, "allow_lockout=True");
      const before = await running(id);
      const tried = await apply(id, WANTED, "test=True");
      results(tried, [null, null, null]);
      assert.equal(await running(id), before);

      const made = await apply(id, WANTED);
      results(made, [true, true, true]);
      assert.deepEqual(each(made, "changes"), each(tried, "changes"));
      assert.deepEqual(made.netusers.changes, {
        added: { ops: { level: 5, password: "********" } },
        updated: {},
        removed: { old: { level: 3, password: "********", sshkeys: [] } },
      });
      assert.deepEqual((await running(id)).match(/^ntp server .*/gm), [
        "ntp server 10.0.0.2 prefer",
        "ntp server vrf MGMT 10.0.0.3",
      ]);
      assert.deepEqual((await site.call(id, "snmp.config")).out.community, WANTED.netsnmp.config.community);
      assert.equal((await site.call(id, "users.config")).out.ops.password, "$1$XYZZY$hash");
      assert.deepEqual(each(await apply(id, WANTED), "changes"), [{}, {}, {}]);
    });

    it(`update and remove settings on ${id}`, async () => {
      const made = await apply(id, {
        netsnmp: { config: { location: "", community: { XYZZYnew: { acl: "" } } } },
        netusers: { users: { lab: {}, ops: { level: 1 } } },
      });
      results(made, [true, true]);
      assert.deepEqual(made.netsnmp.changes, {
        updated: { community: { "******** 1": { mode: "ro" } } },
        removed: { location: "Hall B" },
      });
      assert.deepEqual(made.netusers.changes.updated, { ops: { level: 1 } });
    });
  }

  it("add and remove single servers", async () => {
    assert.match(
      (await site.call("ios", "ntp.set_servers", "10.0.0.4", "test=True")).diff,
      /\+ntp server 10.0.0.4/,
    );
    await site.call("ios", "ntp.delete_servers", "10.0.0.2", "10.0.0.9");
    assert.deepEqual((await site.call("ios", "ntp.servers")).out, ["10.0.0.3"]);
    assert.match(
      (await site.fails("eos", "ntp.set_peers", "10.0.0.4")).comment,
      /peer is not supported on eos/,
    );
  });

  it("refuse an empty map, and the removal of the account in use", async () => {
    const before = await running("eos");
    for (const [users, why] of [
      [{}, /empty or missing/],
      [null, /empty or missing/],
      [{ ops: {} }, /remove lab.*allow_lockout/],
    ])
      assert.match((await apply("eos", { netusers: { users } })).netusers.comment, why);
    assert.equal(await running("eos"), before);
  });

  it("fail without showing the community when the device refuses it or ignores it", async () => {
    const states = { netsnmp: { config: { community: ["XYZZYnew", "XYZZYmore"] } } };
    for (const reply of ["% Invalid community XYZZYmore\n", ""]) {
      devices.ios.faults.replies = { "snmp-server community XYZZYmore RO": reply };
      results(await apply("ios", states), [false]);
    }
  });

  it("are one commit in a transaction", async () => {
    const { eos } = devices.eos;
    const before = eos.commits;
    const states = {
      netntp: { servers: ["10.0.0.7"], peers: {}, vrf: "default" },
      netsnmp: { config: { contact: "noc" } },
    };
    write(states);
    const { code, stdout } = await site.brine(
      "--module-executors=[transactional_update]",
      "eos",
      "state.apply",
      "base",
    );
    assert.deepEqual([code, eos.commits], [0, before + 1], stdout);
    assert.match(await running("eos"), /^(?=[^]*server 10.0.0.7)(?=[^]*contact noc)/);
  });

  for (const id of ["ios", "eos"]) {
    it(`have setters that leave the rest on ${id}`, async () => {
      const done = async (...words) => {
        const outcome = await site.call(id, ...words);
        assert.equal(outcome.result, true, outcome.comment);
        return outcome;
      };
      const held = async () => [(await done("snmp.config")).out, (await done("users.config")).out];
      const [snmp, users] = await held();
      const set = ["users.set_users", "{extra: {level: 1, password: $1$a$extra}}"];
      assert.match((await done(...set, "test=True")).diff, /extra/);
      assert.deepEqual(await held(), [snmp, users]);
      await done(...set);
      await done("snmp.update_config", "community={extra: {mode: ro}}", "location=Roof");
      const [moreSnmp, moreUsers] = await held();
      assert.deepEqual(moreUsers, { ...users, extra: { level: 1, password: "$1$a$extra", sshkeys: [] } });
      assert.deepEqual(
        Object.keys(moreSnmp.community).sort(),
        [...Object.keys(snmp.community), "extra"].sort(),
      );
      assert.equal((await done(...set)).already_configured, true);
      await done("users.delete_users", "{extra: {}}");
      await done("snmp.remove_config", "community=extra", "location=Roof");
      assert.deepEqual(await held(), [{ ...snmp, location: "" }, users]);
    });
  }

  it("include probes, where the platform has them", async () => {
    devices.junos.device.candidate = devices.junos.device.running;
    const probes = {
      probes: { probes: { core: { gw: { target: "10.0.0.9" } } }, defaults: { probe_count: 3 } },
    };
    results(await apply("junos", probes, "test=True"), [null]);
    results(await apply("junos", probes), [true]);
    assert.match(await running("junos"), /probe core test gw probe-count 3/);
    assert.deepEqual((await apply("junos", probes)).probes.changes, {});
    assert.match((await apply("eos", probes)).probes.comment, /probes.managed is not supported on eos/);
  });

  it("work their lines out again when a plan is refreshed", async () => {
    const probe = (name) => ({ probes: { probes: { [name]: { gw: { target: "10.0.0.9" } } } } });
    write(probe("planned"));
    const plan = (await site.runner("plan.create", "junos", "state.apply", "base")).return;
    assert.equal(plan.status, "planned", plan.devices.junos.comment);
    results(await apply("junos", probe("later")), [true]);
    const { commands } = (await site.runner("plan.refresh", plan.id)).return.devices.junos;
    assert.match(commands.join("\n"), /^delete .*probe later/m);
    assert.match(commands.join("\n"), /^set .*probe planned/m);
  });

  it("are listed with their documentation", async () => {
    assert.deepEqual(await site.call("ios", "sys.list_state_functions", "probes"), ["probes.managed"]);
    assert.match(
      (await site.call("ios", "sys.state_doc", "netntp"))["netntp.managed"],
      /^netntp.managed\(name/,
    );
    assert.match(
      await site.fails("ios", "sys.state_doc", "netacl.filter"),
      /generates no ACLs.*netconfig.managed/,
    );
  });

  it("are refused by name on another platform", async () => {
    const { netntp } = await apply("yang", { netntp: WANTED.netntp });
    assert.match(netntp.comment, /netntp.managed is not supported on a NETCONF server/);
  });

  it("leave each kind of device fit for a backup", async () => {
    for (const id of Object.keys(devices)) {
      assert.equal((await site.call(id, "net.backup")).out.changed, true);
      assert.equal((await site.call(id, "net.backup")).out.changed, false);
      assert.doesNotMatch((await site.runner("backup.show", id)).return, /XYZZY/);
    }
  });
});
