// A real Salt master on loopback, from the folder of commands that SALT_BIN names.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { userInfo } from "node:os";
import { join } from "node:path";
import { freePort } from "../../support/site.ts";
import { until } from "../../support/wait.ts";

export const SALT_BIN = process.env.SALT_BIN;

export class SaltMaster {
  log = "";

  /** Its files go in the site's folder, and it serves the site's `salt/` and `pillar/`. */
  static async create(site, settings = {}) {
    const master = Object.assign(new SaltMaster(), {
      site,
      port: await freePort(),
      config: site.path("salt-etc"),
    });
    const own = {
      root_dir: site.path("salt-root"),
      user: userInfo().username,
      interface: "127.0.0.1",
      ret_port: master.port,
      publish_port: await freePort(),
      worker_threads: 3,
      enable_fqdns_grains: false,
      fileserver_list_cache_time: 0,
      loop_interval: 1,
      timeout: 30,
      file_roots: { base: [site.path("salt")] },
      pillar_roots: { base: [site.path("pillar")] },
    };
    site.write({ "salt-etc/master": JSON.stringify({ ...own, ...settings }) });
    return master;
  }

  spawn(name, args) {
    // In a group of its own, so that its workers end with it.
    const child = spawn(join(SALT_BIN, name), args, { detached: true, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on("data", (text) => (this.log += text));
    const ended = once(child, "exit");
    const stop = async () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      await ended;
    };
    return { pid: child.pid, stop };
  }

  async start() {
    this.daemon = this.spawn("salt-master", ["-c", this.config]);
    await until(
      "the Salt master",
      async () =>
        (await this.run("salt", "nobody", "test.ping")).stdout.includes("No minions matched") ||
        assert.fail(this.log),
      180,
    );
  }

  stop() {
    return this.daemon?.stop();
  }

  run(name, ...args) {
    return new Promise((resolve) =>
      execFile(
        join(SALT_BIN, name),
        ["-c", this.config, ...args],
        { maxBuffer: 2 ** 26 },
        (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );
  }

  /** What `salt` prints as JSON. It must succeed. */
  async json(...args) {
    const { code, stdout, stderr } = await this.run("salt", "--out=json", "--static", ...args);
    assert.equal(code, 0, stdout + stderr + this.log);
    return JSON.parse(stdout);
  }
}
