import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startRouter } from "../../src/lab/router/index.ts";
import { rpcError, startNetconfServer } from "../support/netconf/server.ts";
import { standardDevice } from "../support/netconf/standard.ts";
import { freePort, sharedSite } from "../support/site.ts";

const PAGE = readFileSync(join(import.meta.dirname, "../../docs/extending/devices.md"), "utf8");
const EXAMPLES = Object.fromEntries(
  [...PAGE.matchAll(/^```\w+\n(?:\/\/|#) (\S+)\n([^]*?)^```/gm)].map(([, path, text]) => [
    `salt/${path}`,
    text,
  ]),
);
const SYSTEM = { name: "h1", model: "X1", release: "2.0", serial: "S1", uptime: 7, ports: ["p1"] };

describe("a device that a user's code offers", () => {
  let router, api, netconf;
  let system = SYSTEM;
  const folder = mkdtempSync(join(tmpdir(), "brine-vault-"));
  after(() => rmSync(folder, { recursive: true }));
  const site = sharedSite(async () => {
    router = await startRouter({ hostname: "r1", username: "admin", password: "Vault-Pw-7731" });
    api = createServer((_, response) => response.end(JSON.stringify(system))).listen(0, "127.0.0.1");
    await once(api, "listening");
    const device = standardDevice();
    device.capabilities.push("urn:acme:netconf:1.0");
    device.exec = ({ text }) => (text === "show x" ? "<output>x is up</output>" : rpcError("bad", "no such"));
    netconf = await startNetconfServer(device);
    const password_file = join(folder, "password");
    writeFileSync(password_file, "Vault-Pw-7731\n");
    const login = { platform: "ios", host: "127.0.0.1", port: router.port, username: "admin" };
    const proxies = {
      r1: { proxytype: "vaulted", ...login, password_file },
      h1: { proxytype: "acme_api", url: `http://127.0.0.1:${api.address().port}` },
      n1: { proxytype: "netconf", ...netconf.login },
      down: { proxytype: "linux", host: "127.0.0.1", port: await freePort(), username: "u", password: "p" },
    };
    return {
      ids: Object.keys(proxies),
      files: {
        ...EXAMPLES,
        "salt/_modules/dry.ts": `
          import { __salt__, fn } from "brine";
          export const send = fn({ doc: "", params: { lines: "*text", test: "boolean?" } }, ({ lines }) =>
            __salt__["net.cli"](...lines));`,
        "pillar/top.sls": "base: {r1: [r1], h1: [h1], n1: [n1], down: [down]}",
        ...Object.fromEntries(
          Object.entries(proxies).map(([id, proxy]) => [`pillar/${id}.sls`, JSON.stringify({ proxy })]),
        ),
      },
    };
  });
  after(() => Promise.all([router?.close(), api?.close(), netconf?.close()]));
  const out = async (...words) => (await site.call(...words)).out;
  const refusal = async (...words) => (await site.fails(...words)).comment;

  it("masks the password that openCli was given, though pillar does not have it", async () => {
    const { diff } = await site.call("r1", "net.load_config", "text=ip ftp login Vault-Pw-7731", "test=True");
    assert.equal(diff.trim(), "+ip ftp login ********");
  });

  it("has commands, getters, config changes and backups from a session of openCli", async () => {
    assert.match((await out("r1", "net.cli", "show version"))["show version"], /r1 uptime/);
    assert.equal((await out("r1", "net.facts")).hostname, "r1");
    assert.match((await site.call("r1", "net.load_config", "text=ntp server 192.0.2.1")).diff, /^\+ntp/m);
    assert.deepEqual(await out("r1", "ntp.servers"), ["192.0.2.1"]);
    assert.equal((await out("r1", "net.backup")).version, 1);
    assert.match(await refusal("r1", "net.repin_host_key"), /needs the SSH login of a built-in proxy module/);
  });

  it("logs in a second time before it confirms a commit", async () => {
    await site.call("r1", "net.load_config", "text=archive\n path flash:kept");
    const { commit_id } = await site.call(
      "r1",
      "net.load_config",
      "text=ntp server 192.0.2.2",
      "revert_in=5m",
    );
    const before = router.logins;
    await site.call("r1", "net.confirm_commit", commit_id);
    assert.equal(router.logins, before + 1);
  });

  it("is kept from a change in a dry run, though its proxy module did not ask for that", async () => {
    assert.match(await refusal("r1", "dry.send", "configure terminal", "hostname x", "test=True"), /dry run/);
  });

  it("has net.facts from an HTTP API, and names what it lacks for the rest", async () => {
    assert.equal((await out("h1", "net.facts")).serial_number, "S1");
    assert.equal((await out("h1", "napalm.call", "get_facts")).model, "X1");
    assert.equal(await out("h1", "net.connected"), true);
    assert.match(await refusal("h1", "net.arp"), /net.arp is not supported .* no getter named arp/);
    assert.match(await refusal("h1", "net.cli", "show x"), /net.cli is not supported .* takes no commands/);
    assert.match(await refusal("h1", "net.backup"), /net.backup is not supported .* no config/);
    assert.match(await site.fails("h1", "cmd.run", "true"), /has no shell/);
    system = { ...SYSTEM, uptime: "long" };
    assert.match(await refusal("h1", "net.facts"), /wrong result: 'uptime' must be/);
  });

  it("lists only the modules that the device could serve, before a first login too", async () => {
    const has = async (id) => {
      const modules = await site.call(id, "sys.list_modules");
      return ["net", "bgp", "netmiko", "netconf"].filter((name) => modules.includes(name));
    };
    assert.deepEqual(await has("r1"), ["net", "bgp", "netmiko"]);
    assert.deepEqual(await has("n1"), ["net", "bgp", "netconf"]);
    assert.deepEqual(await has("down"), ["net"]);
    assert.match(
      await site.fails("down", "ntp.servers"),
      /it needs a device with cli or netconf, and the proxytype linux offers none/,
    );
  });

  it("says what is wrong with what device() returns", async () => {
    for (const [returned, problem] of [
      ["url", /acme_api.ts gave a wrong result: .*must be a mapping/],
      ["({ geters: {} })", /'geters' is not a known key. Did you mean 'getters'/],
      ["undefined", /acme_api.ts gave a wrong result/],
      ["({ cli: url })", /'cli' must be the session that openCli\(\) gave/],
      ["({ getters: { fact() {} } })", /'getters:fact' is not a known key. Did you mean 'facts'/],
      ["({ getters: { facts: {} } })", /'getters:facts' must be a function/],
      ["({ platform: 'nope' })", /there is no platform named nope/],
      // Another library's promise is waited for.
      ["({ then: (take) => take({ platform: 'late' }) })", /there is no platform named late/],
    ]) {
      const text = `export const init = () => "url"; export const device = (url) => ${returned};`;
      site.write({ "salt/_proxy/acme_api.ts": text });
      await site.call("h1", "saltutil.sync_all");
      assert.match(await refusal("h1", "net.facts"), problem);
    }
  });

  it("recognises a user's NETCONF platform by its capability, and runs its commands", async () => {
    assert.deepEqual(await site.call("n1", "grains.item", "os", "vendor"), { os: "acme_nc", vendor: "Acme" });
    assert.deepEqual(await out("n1", "net.cli", "show x"), { "show x": "x is up" });
    assert.match(await refusal("n1", "net.cli", "show y"), /refused "show y": no such/);
    assert.match(await refusal("n1", "dry.send", "show x", "test=True"), /refused in a dry run/);
    netconf.faults.get = () => "<data><alarm><alarm-text>hot</alarm-text></alarm></data>";
    assert.deepEqual(await site.call("n1", "alarms.of", "fan"), ["hot"]);
  });
});
