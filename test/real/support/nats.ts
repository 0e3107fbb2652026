// Real NATS servers on loopback.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../../support/ports.ts";
import { until } from "../../support/wait.ts";

const env = { PATH: `${process.env.PATH}:/usr/sbin` };
export const hasNats = spawnSync("nats-server", ["-v"], { env }).status === 0;

/** In a `describe`, ahead of its other hooks. */
export function needsNats() {
  before(function () {
    if (hasNats) return;
    console.log("    skipped: nats-server is not installed");
    this.skip();
  });
}

export class NatsServers {
  dir = mkdtempSync(join(tmpdir(), "brine-nats-"));
  nodes = [];

  /** `settings` is more of NATS's config. */
  static async start(count, settings = "") {
    const servers = new NatsServers();
    for (let at = 1; at <= count; at++)
      servers.nodes.push({ name: `n${at}`, port: await freePort(), route: await freePort() });
    const routes = servers.nodes.map(({ route }) => `"nats://127.0.0.1:${route}"`);
    for (const { name, port, route } of servers.nodes) {
      const cluster = `cluster {name: test, listen: "127.0.0.1:${route}", routes: [${routes}]}`;
      writeFileSync(
        join(servers.dir, `${name}.conf`),
        `server_name: ${name}\nlisten: "127.0.0.1:${port}"\njetstream {store_dir: "${join(servers.dir, name)}"}\n` +
          `${count > 1 ? cluster : ""}\n${settings}\n`,
      );
    }
    await Promise.all(servers.nodes.map(({ name }) => servers.run(name)));
    return servers;
  }

  get urls() {
    return this.nodes.map(({ port }) => `nats://127.0.0.1:${port}`);
  }

  async run(name) {
    const node = this.nodes.find((each) => each.name === name);
    node.child = spawn("nats-server", ["-c", join(this.dir, `${name}.conf`)], { env });
    node.ended = once(node.child, "close");
    node.log = "";
    node.child.stderr.on("data", (text) => (node.log += text));
    await until(`${name} to start`, () => node.log.includes("Server is ready") || assert.fail(node.log));
  }

  async kill(name) {
    const node = this.nodes.find((each) => each.name === name);
    node.child.kill("SIGKILL");
    await node.ended;
  }

  async close() {
    await Promise.all(this.nodes.map(({ name }) => this.kill(name)));
    rmSync(this.dir, { recursive: true, force: true });
  }
}

/** A way to the servers that can be cut as a cable is: nothing passes, and nothing says so. */
export class Cable {
  urls = [];
  isCut = false;
  listeners = [];
  sockets = new Set();

  static async to(servers) {
    const cable = new Cable();
    for (const { port } of servers.nodes) {
      const listener = createServer({ noDelay: true }, (near) => cable.carry(near, port)).listen(
        0,
        "127.0.0.1",
      );
      await once(listener, "listening");
      cable.listeners.push(listener);
      cable.urls.push(`nats://127.0.0.1:${listener.address().port}`);
    }
    return cable;
  }

  carry(near, port) {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      this.sockets.add(from);
      from.on("data", (bytes) => this.isCut || to.write(bytes)).on("error", () => {});
      from.on("close", () => this.isCut || to.destroy());
    }
  }

  mend() {
    for (const socket of this.sockets) socket.destroy();
    this.sockets.clear();
    this.isCut = false;
  }

  close() {
    this.mend();
    for (const listener of this.listeners) listener.close();
  }
}
