import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { GATE_MODULE, whileWaiting } from "../support/gate.ts";
import { Site } from "../support/site.ts";

const vlan = (word) => `export class Vlan { label() { return "${word}"; } }`;
const proxyModule = (word) => `
  export const init = () => ({ serial: Math.random() });
  export const about = (session) => ({ serial: session.serial, code: "${word}" });
`;

describe("live code", () => {
  let site;
  let bytesToProxy = 0;
  const relay = createServer((proxy) => {
    const master = connect(site.port, "127.0.0.1").on("data", (chunk) => (bytesToProxy += chunk.length));
    for (const end of [proxy, master]) end.setNoDelay().on("error", () => {});
    proxy.pipe(master).pipe(proxy);
  });
  before(async () => {
    await once(relay.listen(0, "127.0.0.1").unref(), "listening");
    site = await Site.create({
      proxy: { master_port: relay.address().port },
      files: {
        "pillar/common.sls": "proxy: {proxytype: acme}\ncolour: red\n",
        "salt/_proxy/acme.ts": proxyModule("old"),
        "salt/_modules/gate.ts": GATE_MODULE,
        "salt/_modules/heap.ts": `
          import { setFlagsFromString } from "node:v8";
          import { runInNewContext } from "node:vm";
          export const collect = () => (setFlagsFromString("--expose-gc"), runInNewContext("gc")());
        `,
        "salt/_utils/net/l2/vlan.ts": vlan("first"),
        "salt/_utils/net/index.ts": `
          import { Vlan } from "./l2/vlan.js";
          export class Trunk extends Vlan {}
          export const label = () => new Trunk().label();
        `,
        "salt/_modules/lan.ts": `
          import { __context__, __pillar__, __proxy__, __salt__, __utils__ } from "brine";
          import { Trunk } from "../_utils/net";
          export const label = () => new Trunk().label();
          export const labels = async () => [
            label(),
            await __utils__["net.label"](),
            new __utils__["net.l2.vlan.Vlan"]().label(),
            (await import("../_utils/net/l2/vlan.ts")).Vlan.prototype.label(),
            await __salt__["lan.label"](),
          ];
          export const slow = async () => (await __salt__["gate.wait"](), labels());
          export async function reloading() {
            await __salt__["gate.wait"]();
            await __salt__["saltutil.refresh_modules"]();
            return [__pillar__.colour, await __salt__["lan.label"]()];
          }
          export const session = () => __proxy__["acme.about"]();
          export const count = () => (__context__.count = (__context__.count ?? 0) + 1);
        `,
      },
    });
    await site.startMaster();
    await site.startProxy("r1");
  });
  after(() => (relay.close(), site?.close()));
  const call = (...words) => site.call("r1", ...words);
  const fails = (...words) => site.fails("r1", ...words);
  const sync = (files) => (site.write(files), call("saltutil.sync_all"));

  it("runs the edit of a class two imports down at the next job, however it is reached", async () => {
    assert.deepEqual(await call("lan.labels"), Array(5).fill("first"));
    const report = await sync({ "salt/_utils/net/l2/vlan.ts": vlan("second") });
    assert.deepEqual([report.utils, report.modules], [["utils.net.l2.vlan"], []]);
    assert.deepEqual(await call("lan.labels"), Array(5).fill("second"));
  });

  it("lets a running job finish on the code that it began with", async () => {
    await sync({ "salt/_utils/net/l2/vlan.ts": vlan("before") });
    const labels = await whileWaiting(site, "r1", "lan.slow", async () => {
      await sync({ "salt/_utils/net/l2/vlan.ts": vlan("after") });
      assert.equal(await call("lan.label"), "after");
    });
    assert.deepEqual(labels, Array(5).fill("before"));
  });

  it("gives a job that reloads the new code, but not a pillar that another job brought", async () => {
    const seen = await whileWaiting(site, "r1", "lan.reloading", () =>
      sync({
        "salt/_utils/net/l2/vlan.ts": vlan("reloaded"),
        "pillar/common.sls": "proxy: {proxytype: acme}\ncolour: blue\n",
      }),
    );
    assert.deepEqual([seen, await call("pillar.get", "colour")], [["red", "reloaded"], "blue"]);
  });

  it("keeps the connection, even when the proxy module changes", async () => {
    const { serial } = await call("lan.session");
    await sync({ "salt/_proxy/acme.ts": proxyModule("new") });
    await call("saltutil.refresh_modules");
    assert.deepEqual(await call("lan.session"), { serial, code: "new" });
    assert.equal((await call("proxy.status")).connects, 1);
  });

  it("empties __context__ on a reload, and not on a sync that changes nothing", async () => {
    await call("lan.count");
    await call("saltutil.sync_all");
    assert.equal(await call("lan.count"), 2);
    await call("saltutil.refresh_modules");
    assert.equal(await call("lan.count"), 1);
  });

  it("loads cycles and JSON, and takes edits of both", async () => {
    const odd = (zero) => `
      import { even } from "./even.ts";
      export const odd = (n) => (n === 0 ? ${zero} : even(n - 1));
    `;
    await sync({
      "salt/_utils/parity/even.ts": `
        import { odd } from "./odd.ts";
        export function even(n) { return n === 0 ? true : odd(n - 1); }
      `,
      "salt/_utils/parity/odd.ts": odd("false"),
      "salt/_utils/data/mtu.json": '\uFEFF{"jumbo": 9000}\r\n',
      "salt/_modules/maths.js": `
        import { even } from "../_utils/parity/even.ts";
        import mtu from "../_utils/data/mtu.json" with { type: "json" };
        export const all = () => [even(4), even(3), mtu.jumbo];
      `,
    });
    assert.deepEqual(await call("maths.all"), [true, false, 9000]);
    await sync({ "salt/_utils/parity/odd.ts": odd("'no'"), "salt/_utils/data/mtu.json": '{"jumbo": 9216}' });
    assert.deepEqual(await call("maths.all"), [true, "no", 9216]);
  });

  it("syncs each folder by its own function, and forgets a deleted file", async () => {
    const kinds = { proxymodules: "proxy" };
    for (const kind of ["beacons", "executors", "grains", "modules", "states", "utils"]) kinds[kind] = kind;
    const files = (text) =>
      Object.fromEntries(Object.values(kinds).map((kind) => [`salt/_${kind}/extra.ts`, text]));
    site.write(files("export const rack = () => ({ rack: 'r7' });"));
    for (const [name, kind] of Object.entries(kinds))
      assert.deepEqual(await call(`saltutil.sync_${name}`), [`${kind}.extra`]);
    assert.deepEqual([await call("extra.rack"), await call("grains.get", "rack")], [{ rack: "r7" }, "r7"]);
    assert.equal((await sync(files(null))).removed.length, 7);
    assert.match(await fails("extra.rack"), /'extra.rack' is not available/);
    assert.equal(await call("grains.get", "rack"), "");
  });

  it("keeps the last good code when a sync is broken, and names the file and line", async () => {
    await sync({ "salt/_utils/net/l2/vlan.ts": vlan("good") });
    const broken = [
      ["// VLANs\n\nexport class Vlan {{", /l2\/vlan\.ts, line 3/],
      ["interface A {}\n\n// why\nnull.x;\nexport class Vlan {}", /l2\/vlan\.ts, line 4: Cannot read/],
      ["export class Lan {}", /net\/index\.ts, line 2: Class extends value undefined/],
      ["// VLANs\nimport './nowhere.ts';", /l2\/vlan\.ts, line 2: it imports '.\/nowhere.ts'/],
      [null, /net\/index\.ts, line 1: it imports '.\/l2\/vlan.js', which is not among/],
    ];
    for (const [text, place] of broken) {
      site.write({ "salt/_utils/net/l2/vlan.ts": text });
      const said = await fails("saltutil.sync_all");
      assert.match(said, place);
      assert.match(said, /Nothing was changed/);
      await call("saltutil.refresh_modules");
      assert.equal(await call("lan.label"), "good");
    }
    site.write({ "salt/_utils/net/l2/vlan.ts": vlan("good"), "salt/_utils/data/mtu.json": '{\n"jumbo":\n}' });
    assert.match(await fails("saltutil.sync_all"), /mtu\.json, line 3/);
    await sync({ "salt/_utils/data/mtu.json": "{}" });
  });

  it("points a stack trace at the lines of the source, even after a failed sync", async () => {
    await sync({
      "salt/_utils/net/l2/vlan.ts": `
        interface Unused {
          id: number;
        }
        export class Vlan {
          label(): string {
            throw new RangeError("no such VLAN");
          }
        }
      `,
    });
    site.write({ "salt/_modules/typo.ts": "export {{" });
    await fails("saltutil.sync_all");
    site.write({ "salt/_modules/typo.ts": null });
    await call("heap.collect");
    assert.match(
      await fails("lan.label"),
      /no such VLAN[^]*salt:\/\/_utils\/net\/l2\/vlan\.ts:6:11[^]*salt:\/\/_modules\/lan\.ts:3:/,
    );
  });

  it("sends only the files that changed", async () => {
    const sent = async (files) => {
      const before = bytesToProxy;
      await sync(files);
      return bytesToProxy - before;
    };
    const table = JSON.stringify(randomBytes(200_000).toString("hex"));
    assert.ok((await sent({ "salt/_utils/data/table.json": table })) > 200_000);
    assert.ok((await sent({ "salt/_utils/net/l2/vlan.ts": vlan("small") })) < 20_000);
  });

  it("fetches again what has gone from the cache", async () => {
    site.write({ "var/cache/code": null });
    assert.match(await fails("saltutil.refresh_modules"), /no longer in the cache; run saltutil.sync_all/);
    await call("saltutil.sync_all");
    assert.equal(await call("saltutil.refresh_modules"), true);
  });

  it("says why a function is unavailable, and disables nothing else", async () => {
    await sync({
      "salt/_modules/picky.ts":
        "export const __virtual__ = () => [false, 'no licence']; export const f = () => 1;",
      "salt/_modules/needy.ts": `
        import * as ring from "../_utils/ring/a.ts";
        export const __virtualname__ = "wanting";
        export const f = () => ring.a();
      `,
      "salt/_modules/second.ts": "import { b } from '../_utils/ring/b.ts'; export const f = () => b();",
      "salt/_utils/ring/a.ts":
        "import './b.ts';\nimport pad from 'absent-pad';\nexport const a = () => pad();",
      "salt/_utils/ring/b.ts": "import * as ring from './a.ts';\nexport const b = () => ring.a();",
    });
    assert.match(await fails("picky.f"), /picky\.ts: its __virtual__ returned false: no licence/);
    for (const fun of ["wanting.f", "second.f"])
      assert.match(
        await fails(fun),
        /not available.*ring\/a\.ts, line 2: it imports the package 'absent-pad'/,
      );
    assert.equal(await call("lan.label"), "small");
  });
});
