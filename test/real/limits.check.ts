// The stated limits that take seconds, or much memory, to reach.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { loadMasterConfig } from "../../src/settings/master.ts";
import { createLibrary } from "../../src/builtins.ts";
import { registryAt, runNpm } from "../../src/runtime/packages/npm.ts";
import { manifestOf } from "../../src/runtime/packages/tarball.ts";
import { compilePillar } from "../../src/master/services/pillar/compile.ts";
import { ReturnOutbox } from "../../src/minion/return-outbox.ts";
import { loadYaml } from "../../src/render/yaml/load.ts";
import { LinkDownError } from "../../src/protocol/rpc/peer.ts";
import { startTestMinion } from "../../src/testing.ts";
import { holdsAt, MIB, refused, scratchFolders, times } from "../limits/support.ts";
import { Rig } from "../minion/rig.ts";

describe("the stated limits that are costly to reach", function () {
  this.timeout(300_000);
  const folderOf = scratchFolders();

  it("read YAML of the largest size, however dense", () => {
    const items = 2 ** 23 - 3;
    assert.equal(loadYaml(`&a [${"1,".repeat(items)}]`, "f").length, items);
  });

  it("compile a pillar of 10,000 files", async () => {
    const root = folderOf(Object.fromEntries(times(10_001, (at) => [`f${at}.sls`, ""])));
    const etc = folderOf({ master: JSON.stringify({ root_dir: root, pillar_roots: { base: [root] } }) });
    await holdsAt(10_000, /at most 10000 files/, (count) => {
      writeFileSync(join(root, "top.sls"), `base: {'*': [${times(count, (at) => `f${at}`)}]}`);
      return compilePillar(loadMasterConfig(etc), createLibrary(join(etc, "code")), { id: "r1", grains: {} });
    });
  });

  it("keep 10,000 returns for an absent master, and say that the next is lost", async () => {
    const folder = folderOf(Object.fromEntries(times(9999, (at) => [`old${at}`, ""])));
    const logged: string[] = [];
    const master = { returnJob: () => Promise.reject(new LinkDownError("away")) };
    const outbox = new ReturnOutbox(folder, () => master, { error: (line) => logged.push(line) }, "r1");
    await outbox.load();
    for (const jid of ["last", "extra"]) await outbox.send({ jid, return: 1, retcode: 0, success: true });
    await outbox.close();
    assert.deepEqual(
      readdirSync(folder).filter((name) => !name.startsWith("old")),
      ["last"],
    );
    assert.match(logged.join(), /return of extra is lost: 10000 are waiting/);
  });

  it("schedule 20,000 jobs", async () => {
    const rig = new Rig();
    const jobs = (count) =>
      Object.fromEntries(times(count, (at) => [`j${at}`, { function: "test.ping", hours: 1 }]));
    await rig.refresh(jobs(20_000));
    assert.deepEqual(rig.logged, []);
    await rig.refresh(jobs(20_001));
    rig.table.stop();
    assert.match(rig.logged.join(), /more than 20000/);
  });

  it("refuse a tarball that unpacks to more than 256 MiB", () => {
    const packed = Buffer.concat([...Array(256).fill(gzipSync(Buffer.alloc(MIB))), gzipSync("x")]);
    return refused(() => manifestOf(packed, "big.tgz"), /limit of 256 MiB/);
  });

  it("run npm four at a time", async () => {
    // Each run notes its start and its end, and ends once four have started.
    const script = 'echo 1 >>log; until [ "$(grep -c ^1 log)" -ge 4 ]; do sleep 0.05; done; echo -1 >>log';
    const folder = folderOf();
    writeFileSync(join(folder, "npm"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const { PATH } = process.env;
    process.env.PATH = `${folder}:${PATH}`;
    const run = () =>
      runNpm({ command: "view", operands: [], folder, registry: registryAt("http://127.0.0.1:1") });
    await Promise.all(times(5, run)).finally(() => (process.env.PATH = PATH));
    let running = 0;
    const counts = readFileSync(join(folder, "log"), "utf8")
      .split("\n")
      .map((step) => (running += Number(step)));
    assert.equal(Math.max(...counts), 4);
  });

  describe("for users' code", () => {
    let minion, root;
    const { setTimeout } = globalThis;
    before(async () => {
      root = folderOf({ "_modules/ok.ts": "", "_utils/ok.ts": "" });
      minion = await startTestMinion({ fileRoot: root });
    });
    afterEach(() => {
      globalThis.setTimeout = setTimeout;
      for (const name of ["_modules/slow.ts", "_utils/big.json"]) rmSync(join(root, name), { force: true });
    });
    after(() => minion.stop());
    const sync = () => minion.call("saltutil.sync_all");

    /** Syncs a module that hangs, with timers of exactly `seconds` made short. */
    function syncHanging(code: string, seconds: number): Promise<unknown> {
      globalThis.setTimeout = (action, ms, ...more) =>
        setTimeout(action, ms === seconds * 1000 ? 500 : ms, ...more);
      writeFileSync(join(root, "_modules/slow.ts"), `export const f = () => 1;\n${code}`);
      return sync();
    }

    it("give a file's top level 30 s", () =>
      refused(() => syncHanging("await new Promise(() => {});", 30), /within 30 s/));

    it("give __virtual__ 10 s", () =>
      refused(async () => {
        await syncHanging("export const __virtual__ = () => new Promise(() => {});", 10);
        await minion.call("slow.f");
      }, /within 10 s/));

    it("sync a file of 8 MiB", () =>
      holdsAt(8 * MIB, /at most 8 MiB/, (size) => {
        writeFileSync(join(root, "_utils/big.json"), "1".padEnd(size));
        return sync();
      }));

    it("refuse 5,001 files", () => {
      for (let at = 2; at <= 5000; at++) writeFileSync(join(root, `_utils/f${at}.json`), "1");
      return refused(sync, /more than 5000 files/);
    });
  });
});
