// A master, one packed proxy and the lab's routers, each in processes of their own.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Site } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { milliseconds } from "./support.ts";

/** A router takes two files: its listener and its session. */
const ROUTERS_PER_PROCESS = 2500;
const PATIENCE_SECONDS = 600;

const TOP = "base:\n  'r*': [shared, own, 'devices.{{ opts.id }}']\n  pack: [pack]\n  bystander: [common]\n";

/** Just over 10 KB. */
function shared(edition) {
  const vlan = (at) =>
    `  vlan${at}:\n    id: ${at}\n    name: users-floor-${at}\n    gateway: 10.0.${at}.1\n`;
  return `edition: ${edition}\nvlans:\n${Array.from({ length: 146 }, (_, at) => vlan(at + 1)).join("")}`;
}

/** Renders to just over 200 bytes, which differ for each device. */
const own = (edition) => `{% set number = grains.id[1:] | int %}
device:
  edition: ${edition}
  fqdn: {{ grains.id }}.lab.example
  loopback: 10.255.{{ number // 256 }}.{{ number % 256 }}
  asn: {{ 4200000000 + number }}
  location: row {{ number // 40 }}, rack {{ number % 40 }}
  contact: noc+{{ grains.id }}@lab.example
  banner: {{ grains.id }} runs {{ grains.os }}; authorised use only
`;

export const login = ({ platform, port }) =>
  `proxy:\n  proxytype: cli\n  platform: ${platform}\n  host: 127.0.0.1\n  port: ${port}\n  username: lab\n  password: lab-password\n`;

export class Fleet {
  labs = [];
  edition = 0;

  /** Runs `work` on a fleet whose master is running, and whose proxy has not yet been started. */
  static async with(size, work) {
    const fleet = new Fleet();
    fleet.ids = Array.from({ length: size }, (_, at) => `r${at + 1}`);
    fleet.site = await Site.create({ files: { "pillar/top.sls": TOP } });
    try {
      // The master first, or one of so many routers would take its port.
      await fleet.site.startMaster();
      await fleet.startRouters();
      fleet.edit();
      return await work(fleet);
    } finally {
      await fleet.site.close();
      for (const lab of fleet.labs) lab.kill("SIGKILL");
    }
  }

  get pids() {
    return { master: this.site.master.child.pid, proxy: this.site.proxies.pack?.child.pid };
  }

  async startRouters() {
    const { ids } = this;
    for (let at = 0; at < ids.length; at += ROUTERS_PER_PROCESS) {
      const range = [at + 1, Math.min(ROUTERS_PER_PROCESS, ids.length - at)];
      this.labs.push(fork(join(import.meta.dirname, "routers.ts"), range.map(String)));
    }
    const routers = (await Promise.all(this.labs.map((lab) => once(lab, "message")))).flat(2).filter(Boolean);
    this.routers = Object.fromEntries(ids.map((id, at) => [id, routers[at]]));
    this.site.write({
      "pillar/pack.sls": `proxy:\n  proxytype: deltaproxy\n  ids:\n${ids.map((id) => `    - ${id}\n`).join("")}`,
      ...Object.fromEntries(ids.map((id, at) => [`pillar/devices/${id}.sls`, login(routers[at])])),
    });
  }

  /** As the routers count them. They first take on `faults`, which are by id. */
  async logins(faults = {}) {
    const counts = await Promise.all(this.labs.map((lab) => (lab.send(faults), once(lab, "message"))));
    return counts.reduce((sum, [count]) => sum + count, 0);
  }

  /** Milliseconds from spawn until the routers have counted so many logins. Nothing is cached but keys. */
  async launch(logins = this.ids.length) {
    await this.site.proxies.pack?.stop();
    rmSync(join(this.site.root, "cache"), { recursive: true, force: true });
    const wanted = (await this.logins()) + logins;
    return milliseconds(async () => {
      await this.site.startProxy("pack", { wait: false });
      await until("every login", async () => (await this.logins()) >= wanted, PATIENCE_SECONDS);
    });
  }

  /** The same, until each of `ids` says that it is up. */
  async start(ids = this.ids) {
    const launching = await this.launch(ids.length);
    const rest = await milliseconds(async () => {
      let waiting = ids;
      const allUp = async () => {
        const up = new Set();
        const request = { tgt: waiting, tgt_type: "list", calls: [{ fun: "proxy.status", typed: [] }] };
        const take = ({ id, result }) => result?.return.state === "up" && up.add(id);
        await this.site.request("publish", { ...request, user: "bench", timeout: 30 }, take);
        waiting = waiting.filter((id) => !up.has(id));
        return waiting.length === 0;
      };
      await until("every device to be up", allUp, PATIENCE_SECONDS);
    });
    return launching + rest;
  }

  /** Milliseconds for the whole of `brine 'r*' WORDS...`, whose output must match `each` once for every device. */
  async command(words, each) {
    let outcome;
    const taken = await milliseconds(
      async () => (outcome = await this.site.brine("-t", "120", "r*", ...words)),
    );
    assert.equal(outcome.code, 0, outcome.stderr + outcome.stdout.slice(-500));
    assert.equal(outcome.stdout.match(each)?.length, this.ids.length);
    return taken;
  }

  ping() {
    return this.command(["test.ping"], /^ {4}True$/gm);
  }

  showVersion() {
    return this.command(["netmiko.send_command", "show version"], /^r\d+:\n.*(Cisco IOS|Arista)/gm);
  }

  /** Milliseconds from an edit of both files until it is in effect everywhere. */
  async refresh(meanwhile = (work) => work) {
    const editing = await milliseconds(() => this.edit());
    const taken = await meanwhile(this.command(["saltutil.refresh_pillar"], /^ {4}True$/gm));
    await this.command(["pillar.item", "edition", "device:edition"], this.bothEdited());
    return editing + taken;
  }

  bothEdited() {
    return new RegExp(`edition:\\s+${this.edition}\\s+\\S*edition:\\s+${this.edition}$`, "gm");
  }

  edit() {
    this.edition++;
    this.site.write({ "pillar/shared.sls": shared(this.edition), "pillar/own.sls": own(this.edition) });
  }
}
