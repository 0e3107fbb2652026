import assert from "node:assert/strict";
import { DUMMY, sharedSite } from "../support/site.ts";

describe("modules", () => {
  const site = sharedSite({
    proxy: { region: "emea" },
    files: {
      "pillar/common.sls": `${DUMMY}region: apac\nntp: {servers: [a], source: lo0}\n`,
      "salt/_grains/rack.ts": "export const rack = () => ({ rack: 'r12', os: 'ios' });",
      "salt/_modules/old.py": "def f(): pass",
      "salt/_modules/junos_only.js": "export const __proxyenabled__ = ['junos']; export const f = () => 1;",
      "salt/_modules/vlan_tools.ts": `
        import { __salt__, fn, kw } from "brine";
        export const __virtualname__ = "vlan";
        export const add = fn(
          { doc: "Adds a VLAN.", params: { id: { type: "integer", min: 1, max: 4094 }, name: { type: "text", default: "none" } } },
          (args) => args,
        );
        export const plain = (...args) => args;
        export const relay = () => __salt__["test.arg"]({ a: 1 }, kw({ b: 2 }));
      `,
    },
  });
  const call = (...words) => site.call("r1", ...words);

  it("bind a declared function's arguments by position or name, and check them", async () => {
    assert.deepEqual(await call("vlan.add", "0010", "name=0042"), { id: 10, name: "0042" });
    assert.match(await site.fails("r1", "vlan.add", "5000"), /'id' must be at most 4094/);
    assert.match(await site.fails("r1", "vlan.add", "1", "id=2"), /given twice/);
    assert.match(
      (await call("sys.doc", "vlan.add"))["vlan.add"],
      /vlan\.add\(id, name="none"\)\n\nAdds a VLAN/,
    );
  });

  it("give a plain function positions only, and take only kw() for keywords", async () => {
    assert.deepEqual(await call("vlan.plain", "1", "[a]"), [1, ["a"]]);
    assert.match(await site.fails("r1", "vlan.plain", "test=True"), /takes no keyword arguments/);
    assert.deepEqual(await call("vlan.relay"), { args: [{ a: 1 }], kwargs: { b: 2 } });
  });

  it("say why a function is not available", async () => {
    assert.match(await site.fails("r1", "junos_only.f"), /for proxytype junos, and this minion's is dummy/);
    assert.match(await site.fails("r1", "pilar.get"), /Did you mean 'pillar.get'/);
    assert.match((await call("saltutil.sync_all")).skipped[0], /old\.py/);
  });

  it("name the file and line of broken code, and keep the last good code", async () => {
    site.write({ "salt/_modules/broken.ts": "export const a = 1;\nexport function (\n" });
    const { code, stdout } = await site.brine("r1", "saltutil.sync_all");
    site.write({ "salt/_modules/broken.ts": null });
    assert.equal(code, 1);
    assert.match(stdout, /salt:\/\/_modules\/broken\.ts, line 2/);
    assert.deepEqual(await call("vlan.plain", "1"), [1]);
  });

  it("look up config, grains and pillar as Salt does", async () => {
    assert.equal(await call("config.get", "region"), "emea");
    assert.equal(await call("config.get", "ntp:source"), "lo0");
    assert.equal(await call("config.option", "rack"), "r12");
    assert.deepEqual(await call("pillar.keys", "ntp"), ["servers", "source"]);
    assert.deepEqual(await call("pillar.ls"), ["proxy", "region", "ntp"]);
    assert.deepEqual(await call("pillar.get", "ntp", "{auth: true}", "merge=True"), {
      auth: true,
      servers: ["a"],
      source: "lo0",
    });
    assert.deepEqual(await call("grains.filter_by", "{'io*': {a: 1}, all: {a: 0, b: 2}}", "os", "base=all"), {
      a: 1,
      b: 2,
    });
    assert.equal(await call("match.compound", "G@rack:r1* and I@region:apac"), true);
    assert.deepEqual(await call("defaults.merge", "{a: {b: 1}}", "{a: {c: 2}}"), { a: { b: 1, c: 2 } });
    assert.deepEqual(await call("slsutil.renderer", "string=k: {{ pillar.ntp.source }}"), { k: "lo0" });
  });
});
