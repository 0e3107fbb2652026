// Each feature through each interface, on one router and on many. It prints the whole table, to show where to look next.
import assert from "node:assert/strict";
import { BrineClient } from "../../src/client/index.ts";
import { configure } from "../real/support/cluster.ts";
import { hasNats, NatsServers } from "../real/support/nats.ts";
import { SALT_BIN, SaltMaster } from "../real/support/salt.ts";
import { apiSettings, apiUrl, PASSWORD } from "../support/api.ts";
import { until } from "../support/wait.ts";
import { Fleet } from "./fleet.ts";
import { median, milliseconds } from "./support.ts";

const SIZE = Number(process.env.ROUTERS ?? 200);
const RUNS = Number(process.env.RUNS ?? 3);

const routes = (count) =>
  Array.from({ length: count }, (_, at) => `ip route 10.${at >> 8}.${at & 255}.0 255.255.255.0 Null0\n`).join(
    "",
  );
const FILES = {
  "salt/top.sls": "base: {'r*': [ntp]}",
  "salt/ntp.sls": "ntp: {netconfig.managed: [template_source: 'ntp server 192.0.2.1']}",
  "salt/vlans.j2":
    "{% for name, vlan in pillar.vlans.items() %}vlan {{ vlan.id }}\n name {{ vlan.name }}\n{% endfor %}",
  "salt/routes.conf": routes(5000),
};

/** The function, its keywords, whether it is for one router only, and whether it cannot run under Salt. */
const JOBS = {
  ping: ["test.ping", {}],
  command: ["netmiko.send_command", { command_string: "show version" }],
  getter: ["net.interfaces", {}],
  "BGP getter": ["bgp.neighbors", {}],
  pillar: ["pillar.items", {}],
  refresh: ["saltutil.refresh_pillar", {}],
  template: ["slsutil.renderer", { path: "salt://vlans.j2", default_renderer: "jinja" }],
  "dry run": ["net.load_config", { text: "ntp server 192.0.2.9", test: true }],
  "dry run, 5,000 lines": ["net.load_config", { filename: "salt://routes.conf", test: true }, "one router"],
  "highstate, unchanged": ["state.apply", {}],
  backup: ["net.backup", {}, undefined, "needs Brine's master"],
  "mine.send": ["mine.send", { name: "net.mac" }],
};
const RUNNERS = {
  "manage.devices": (tgt) => ({ tgt }),
  "pillar.diff": (tgt) => ({ tgt }),
  "drift.check": (tgt) => ({ tgt }),
  "plan.create": (tgt) => ({ tgt, fun: "net.load_config", text: "ntp server 192.0.2.9" }),
  "backup.changes": (tgt) => ({ tgt }),
  "backup.search": (tgt) => ({ tgt, pattern: "ntp" }),
  "net.topology": (tgt) => ({ tgt }),
  "net.findmac": (tgt) => (tgt === "r1" ? { device: tgt } : {}),
  "jobs.list_jobs": (tgt) => (tgt === "r1" ? { minion: tgt } : {}),
};

const wordsOf = (kwarg) => Object.entries(kwarg).map(([name, value]) => `${name}=${value}`);
const succeeds = async (running) => {
  const { code, stdout, stderr } = await running;
  assert.equal(code, 0, stderr + stdout.slice(0, 500));
};

export async function measure() {
  const table = {};
  /** `ways` has a function for each interface, which gives undefined for what that one does not do. */
  async function survey(ways, jobsOnly = false) {
    for (const [tgt, size] of [
      ["r1", 1],
      ["r*", SIZE],
    ]) {
      const jobs = Object.entries(JOBS).filter(
        ([, [, , isLarge, isOurs]]) => !(isLarge && size > 1) && !(isOurs && jobsOnly),
      );
      const cases = [
        ...jobs.map(([name, [fun, kwarg]]) => [name, "job", fun, kwarg]),
        ...Object.entries(jobsOnly ? {} : RUNNERS).map(([fun, kwarg]) => [fun, "runner", fun, kwarg(tgt)]),
      ];
      for (const [name, kind, fun, kwarg] of cases)
        for (const [way, { [kind]: run, onlyOne }] of Object.entries(ways)) {
          if (!run || (onlyOne && size > 1)) continue;
          const times = [];
          while (times.length < RUNS) times.push(await milliseconds(() => run(fun, kwarg, tgt, size)));
          (table[`${name}, ${size}`] ??= {})[way] = Math.round(median(times));
        }
    }
  }

  await Fleet.with(SIZE, async (fleet) => {
    const { site } = fleet;
    const command = {
      job: (fun, kwarg, tgt) => succeeds(site.brine("-t", "120", tgt, fun, ...wordsOf(kwarg))),
      runner: (fun, kwarg) => succeeds(site.run("brine-run", "-t", "120", fun, ...wordsOf(kwarg))),
    };
    const start = async () => (await site.master.stop(), await site.startMaster(), await fleet.start());
    site.write(FILES);
    configure(site, "master", await apiSettings({ admin: [".*", "@runner"] }));
    await start();
    await command.job("state.apply", {}, "r*");
    const api = new BrineClient({ url: apiUrl(site), masked: true });
    await api.login({ username: "admin", password: PASSWORD });
    await survey({
      command,
      "brine-call": {
        onlyOne: true,
        job: (fun, kwarg) => succeeds(site.run("brine-call", "--proxyid", "r1", fun, ...wordsOf(kwarg))),
      },
      API: {
        async job(fun, kwarg, tgt, size) {
          const outcomes = Object.values(await api.local(tgt, fun, { kwarg, timeout: 120 }));
          assert.equal(outcomes.filter(({ ok }) => ok).length, size);
        },
        runner: (fun, kwarg) => api.runner(fun, { kwarg, timeout: 120 }),
      },
    });

    if (!hasNats) console.log("interfaces: NATS skipped, since nats-server is not installed");
    else {
      const servers = await NatsServers.start(1);
      try {
        await site.runner("store.export", site.path("export"));
        await site.proxies.pack.stop();
        configure(site, "master", { cluster: { name: "m1", nats: servers.urls, replicas: 1 } });
        await site.master.stop().then(() => site.startMaster());
        assert.equal((await site.runner("store.import", site.path("export"), "replace=True")).retcode, 0);
        await start();
        await survey({ NATS: command });
        await site.master.stop();
      } finally {
        await servers.close();
      }
    }

    if (!SALT_BIN)
      return console.log(
        "interfaces: Salt skipped, since SALT_BIN does not name a folder of Salt's commands",
      );
    await site.proxies.pack.stop();
    const salt = await SaltMaster.create(site, { auto_accept: true, timeout: 120 });
    try {
      await salt.start();
      configure(site, "proxy", {
        transport: "zeromq",
        master_port: salt.port,
        root_dir: site.path("under-salt"),
      });
      site.makesOwnKeys = true;
      await site.startProxy("pack", { wait: false });
      const allUp = async () =>
        Object.values(await salt.json("-t", "5", "r*", "test.ping")).filter((each) => each === true)
          .length === SIZE;
      await until("every device, under Salt", allUp, 600);
      await survey(
        { Salt: { job: (fun, kwarg, tgt) => succeeds(salt.run("salt", tgt, fun, ...wordsOf(kwarg))) } },
        true,
      );
    } finally {
      await salt.stop();
    }
  });

  console.log("interfaces: milliseconds, by feature and number of routers");
  console.table(table);
  const rows = Object.entries(table);
  const slowest = (what, target, unit, valueOf) => {
    const [name, value] = rows
      .map(([name, row]) => [name, valueOf(row, name) || 0])
      .sort((a, b) => b[1] - a[1])[0];
    return value > 0 ? [{ what, value, unit, target, detail: name }] : [];
  };
  const onOne = (row, name) => name.endsWith(", 1") && row.command / 1000;
  return [
    ...slowest("the slowest command on one router", 1, "s", onOne),
    ...slowest(`the slowest command on ${SIZE} routers`, 2, "s", (row) => row.command / 1000),
    ...["brine-call", "API", "NATS"].flatMap((way) =>
      slowest(`${way} at its worst, against the command`, 2, "times", (row) => row[way] / row.command),
    ),
  ];
}
