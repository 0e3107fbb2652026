import assert from "node:assert/strict";
import { startReplay } from "../support/replay.ts";
import { sharedSite } from "../support/site.ts";

/** A switch that keeps global lines only, and refuses any with "bogus" in it. */
function nexus() {
  const device = { lines: new Set(["hostname n1"]), saves: 0, entries: 0, isConfiguring: false };
  const answer = (line) => {
    if (line === "show running-config")
      return [
        "!Command: show running-config",
        `!Time: ${Math.random()}`,
        "",
        "version 10.4(5) Bios:version 01.09",
        ...device.lines,
        "",
      ];
    if (line === "copy running-config startup-config") {
      device.saves++;
      return [
        "[########################################] 100%",
        "Copy complete, now saving to disk (please wait)...",
        "Copy complete.",
      ];
    }
    if (line === "configure terminal" || line === "end") {
      device.isConfiguring = line !== "end";
      device.entries += Number(device.isConfiguring);
    } else if (device.isConfiguring ? line.includes("bogus") : line.startsWith("show"))
      return ["      ^", "% Invalid command at '^' marker."];
    else if (device.isConfiguring && line.startsWith("no ")) device.lines.delete(line.slice(3));
    else if (device.isConfiguring && line) device.lines.add(line);
    return [];
  };
  const reply = (line) =>
    [line, ...answer(line), device.isConfiguring ? "n1(config)# " : "n1# "].join("\r\n");
  return { device, script: { login: ["n1# "], reply: (line) => [reply(line)] } };
}

describe("config changes on NX-OS", () => {
  const { device, script } = nexus();
  let server;
  const site = sharedSite(async () => {
    server = await startReplay(script);
    const proxy = {
      proxytype: "cli",
      platform: "nxos",
      host: "127.0.0.1",
      port: server.port,
      username: "a",
      password: "secret",
    };
    return { files: { "pillar/common.sls": JSON.stringify({ proxy }) } };
  });
  after(() => server.close());

  it("try, push, save, change nothing the second time, undo a refused push, and roll back", async () => {
    const load = async (text, ...words) =>
      (await site.job("r1", "net.load_config", `text=${text}`, ...words)).return;
    assert.deepEqual([(await load("feature lldp", "test=True")).diff, device.entries], ["+feature lldp", 0]);
    assert.deepEqual([(await load("feature lldp")).diff, device.saves], ["+feature lldp", 1]);
    assert.deepEqual([(await load("feature lldp")).already_configured, device.entries], [true, 1]);
    const { result, applied, undone } = await load("feature bgp\nfeature bogus\nfeature ospf");
    assert.deepEqual([result, applied, undone], [false, ["feature bgp"], true]);
    await site.call("r1", "net.rollback");
    assert.deepEqual([...device.lines], ["hostname n1"]);
  });
});
