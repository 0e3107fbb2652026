import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { GATE_MODULE, whileWaiting } from "../support/gate.ts";
import { startRegistry, tarball } from "../support/packages.ts";
import { DUMMY, sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

const shout = (word, version = "1.0.0") =>
  tarball(
    { name: "shout", version },
    {
      "index.js": `Object.assign(exports, { word: "${word}", late: () => require("./late") });`,
      "late.js": `module.exports = "late ${word}";`,
      "lib/extra.js": "module.exports = () => 'extra';",
    },
  );

// These tests build on each other, since every run of npm takes a third of a second.
describe("npm packages", () => {
  let registry;
  const site = sharedSite(async () => {
    registry = await startRegistry("robot:s3cret-token");
    return {
      ids: ["hub"],
      // No run of npm can reach a real registry, whatever this machine's settings.
      prefix: ["env", `npm_config_registry=http://${registry.host}`, "npm_config_userconfig=/dev/null"],
      files: {
        "pillar/top.sls": "base: {hub: [hub], 'r*': [common]}",
        "pillar/hub.sls": "proxy: {proxytype: deltaproxy, ids: [r1, r2]}",
        "pillar/common.sls": DUMMY,
        "node_modules/stray/index.js": "exports.stray = true;",
        "salt/_modules/gate.ts": GATE_MODULE,
        "salt/_utils/inner.ts": "export { word, late } from 'shout';",
        "salt/_utils/outer.ts": "import * as inner from './inner.ts'; export const voice = () => inner;",
        "salt/_modules/voice.ts": `
          import { __salt__ } from "brine";
          import { voice } from "../_utils/outer.ts";
          export const __virtual__ = () => Boolean(voice().word);
          export const word = () => voice().word;
          export const slow = async () => (await __salt__["gate.wait"](), voice().late());
        `,
        "salt/_modules/probe.ts": `
          export const get = async (from, name) => (await import(from))[name];
          export const run = async (from) => (await import(from)).default();
        `,
        "salt/_modules/optional.ts": `
          export async function __virtual__() {
            try {
              return Boolean(await import("shout"));
            } catch (error) {
              return [false, error.code];
            }
          }
          export const here = () => true;
        `,
        "salt/voice.sls": `
          shout:
            npm.installed:
              - name: {{ opts.root_dir }}/../shout.tgz
              - reload_modules: True
          say:
            module.run:
              - voice.word: []
        `,
      },
    };
  });
  before(() => Promise.all([site.settled("r1"), site.settled("r2")]));
  after(() => registry?.close());
  const call = (...words) => site.call("r1", ...words);
  const fails = (...words) => site.fails("r1", ...words);
  const states = async (...words) => Object.values((await site.job("r1", ...words)).return);
  const state = async (...words) => (await states("state.single", ...words))[0];
  const folders = () => readdirSync(site.path("var/packages/r1")).filter((name) => name.startsWith("set-"));

  it("installs nothing in a dry run", async () => {
    site.write({ "shout.tgz": shout("one") });
    const { result, changes } = await state("npm.installed", site.path("shout.tgz"), "test=True");
    assert.deepEqual([result, changes], [null, { old: [], new: ["shout@1.0.0"] }]);
    assert.deepEqual(await call("npm.install", "other@2", "test=True"), { other: { old: "", new: "2" } });
    assert.deepEqual([await call("npm.list"), folders(), registry.requests], [{}, [], []]);
  });

  it("serves a later module.run in the run that installs what its helper's helper imports", async () => {
    assert.match(await fails("voice.word"), /inner\.ts, line 1: it imports the package 'shout'/);
    assert.match(await fails("optional.here"), /ERR_MODULE_NOT_FOUND/);
    const [installed, said] = await states("state.apply", "voice");
    assert.deepEqual([installed.result, installed.changes], [true, { old: [], new: ["shout@1.0.0"] }]);
    assert.deepEqual(said.changes, { "voice.word": "one" });
    assert.equal(await call("optional.here"), true);
    const [again] = await states("state.apply", "voice");
    assert.deepEqual([again.result, again.changes], [true, {}]);
  });

  it("gives a package to no other minion in the process", async () => {
    await site.call("r2", "saltutil.refresh_modules");
    assert.match(await site.fails("r2", "voice.word"), /'shout', which is not installed/);
    assert.deepEqual(await site.call("r2", "npm.list"), {});
  });

  it("upgrades from a changed tarball, and keeps the old files until the jobs that use them end", async () => {
    site.write({ "shout.tgz": shout("two") });
    const late = await whileWaiting(site, "r1", "voice.slow", async () => {
      const [, said] = await states("state.apply", "voice");
      assert.deepEqual(said.changes, { "voice.word": "two" });
      await call("npm.list");
      assert.equal(folders().length, 2);
    });
    assert.equal(late, "late one");
    await until("the old folder to go", () => folders().length === 1);
  });

  it("installs from a registry with dependencies, after an earlier tarball was deleted", async () => {
    site.write({ "shout.tgz": null });
    const modern = (version) => ({
      name: "@acme/modern",
      version,
      type: "module",
      exports: { ".": { import: "./main.js" }, "./sub": "./deep/sub.js" },
      dependencies: { leaf: `^${version}` },
    });
    for (const version of ["1.0.0", "2.0.0"]) {
      registry.publish({ name: "leaf", version }, { "index.js": `exports.leaf = "leaf ${version}";` });
      registry.publish(modern(version), {
        "main.js": "await null; export { leaf } from 'leaf';",
        "deep/sub.js": "export default () => 'sub';",
      });
    }
    const { changes } = await state(
      "npm.installed",
      "x",
      "pkgs=['@acme/modern@1']",
      `registry=${registry.url}`,
    );
    assert.deepEqual(changes, { old: [], new: ["@acme/modern@1.0.0"] });
    await call("saltutil.sync_states");
    assert.equal(await call("probe.get", "@acme/modern", "leaf"), "leaf 1.0.0");
    assert.equal(await call("probe.run", "@acme/modern/sub"), "sub");
    assert.equal(await call("probe.run", "shout/lib/extra"), "extra");
    assert.equal(await call("probe.get", "shout/package.json", "version"), "1.0.0");
    assert.match(await fails("probe.run", "@acme/modern/deep/sub.js"), /not defined by "exports"/);
  });

  it("asks no registry for what it has", async () => {
    const asked = registry.requests.length;
    for (const spec of ["@acme/modern", "@acme/modern@1.0.0", "@acme/modern@>=0.9 <2", "shout"]) {
      const { result, changes } = await state("npm.installed", spec);
      assert.deepEqual([result, changes], [true, {}]);
    }
    assert.equal(registry.requests.length, asked);
  });

  it("resolves only the packages that were installed by name", async () => {
    for (const name of ["stray", "yaml", "leaf"])
      assert.match(await fails("probe.get", name, "x"), /which is not installed/);
    assert.match(await fails("probe.get", "shout/../leaf/index.js", "leaf"), /outside the package's folder/);
  });

  it("upgrades an ES module and its dependency to a tag", async () => {
    assert.deepEqual(await call("npm.install", "@acme/modern@latest", `registry=${registry.url}`), {
      "@acme/modern": { old: "1.0.0", new: "2.0.0" },
    });
    await call("saltutil.refresh_modules");
    assert.equal(await call("probe.get", "@acme/modern", "leaf"), "leaf 2.0.0");
  });

  it("leaves the old packages whole when an install fails, and shows no token", async () => {
    const before = await call("npm.list");
    const url = `${registry.url}/path-token-123/`;
    const { result, comment } = await state(
      "npm.installed",
      "x",
      "pkgs=[shout@3, absent]",
      `registry=${url}`,
    );
    assert.equal(result, false);
    assert.match(comment, /404[^]*Nothing was changed/);
    assert.doesNotMatch(comment + site.proxies.hub.stderr, /s3cret|path-token/);
    await call("saltutil.refresh_modules");
    assert.deepEqual([await call("npm.list"), await call("voice.word")], [before, "two"]);
    await until("the draft to go", () => folders().length === 1);
  });

  it("runs install scripts only when asked, and fetches no other package again", async () => {
    const asked = registry.requests.length;
    const scripts = { postinstall: `touch '${site.path("ran")}'` };
    site.write({ "salt/pkgs/built.tgz": tarball({ name: "built", version: "1.0.0", scripts }) });
    await call("npm.install", "salt://pkgs/built.tgz");
    assert.equal(existsSync(site.path("ran")), false);
    await call("npm.install", "salt://pkgs/built.tgz", "install_scripts=True");
    assert.deepEqual([existsSync(site.path("ran")), registry.requests.length], [true, asked]);
  });

  it("refuses what it cannot install, by name", async () => {
    site.write({ "cut.tgz": shout("x").subarray(0, 40), "text.tgz": "hello" });
    const refusals = [
      [["--global"], /'--global' cannot be installed/],
      [["shout@--prefix=/x"], /cannot be installed/],
      [["acme/repo"], /cannot be installed/],
      [["local.tgz"], /absolute path/],
      [[`${registry.url}/a.tgz`], /^ERROR: a URL cannot be installed/],
      [[site.path("shout.tgz")], /shout\.tgz does not exist/],
      [[site.path("cut.tgz")], /cut\.tgz is damaged/],
      [[site.path("text.tgz")], /has no package\.json/],
      [[site.path("salt")], /is not a file/],
      [["salt://none.tgz"], /was not found/],
      [["pkgs=a@1,a@2"], /'a' is asked for twice/],
      [["a", "registry=ftp://x"], /'registry' must be an http/],
      [["a", "dir=/srv", "runas=root"], /not valid: dir, runas/],
      [[], /'pkg' or 'pkgs' is required/],
    ];
    for (const [words, why] of refusals) assert.match(await fails("npm.install", ...words), why);
    assert.match(await fails("npm.uninstall", "-g"), /'-g' is not a package's name/);
    assert.match((await state("npm.installed", "a", "user=root")).comment, /user/);
  });

  it("disables only the importer of a name that the installed version lacks", async () => {
    site.write({
      "salt/_modules/ahead.ts": "import { whisper } from 'shout'; export const f = () => whisper;",
    });
    await call("saltutil.sync_all");
    assert.match(await fails("ahead.f"), /ahead\.ts, line 1: 'shout' has no export named 'whisper'/);
  });

  it("keeps packages over a restart, and an open session's files over a removal", async () => {
    await site.proxies.hub.stop("SIGKILL");
    await site.startProxy("hub");
    await site.settled("r1");
    assert.equal(await call("voice.word"), "two");
    assert.equal((await state("npm.removed", "shout", "test=True")).result, null);
    assert.deepEqual((await state("npm.removed", "shout")).changes, { old: ["shout@1.0.0"], new: [] });
    assert.deepEqual((await state("npm.removed", "shout")).changes, {});
    await call("saltutil.refresh_modules");
    assert.match(await fails("voice.word"), /'shout', which is not installed/);
    assert.deepEqual(await call("npm.list", "built"), { built: { version: "1.0.0" } });
    assert.equal(folders().length, 2);
    await state("npm.removed", "all", "pkgs=[built, '@acme/modern']");
    await call("proxy.reconnect");
    await call("saltutil.refresh_modules");
    await call("proxy.reconnect");
    await until("every folder to go", () => folders().length === 0);
  });
});
