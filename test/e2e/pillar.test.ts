import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { DUMMY, sharedSite } from "../support/site.ts";

describe("pillar and files", () => {
  const site = sharedSite({
    proxy: { grains: { site: "ams" } },
    master: {
      pillar_roots: { base: ["../pillar"], dev: ["../pillar-dev"] },
      file_roots: { base: ["../salt"], dev: ["../salt-dev"] },
    },
    files: {
      "salt/motd.txt": "base\n",
      "salt-dev/motd.txt": "dev\n",
      "secret.txt": "outside\n",
      "salt/_modules/plan.ts": "export const loopback = (n: number) => `10.255.0.${n}`;",
    },
  });
  const top = (more = "") => `base:\n  '*': [common, case]\n${more}`;
  const compile = async (files) => {
    site.write({ "pillar/top.sls": top(), ...files });
    const { proxy, ...rest } = await site.call("r1", "pillar.items");
    return rest;
  };

  it("merges the files of every target that matches, at every depth", async () => {
    const pillar = await compile({
      "pillar/top.sls": top("  'G@site:ams and r*': [ams]\n  '^x': [{match: pcre}, absent]\n"),
      "pillar/case.sls": "include: [.parts.ntp]\nntp: {source: lo0}\n",
      "pillar/parts/ntp/init.sls": "ntp: {servers: [a], source: none}\n",
      "pillar/ams.sls": "ntp: {servers: [b]}\n",
    });
    assert.deepEqual(pillar, { ntp: { servers: ["b"], source: "lo0" } });
    await site.master.logged(/top\.sls, line 3: .*matches on grains/);
  });

  it("keeps near-numbers as written, through templates too", async () => {
    const values = {
      community: "65000:10",
      mac: "52:54:00:12:34:56",
      version: "17.10",
      asn: "65000.10",
      key: "0042",
    };
    const lines = Object.entries(values).map(([key, value]) => `${key}: ${value}\n`);
    assert.deepEqual(await compile({ "pillar/case.sls": `${lines.join("")}again: {{ "17.10" }}\n` }), {
      ...values,
      again: "17.10",
    });
    const { kept_as_text } = (await site.runner("pillar.check")).return;
    assert.match(kept_as_text.join("\n"), /case\.sls, line 3: version = 17.10/);
    assert.doesNotMatch(kept_as_text.join("\n"), /0042/);
  });

  it("carries integer keys in order, and large integers exactly, to the command line", async () => {
    await compile({ "pillar/case.sls": "acl: {30: deny, 10: permit}\ncounter: 18446744073709551615\n" });
    await site.call("r1", "saltutil.refresh_pillar");
    const { stdout } = await site.brine(
      "--out=json",
      "--out-indent=-1",
      "r1",
      "pillar.item",
      "acl",
      "counter",
    );
    assert.equal(
      stdout,
      '{"r1": {"acl": {"30": "deny", "10": "permit"}, "counter": 18446744073709551615}}\n',
    );
  });

  it("quotes any secret safely with a filter", async () => {
    const text = "{% for s in ['%x9', '', 'a{#b'] %}\nk{{ loop.index }}: {{ s | yaml_encode }}\n{% endfor %}";
    assert.deepEqual(await compile({ "pillar/case.sls": text }), { k1: "%x9", k2: "", k3: "a{#b" });
  });

  it("honours a render line", async () => {
    assert.deepEqual(await compile({ "pillar/case.sls": "#!yaml\ntext: '{{ kept }}'\n" }), {
      text: "{{ kept }}",
    });
    site.write({ "pillar/case.sls": "#!py\n" });
    assert.match(await site.fails("r1", "pillar.items"), /line 1: the renderer 'py' is not supported/);
  });

  it("reads a file with a BOM and CRLF like a clean one", async () => {
    const text = "\uFEFFbanner: |\r\n  one\r\n  two\r\nid: {{ grains.id }}";
    assert.deepEqual(await compile({ "pillar/case.sls": text }), { banner: "one\ntwo\n", id: "r1" });
  });

  it("lets a template call modules, users' too, but none that needs the device", async () => {
    const text = "lo: {{ salt['plan.loopback'](7) }}\nsite: {{ salt.grains.get('site') }}\n";
    assert.deepEqual(await compile({ "pillar/case.sls": text }), { lo: "10.255.0.7", site: "ams" });
    site.write({ "pillar/case.sls": "up: {{ salt['test.ping']() }}\n" });
    assert.match(await site.fails("r1", "pillar.items"), /case\.sls, line 1: .*device/);
  });

  it("keeps environments apart when one is asked for", async () => {
    await compile({
      "pillar/case.sls": "",
      "pillar-dev/top.sls": "dev: {'*': [x]}",
      "pillar-dev/x.sls": `${DUMMY}env: dev`,
    });
    assert.equal((await site.call("r1", "pillar.items", "pillarenv=dev")).env, "dev");
    assert.equal((await site.call("r1", "pillar.items", "pillarenv=base")).env, undefined);
    assert.equal(await site.call("r1", "cp.get_file_str", "salt://motd.txt"), "base\n");
    assert.equal(await site.call("r1", "cp.get_file_str", "salt://motd.txt?saltenv=dev"), "dev\n");
  });

  it("serves nothing outside the file roots", async () => {
    symlinkSync(site.path("secret.txt"), site.path("salt/link.txt"));
    for (const path of [
      "../secret.txt",
      "a/../../secret.txt",
      site.path("secret.txt"),
      "..\\secret.txt",
      "link.txt",
    ]) {
      assert.match(
        await site.fails("r1", "cp.get_file_str", `salt://${path}`),
        /refused|leaves the file roots/,
      );
    }
    assert.ok(!(await site.call("r1", "cp.list_master")).includes("link.txt"));
  });

  it("serves a file of several chunks whole", async () => {
    const text = Array.from({ length: 400_000 }, (_, n) => `${n}\n`).join("");
    site.write({ "salt/big.txt": text });
    assert.ok((await site.call("r1", "cp.get_file_str", "salt://big.txt")) === text);
  });

  it("gives a text parameter exactly what was typed", async () => {
    for (const text of ["0042", "1_000", "a #b", "[1, 2]", "True", " padded "]) {
      assert.equal(await site.call("r1", "test.echo", `text=${text}`), text);
    }
    const { kwargs } = await site.call("r1", "test.arg", "key=0042", `pillar={"password": "a #b"}`);
    assert.deepEqual(kwargs, { key: "0042", pillar: { password: "a #b" } });
  });
});
