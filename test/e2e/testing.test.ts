import assert from "node:assert/strict";
import { join } from "node:path";
import { DIST, ownSites } from "../support/site.ts";

describe("the helper for authors' tests", () => {
  const sites = ownSites();
  const start = async (files, options) => {
    const { startTestMinion } = await import(join(DIST, "testing.js"));
    return startTestMinion({ fileRoot: (await sites.create({ files })).path("salt"), ...options });
  };

  it("runs their proxy and execution modules through a refresh, and shows failures and events", async () => {
    const files = {
      "salt/_proxy/acme.ts":
        "export const init = (opts) => ({ first: opts.pillar.site });\nexport const first = (session) => session.first;",
      "salt/_modules/acme.ts": `
        import { __grains__, __pillar__, __proxy__, fn } from "brine";
        export const sites = fn({ doc: "", params: { n: "integer" } }, async ({ n }) =>
          [n, __grains__.os, await __proxy__["acme.first"](), __pillar__.site]);`,
    };
    const pillar = (site) => ({ proxy: { proxytype: "acme" }, site });
    const minion = await start(files, { pillar: pillar("a"), grains: { os: "x" } });
    try {
      await minion.setPillar(pillar("b"));
      assert.deepEqual(await minion.call("acme.sites", [], { n: 1 }), [1, "x", "a", "b"]);
      await assert.rejects(minion.call("acme.sites"), /acme.sites failed: .*'n' is required/);
      assert.equal((await minion.run("acme.sites")).retcode, 1);
      await minion.call("event.send", ["my/tag"], { a: 1 });
      assert.deepEqual(minion.events.at(-1), { tag: "my/tag", data: { a: 1 } });
    } finally {
      await minion.stop();
    }
  });
});
