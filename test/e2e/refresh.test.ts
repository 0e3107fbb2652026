import assert from "node:assert/strict";
import { sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

const PROXY = "proxy: {proxytype: acme}\n";

describe("a pillar refresh", () => {
  const site = sharedSite({
    files: {
      "pillar/common.sls": `${PROXY}site: a\nretired: 1\n`,
      "salt/_proxy/acme.ts": `
        import { __opts__, __pillar__ } from "brine";
        let inits = 0;
        export function init(opts) {
          const session = { inits: ++inits, opts, saved: __pillar__, part: __pillar__.proxy, ticked: null };
          setInterval(() => (session.ticked = { site: __pillar__.site, test: __opts__.test }), 5);
          return session;
        }
        export const check_pillar = () => __pillar__;
        export const check_opts = () => __opts__.pillar;
        export const seen = ({ inits, opts, saved, ticked }) => ({ inits, opts: opts.pillar.site, saved: saved.site, ticked });
      `,
      "salt/_modules/acme.ts": `
        import { __context__, __pillar__, __proxy__, __salt__ } from "brine";
        export const __proxyenabled__ = ["acme"];
        export const check_pillar = () => __proxy__["acme.check_pillar"]();
        export const check_opts = () => __proxy__["acme.check_opts"]();
        export const seen = () => __proxy__["acme.seen"]();
        export async function straddle() {
          const before = __pillar__.site;
          await new Promise((resolve) => (__context__.release = resolve));
          return [before, __pillar__.site];
        }
        export const holding = () => Boolean(__context__.release);
        export const release = () => __context__.release();
        export async function refreshing() {
          await __salt__["saltutil.refresh_pillar"]();
          return __pillar__.site;
        }
        export function scribble() {
          __pillar__.site = "mine";
        }
      `,
      "salt/_modules/owned.ts": `
        import { __pillar__ } from "brine";
        export const __virtual__ = () => "owner" in __pillar__ || [false, "pillar names no owner"];
        export const by = () => __pillar__.owner;
      `,
    },
  });
  const edit = (text) => site.write({ "pillar/common.sls": PROXY + text });
  const refresh = async (text) => (
    edit(text),
    assert.equal(await site.call("r1", "saltutil.refresh_pillar"), true)
  );

  it("reaches the proxy module at once, drops removed keys, and runs init() no second time", async () => {
    assert.equal((await site.call("r1", "acme.check_pillar")).site, "a");
    edit("site: b\n");
    assert.deepEqual(await site.json("brine", "r1", "saltutil.refresh_pillar"), { r1: true });
    const items = await site.call("r1", "pillar.items");
    assert.deepEqual(items, { proxy: { proxytype: "acme" }, site: "b" });
    assert.deepEqual(await site.call("r1", "acme.check_pillar"), items);
    assert.deepEqual(await site.call("r1", "acme.check_opts"), items);
    assert.equal((await site.call("r1", "acme.seen")).inits, 1);
    assert.equal((await site.call("r1", "proxy.status")).connects, 1);
  });

  it("shows in a saved dunder, in the opts that init() was handed and in its timer", async () => {
    await refresh("site: c\n");
    const seen = await until("the timer", async () => {
      const now = await site.call("r1", "acme.seen");
      return now.ticked.site === "c" && now;
    });
    assert.deepEqual(seen, { inits: 1, opts: "c", saved: "c", ticked: { site: "c", test: false } });
  });

  it("leaves a running job its own pillar, and does not wait for it", async () => {
    await refresh("site: old\n");
    const job = site.call("r1", "acme.straddle");
    await until("the job", () => site.call("r1", "acme.holding"));
    await refresh("site: new\n");
    await site.call("r1", "acme.release");
    assert.deepEqual(await job, ["old", "old"]);
  });

  it("takes effect within the job that asks for it", async () => {
    edit("site: own\n");
    assert.equal(await site.call("r1", "acme.refreshing"), "own");
  });

  it("asks each __virtual__ again with the new pillar, the first time", async () => {
    assert.match(await site.fails("r1", "owned.by"), /pillar names no owner/);
    await refresh("owner: noc\n");
    assert.equal(await site.call("r1", "owned.by"), "noc");
  });

  it("is not made by pillar.items", async () => {
    await refresh("site: kept\n");
    edit("site: fresh\n");
    assert.equal((await site.call("r1", "pillar.items")).site, "fresh");
    assert.equal(await site.call("r1", "pillar.get", "site"), "kept");
    assert.deepEqual(await site.request("match", { tgt: "site:kept", tgt_type: "pillar" }), ["r1"]);
  });

  it("fires an event that names the changed keys and no value", async () => {
    await refresh("gone: 1\nsame: 2\n");
    const events = await site.events("salt/minion/r1/pillar");
    await refresh("same: 2\ntacacs: hunter2\n");
    await until("the event", () => events.length);
    assert.deepEqual(events[0].data.data, { changed: ["gone", "tacacs"] });
    assert.doesNotMatch(JSON.stringify(events), /hunter2/);
  });

  for (const [what, text, line] of [
    ["YAML", "site: x\nkey: [hunter2\n", /common\.sls, line [34]/],
    ["Jinja", "site: x\nkey: {{ absent }}\n", /common\.sls, line 3: .*absent/],
    [
      "YAML that Jinja made",
      "{% for n in range(3) %}\nk{{ n }}: 1\n{% endfor %}\nkey: {{ '%hunter2' }}\n",
      /common\.sls, line 5/,
    ],
    ["an include", "include: [nowhere]\n", /common\.sls, line 2: .*nowhere/],
  ]) {
    it(`names the file and line of broken ${what}, and keeps the last good pillar`, async () => {
      await refresh("site: good\n");
      edit(text);
      const complaint = await site.fails("r1", "saltutil.refresh_pillar");
      assert.match(complaint, line);
      assert.doesNotMatch(complaint + site.master.stderr, /hunter2/);
      assert.equal((await site.call("r1", "acme.check_pillar")).site, "good");
    });
  }

  it("is refused when it would leave a working minion with no proxy module", async () => {
    site.write({ "pillar/common.sls": "proxy: {proxytype: acne}\n" });
    assert.match(await site.fails("r1", "saltutil.refresh_pillar"), /Did you mean 'acme'/);
    assert.equal((await site.call("r1", "proxy.status")).state, "up");
  });

  it("gives modules no way to write to pillar", async () => {
    assert.match(await site.fails("r1", "acme.scribble"), /__pillar__ is read-only[^]*acme\.ts:\d+/);
  });
});
