// Pillar that Debian's gnupg encrypts and decrypts.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync } from "node:fs";
import { Site } from "../support/site.ts";

const GPG = spawnSync("sh", ["-c", "command -v gpg"], { encoding: "utf8" }).stdout.trim();
const AWKWARD = `{{ 7 * 7 }} 'a' "b" #c: %d é\nsecond line`;

/** Stands before the real gpg: notes each start and end, and hangs while the file `hang` exists. */
const counting = (site) => `#!/bin/sh
  [ -e '${site.path("hang")}' ] && exec sleep 600
  echo + >> '${site.path("runs")}'
  '${GPG}' "$@"; code=$?
  echo - >> '${site.path("runs")}'
  exit $code
`;

describe("pillar encrypted with gpg", function () {
  this.timeout(120_000);
  let site;
  const homes = ["etc/gpgkeys", "elsewhere"];

  const gpg = (home, words, input) =>
    execFileSync(GPG, ["--homedir", site.path(home), "--batch", "--passphrase", "", ...words], {
      input,
      stdio: "pipe",
    });
  const encrypt = (plain, { home = homes[0], more = [] } = {}) =>
    String(gpg(home, ["--armor", "--trust-model", "always", "-r", "brine", ...more, "--encrypt"], plain));
  const block = (key, armoured) => `${key}: |\n${armoured.replace(/^(?=.)/gm, "  ")}`;
  const write = (text) => site.write({ "pillar/secret.sls": Buffer.from(text) });
  const compiled = async (text, ...grains) => {
    write(text);
    const result = await site.runner("pillar.show_pillar", "r1", ...grains);
    assert.equal(result.retcode, 0, result.return);
    return result.return;
  };
  const refusal = (text) => (write(text), site.fails("r1", "saltutil.refresh_pillar"));
  const runs = () => readFileSync(site.path("runs"), "utf8").split("\n").filter(Boolean);

  before(async function () {
    if (!GPG) return (console.log("skipped: there is no gpg"), this.skip());
    site = await Site.create({
      master: { log_level: "debug" },
      proxy: { log_level: "debug" },
      files: { "pillar/top.sls": "base: {'*': [common, secret]}", "pillar/secret.sls": "", runs: "" },
    });
    for (const home of homes) {
      mkdirSync(site.path(home), { mode: 0o700 });
      gpg(home, ["--quick-generate-key", "brine", "future-default", "default", "never"]);
    }
    site.write({ "bin/gpg": counting(site) });
    chmodSync(site.path("bin", "gpg"), 0o755);
    site.master = site.spawn("brine-master", [], {
      env: { PATH: `${site.path("bin")}:${process.env.PATH}` },
    });
    await site.master.logged(/is listening/);
    await site.startProxy("r1");
  });
  after(async () => {
    for (const home of site ? homes : [])
      spawnSync("gpgconf", ["--homedir", site.path(home), "--kill", "all"]);
    await site?.close();
  });

  it("decrypts blocks however Salt's users write them", async () => {
    const cipher = encrypt("0042\n");
    const escaped = cipher.replaceAll("\n", "\\n");
    site.write({ "pillar/vault.yaml": block("pin", cipher) });
    const { proxy: _, ...found } = await compiled(
      [
        "#!jinja|yaml|gpg",
        "{% import_yaml 'vault.yaml' as vault %}",
        block("awkward", encrypt(AWKWARD)),
        block("bytes", encrypt(Buffer.of(0xff, 0, 1))),
        block("folded", cipher).replace("|", ">"),
        `escaped: '${escaped}'`,
        `deep: [{in: "a ${escaped.slice(0, -2)}b ${escaped}"}]`,
        "imported: {{ vault.pin | yaml_encode }}",
        "plain: a\\nb",
      ].join("\n"),
    );
    assert.deepEqual(
      { ...found, bytes: [...found.bytes] },
      {
        awkward: AWKWARD,
        bytes: [0xff, 0, 1],
        folded: "0042",
        escaped: "0042",
        deep: [{ in: "a 0042\nb 0042" }],
        imported: "0042",
        plain: "a\\nb",
      },
    );
  });

  it("reads a file that Windows saved, JSON, and one that is encrypted whole", async () => {
    const cipher = encrypt("right");
    assert.equal(
      (await compiled(`\uFEFF#!yaml|gpg\n${block("a", cipher)}`.trimEnd().replaceAll("\n", "\r\n"))).a,
      "right",
    );
    assert.equal((await compiled(`#!json|gpg\n${JSON.stringify({ a: cipher })}`)).a, "right");
    assert.deepEqual((await compiled(`#!gpg|yaml\n${encrypt("a:\n  b: 1\n")}`)).a, { b: 1 });
  });

  it("takes a block that someone signed whose key the master lacks", async () => {
    gpg(homes[1], ["--import"], gpg(homes[0], ["--export"]));
    const [, master] = /^fpr:+(\w+)/m.exec(gpg(homes[0], ["--with-colons", "--list-keys"]));
    const signed = String(
      gpg(homes[1], ["--armor", "--trust-model", "always", "-r", master, "--sign", "--encrypt"], "signed"),
    );
    gpg(homes[1], ["--yes", "--delete-keys", master]);
    assert.equal((await compiled(`#!yaml|gpg\n${block("a", signed)}`)).a, "signed");
  });

  it("fails the pillar by file and key, and keeps the last good one", async () => {
    const good = encrypt("good-one-1");
    write(`#!yaml|gpg\n${block("passwd", good)}`);
    await site.call("r1", "saltutil.refresh_pillar");
    const stored = String(gpg(homes[0], ["--armor", "--store"], "not encrypted"));
    for (const [cipher, message] of [
      [
        encrypt("x", { home: homes[1] }),
        /secret\.sls: under 'passwd': decryption failed: .*gpgkeys has no secret key for \w{16}/,
      ],
      [good.replace(/\n.{64}\n/, "\n"), /under 'passwd': decryption failed: the block is damaged/],
      [good.slice(0, 100), /under 'passwd': an encrypted block is cut short/],
      [stored, /is not encrypted/],
      [encrypt(""), /it holds nothing/],
    ])
      assert.match(await refusal(`#!yaml|gpg\n${block("passwd", cipher)}`), message);
    assert.match(
      await refusal(block("passwd", good)),
      /this file is not decrypted; start it with #!jinja\|yaml\|gpg/,
    );
    assert.match(await refusal(`---\n#!yaml|gpg\n${block("any", good)}`), /'gpg' must begin the file/);
    assert.equal(await site.call("r1", "pillar.get", "passwd"), "good-one-1");
  });

  it("does not decrypt what a minion puts in its grains", async () => {
    const cipher = encrypt("another's");
    write(
      `#!jinja|yaml|gpg\n{% if grains.id == 'r2' %}\n${block("a", cipher)}{% endif %}\nsite: '{{ grains.site }}'`,
    );
    const { return: error } = await site.runner(
      "pillar.show_pillar",
      "r1",
      `site=${cipher.replaceAll("\n", "\\n")}`,
    );
    assert.match(error, /under 'site': an encrypted block is decrypted only if it is written in this file/);
  });

  it("runs gpg once for each block, four at a time, however many pillars share it", async () => {
    write(
      `#!jinja|yaml|gpg\nid: {{ grains.id }}\n${Array.from({ length: 12 }, (_, at) => block(`k${at}`, encrypt(`v${at}`))).join("")}`,
    );
    site.write({ runs: "" });
    const pillars = await Promise.all(
      Array.from({ length: 50 }, (_, at) => site.runner("pillar.show_pillar", `d${at}`)),
    );
    assert.deepEqual(new Set(pillars.map((each) => each.return.k11)), new Set(["v11"]));
    assert.equal(runs().length, 2 * 12);
    let running = 0;
    assert.ok(runs().every((sign) => (running += sign === "+" ? 1 : -1) <= 4));
  });

  it("masks what it decrypted under any key, on the master and on the proxy", async () => {
    write(`#!yaml|gpg\n${block("motto", encrypt("Pl4nt-gpg"))}`);
    await site.call("r1", "saltutil.refresh_pillar");
    assert.equal(await site.call("r1", "test.echo", "Pl4nt-gpg"), "Pl4nt-gpg");
    for (const daemon of [site.master, site.proxies.r1]) await daemon.logged(/test\.echo \["\*{8}"\]/);
    assert.doesNotMatch(readFileSync(site.path("var", "store", "data.mdb"), "latin1"), /Pl4nt/);
  });

  it("gives up on a gpg that hangs", async () => {
    site.write({ hang: "", "etc/master.d/gpg.conf": "gpg_timeout: 0.2" });
    assert.match(
      await refusal(`#!yaml|gpg\n${block("a", encrypt("late"))}`),
      /no answer within 0.2 s \(gpg_timeout\)/,
    );
    site.write({ hang: null, "etc/master.d": null });
  });

  it("follows gpg_keydir, and works as soon as a missing key is imported", async () => {
    const text = `#!yaml|gpg\n${block("a", encrypt("moved", { home: homes[1] }))}`;
    site.write({ "etc/master.d/gpg.conf": "gpg_keydir: none" });
    assert.match(await refusal(text), /there is no folder .*etc\/none/);
    site.write({ "etc/master.d": null });
    assert.match(await refusal(text), /has no secret key/);
    gpg(homes[0], ["--import"], gpg(homes[1], ["--export-secret-keys"]));
    assert.equal((await compiled(text)).a, "moved");
  });

  it("decrypts under brine-call --local, and refuses gpg in a state file", async () => {
    assert.deepEqual(await site.json("brine-call", "--local", "pillar.get", "a"), { local: "moved" });
    site.write({ "salt/a.sls": "#!yaml|gpg\na: test.nop" });
    assert.match(
      String(await site.fails("r1", "state.apply", "a")),
      /'gpg' is supported only in pillar files/,
    );
  });
});
