import assert from "node:assert/strict";
import { sharedSite } from "../support/site.ts";

describe("a proxy module with no __endpoint__ and no alive", () => {
  const block = (line) => ({ "pillar/common.sls": `proxy: {proxytype: acme, ${line}}\n` });
  const site = sharedSite({
    files: {
      ...block("url: one"),
      "salt/_proxy/acme.ts": `
        export function init(opts) {
          if (opts.proxy.url.includes("@")) throw new Error("cannot reach " + opts.proxy.url);
          return { valid: true };
        }
        export const ping = (session) => session.valid;
        export function expire(session) { session.valid = false; throw new Error("refused"); }`,
      "salt/_modules/acme.ts": `
        import { __proxy__ } from "brine";
        export const expire = () => __proxy__["acme.expire"]();`,
    },
  });

  it("keeps its session when a slip removes the address", async () => {
    site.write(block("ulr: one"));
    assert.match(await site.fails("r1", "saltutil.refresh_pillar"), /no longer names its device/);
    assert.equal((await site.call("r1", "proxy.status")).connects, 1);
  });

  it("logs in again when ping fails after a failed call", async () => {
    await site.fails("r1", "acme.expire");
    assert.equal(await site.call("r1", "test.ping"), true);
    assert.equal((await site.call("r1", "proxy.status")).connects, 2);
  });

  it("shows no password from a URL in its status or log", async () => {
    site.write(block("url: 'http://me:Hunter2@box/'"));
    await site.call("r1", "saltutil.refresh_pillar");
    assert.match((await site.reaches("r1", "down")).reason, /me:\*+@box/);
    assert.doesNotMatch(site.proxies.r1.stderr, /Hunter2/);
  });

  it("has its block checked by pillar.check, as the built-in ones have", async () => {
    const check = async (text) => (site.write({ "pillar/common.sls": text }), site.runner("pillar.check"));
    assert.equal((await check("proxy: {proxytype: acme}")).retcode, 0);
    assert.match((await check("proxy: {proxytype: acne}")).return.errors.r1, /Did you mean 'acme'/);
    const napalm = "proxy: {proxytype: napalm, driver: ios, host: a, username: b, pasword: c}";
    assert.match((await check(napalm)).return.errors.r1, /pasword/);
    assert.match((await check("site: a")).return.warnings[0], /has no proxy block/);
  });

  it("is not pinged with success by brine-call --local when pillar has no proxy block", async () => {
    const { code, stderr } = await site.run("brine-call", "--local", "--proxyid", "r1", "test.ping");
    assert.equal(code, 1);
    assert.match(stderr, /no proxy:proxytype/);
  });

  it("still has its key after a rejection that leaves accepted keys out, which is a failure", async () => {
    const { code, stdout } = await site.run("brine-key", "-y", "-r", "r1");
    assert.equal(code, 1);
    assert.match(stdout, /--include-accepted/);
  });
});
