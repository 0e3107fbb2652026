// What a soak run tries: a master, single and packed proxies behind a relay, and a lab router for each minion.
import assert from "node:assert/strict";
import { join } from "node:path";
import { startRouter } from "../../src/lab/router/index.ts";
import type { Router } from "../../src/lab/router/index.ts";
import { Site } from "../support/site.ts";
import type { Run } from "../support/site.ts";
import { SmallDisk } from "../support/small-disk.ts";
import { until } from "../support/wait.ts";
import { Relay } from "./relay.ts";

/** Each process, and its devices. The `kept` ones are never killed, so that a leak has time to show. */
export const HOSTS: Record<string, string[]> = {
  single: ["single"],
  "kept-single": ["kept-single"],
  pack: ["p1", "p2", "p3"],
  "kept-pack": ["k1", "k2", "k3"],
};
export const DEVICES = Object.values(HOSTS).flat();
export const PATIENCE_SECONDS = 90;

const LOGIN = { username: "admin", password: "soak-password" };
const PROBE = { NODE_OPTIONS: `--no-warnings --import=${new URL("probe.js", import.meta.url)}` };

export interface Held {
  heap: number;
  descriptors: number;
  timers: number;
}

/** One process, from its start to its end. */
export interface Life {
  name: string;
  run: Run;
  isKilled: boolean;
  samples: Held[];
}

export class World {
  site!: Site;
  disk?: SmallDisk;
  readonly relay = new Relay();
  readonly routers = new Map<string, Router>();
  readonly lives: Life[] = [];
  /** Since the last rest: how many logins each device has had a reason for, and whose process was killed. */
  readonly loginsDue = new Map<string, number>();
  readonly killed = new Set<string>();

  async start(files: Record<string, string>): Promise<void> {
    for (const id of DEVICES) this.routers.set(id, await startRouter({ hostname: id, ...LOGIN }));
    const ports = Object.fromEntries([...this.routers].map(([id, { port }]) => [id, port]));
    const pillar = `
      {% import_yaml "edition.yaml" as edition %}
      {% set hosts, ports = ${JSON.stringify(HOSTS)}, ${JSON.stringify(ports)} %}
      edition: {{ edition }}
      proxy:
      {% if grains.id in ports %}
        {proxytype: cli, platform: ios, host: 127.0.0.1, port: {{ ports[grains.id] }},
         username: ${LOGIN.username}, password: ${LOGIN.password}, timeout: {{ 100 + edition % 7 }}}
      {% else %}
        {proxytype: deltaproxy, ids: {{ hosts[grains.id] | json }}}
      {% endif %}
    `;
    this.site = await Site.create({
      files: { "pillar/common.sls": pillar, "pillar/edition.yaml": "0\n", ...files },
      proxy: { master_port: await this.relay.listen(), proxy_retry_max_seconds: 2 },
    });
    this.relay.masterPort = this.site.port;
    this.disk = await SmallDisk.mount(join(this.site.root, "store"), 192);
    await this.launch("master").logged(/is listening/);
    for (const host of Object.keys(HOSTS)) this.launch(host);
  }

  launch(name: string): Run {
    const run =
      name === "master"
        ? this.site.spawn("brine-master", [], { env: PROBE, prefix: this.disk?.prefix })
        : this.site.spawn("brine-proxy", ["--proxyid", name], { env: PROBE });
    this.lives.push({ name, run, isKilled: false, samples: [] });
    for (const id of HOSTS[name] ?? []) this.expectLogin(id);
    return run;
  }

  async kill(name: string): Promise<void> {
    const life = this.lives.findLast((each) => each.name === name)!;
    life.isKilled = isRunning(life);
    for (const id of HOSTS[name] ?? []) this.killed.add(id);
    await life.run.stop("SIGKILL");
  }

  expectLogin(id: string): void {
    this.loginsDue.set(id, (this.loginsDue.get(id) ?? 0) + 1);
  }

  /** Waits until every device is up, and no minion is at work. */
  async settle(): Promise<void> {
    const isAtRest = async (id: string): Promise<boolean> => {
      assert.deepEqual(await this.site.call(id, "saltutil.running"), [], `${id} is still at work`);
      const { state, reason } = await this.site.call(id, "proxy.status");
      return state === "up" || assert.fail(`${id} is ${state}: ${reason}`);
    };
    for (const id of DEVICES) await until(`${id} to recover`, () => isAtRest(id), PATIENCE_SECONDS);
  }

  async measure(): Promise<void> {
    for (const { name, run, samples } of this.lives.filter(isRunning)) {
      run.stdout = "";
      run.child.kill("SIGUSR2");
      const [, held] = await until(`${name} to be measured`, () => /^held (.*)\n/m.exec(run.stdout));
      samples.push(JSON.parse(held));
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.lives.map(({ run }) => run.stop("SIGKILL")));
    await this.disk?.close();
    await this.site?.close();
    await Promise.all([this.relay.close(), ...[...this.routers.values()].map((router) => router.close())]);
  }
}

export function isRunning({ run: { child } }: Life): boolean {
  return child.exitCode === null && child.signalCode === null;
}
