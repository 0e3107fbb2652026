import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { startRouter } from "../../src/lab/router/index.ts";
import { apiSettings, as } from "../support/api.ts";
import { checkLooks, MARKUP, rowsOf, sharedBrowser, shows } from "../support/browser.ts";
import { blockFor, LOGIN, packFiles, reachAll } from "../support/mixed-pack.ts";
import { freePort, sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

const LONG = "ams1-distribution-switch-with-a-very-long-name.example.net";
const RULES = {
  admin: [".*", "@runner", "@wheel"],
  helpdesk: [{ r1: ["test.ping", "net.*"] }],
};

describe("the console's fleet", function () {
  this.timeout(120_000);
  const open = sharedBrowser();
  const routers = {};
  const site = sharedSite(async () => {
    for (const hostname of ["r1", "r2", "r10", "r11"])
      routers[hostname] = await startRouter({ hostname, ...LOGIN });
    const blocks = {
      r1: blockFor(routers.r1),
      r2: blockFor(routers.r2),
      r10: blockFor(routers.r10, { username: "old", password: "not-the-one" }),
      r11: blockFor(routers.r11, { username: "old", password: "not-the-one" }),
      [LONG]: blockFor({ port: await freePort() }),
    };
    const files = packFiles(blocks);
    files[`pillar/own/${LONG.replaceAll(".", "/")}.sls`] = files[`pillar/own/${LONG}.sls`];
    return {
      ids: ["pack"],
      master: { ...(await apiSettings(RULES)), credential_brake_after: 2, nodegroups: { pair: "L@r1,r2" } },
      files: { ...files, "salt/top.sls": "base: {'*': [ntp]}", "salt/ntp.sls": NTP },
    };
  });
  const NTP = "ntp:\n  netconfig.managed:\n    - template_source: ntp server 192.0.2.123\n";
  before(() =>
    reachAll(site, { r1: "up", r2: "up", r10: "auth_failed", r11: "auth_failed", [LONG]: "down" }),
  );
  after(() => Promise.all(Object.values(routers).map((router) => router.close())));

  const lists = (page, wanted, width = 1) =>
    until(
      "the rows",
      async () => {
        const rows = (await rowsOf(page, "Devices")).map((row) => row.slice(0, width).join(" "));
        return (assert.deepEqual(rows, wanted), true);
      },
      30,
    );
  const search = (page, text) => page.getByLabel("Search devices").fill(text);

  it("puts what needs attention first, filters by it, and asks no device anything", async () => {
    await site.runner("drift.check", "r2");
    const jobs = Object.keys((await site.runner("jobs.list_jobs")).return);
    const page = await open(site, "admin");
    await lists(page, [`${LONG} Down`, "r1 Up", "r2 Up", "r10 Login refused", "r11 Login refused"], 2);
    await shows(page, "Credential of old blocked");
    assert.deepEqual(await page.locator(".fleet-attention .status").allInnerTexts(), [
      "1 device down",
      "2 devices refused the login",
      "Credential of old blocked",
      "1 device drifted",
    ]);
    assert.equal(await page.getByText("Could not load").count(), 0);
    await checkLooks(page, "fleet");
    const card = page.getByRole("group", { name: "Devices" });
    assert.equal(
      await card.evaluate((table) => table.scrollWidth - table.clientWidth),
      0,
      "reasons give way",
    );
    await page.getByRole("link", { name: "2 devices refused the login" }).click();
    await lists(page, ["r10", "r11"]);
    await page.reload();
    await lists(page, ["r10", "r11"]);
    await page.goBack();
    await lists(page, [LONG, "r1", "r2", "r10", "r11"]);
    await page.setViewportSize({ width: 375, height: 700 });
    const state = await page.getByRole("table").getByText("Login refused").first().boundingBox();
    assert.ok(state.x + state.width < 375 - 12, JSON.stringify(state));
    assert.deepEqual(Object.keys((await site.runner("jobs.list_jobs")).return), jobs);
  });

  it("searches by text, target, address and MAC, and says how it read the text", async () => {
    const mac = { mac: "00:1C:73:AA:BB:CC", interface: "Gi0/7", vlan: 20 };
    site.write({
      "salt/_modules/seen.ts": `export const macs = () => (${JSON.stringify({ result: true, out: [mac] })});`,
    });
    await site.call("r2", "saltutil.sync_modules");
    await site.call("r2", "mine.send", "net.mac", "mine_function=seen.macs");
    const page = await open(site, "admin");
    for (const [text, as, ids] of [
      ["R1", "text", ["r1", "r10", "r11"]],
      ["refused login", "text", ["r10", "r11"]],
      ["r?", "a glob of names", ["r1", "r2"]],
      ["r10, r2", "a list of names", ["r2", "r10"]],
      ["N@pair", "a node group", ["r1", "r2"]],
      ["127.0.0.0 255.0.0.0", "a prefix", [LONG, "r1", "r2", "r10", "r11"]],
      ["G@os:ios and r1*", "a compound target", ["r1"]],
    ]) {
      await search(page, text);
      await shows(page, `Read as ${as}.`);
      await lists(page, ids);
    }
    await shows(page, "Left out until the grains");
    const link = await page.getByRole("link", { name: "Run a function" }).getAttribute("href");
    assert.equal(link, "/app/jobs/run?tgt=r1&tgt_type=list");
    await search(page, "001c.73aa.bbcc");
    await lists(page, ["r2"]);
    const [place] = await rowsOf(page, "Ports");
    assert.deepEqual([place[0], place[1], place[4], place[5]], ["r2", "Gi0/7", mac.mac, "20"]);
    assert.match(place[6], /just now|ago/);
    await checkLooks(page, "fleet-mac");
    await search(page, "r1 and and");
    await shows(page, "a target must come before");
    await search(page, "nothing");
    await shows(page, "No device matches");
  });

  it("remembers its columns, shows a grain as text, and exports the rows as shown", async () => {
    await site.call(
      "r2",
      "grains.setvals",
      JSON.stringify({ note: MARKUP, api_password: "hunter2-hunter2" }),
    );
    const page = await open(site, "admin", "?columns=os&sort=-name&q=r%3F");
    await page.getByRole("button", { name: "Columns" }).click();
    await page.getByLabel("Any grain").fill("note, api_password");
    await page.keyboard.press("Enter");
    await shows(page, MARKUP);
    await checkLooks(page, "fleet-columns");
    await page.keyboard.press("Escape");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Export" }).click(),
    ]);
    const lines = readFileSync(await download.path(), "utf8")
      .trim()
      .split(/\r?\n/);
    assert.equal(lines[0], "name,state,os,grain:note,grain:api_password");
    assert.match(lines[1], /^r2,Up,ios,"<img .*",\*+$/);
    assert.deepEqual(lines.slice(2), ["r1,Up,ios,,"]);
    await page.goto("/app");
    await shows(page, MARKUP);
    await page.waitForURL(/columns=os%2Cgrain%3Anote/);
  });

  it("accepts only the ticked key, whose id is no glob, once for a double click", async () => {
    site.write({ "etc/master.d/keys.conf": "auto_accept: false" });
    const page = await open(site, "admin");
    const proxies = await Promise.all(["new*", "new1"].map((id) => site.startProxy(id, { wait: false })));
    await page.getByRole("button", { name: "2 keys waiting" }).click();
    const admin = await as(site, "admin");
    await shows(page, (await admin.get("/keys/new1")).body.return.minions_pre.new1);
    await page.getByRole("checkbox", { name: /^new\*/ }).check();
    await checkLooks(page, "fleet-keys");
    const sent = [];
    page.on("request", (request) => request.postData()?.includes("accept_dict") && sent.push(request));
    await page.getByRole("button", { name: "Accept 1 key" }).dblclick();
    await shows(page, "1 key waiting");
    await page.getByRole("link", { name: "new*", exact: true }).waitFor();
    assert.equal(sent.length, 1);
    assert.deepEqual((await admin.get("/keys")).body.return.minions_pre, ["new1"]);
    await Promise.all(proxies.map((proxy) => proxy.stop()));
    await admin.result({ client: "wheel", fun: "key.delete", match: "new*" });
    await lists(page, [LONG, "r1", "r2", "r10", "r11"]);
  });

  it("gives a user with no runner their own device, live, and vouches for nothing else", async () => {
    const page = await open(site, "helpdesk");
    await lists(page, ["r1 Up"], 2);
    await shows(page, "Not shown to helpdesk: drift, blocked credentials, waiting keys, plans to approve.");
    assert.doesNotMatch(await page.locator("main").innerText(), /r2|127\.0\.0\.1|No drift|No blocked/);
    await checkLooks(page, "fleet-limited");
    const asked = page.waitForRequest(/\/devices\?id=r1$/);
    await site.proxies.pack.stop("SIGKILL");
    await asked;
    await lists(page, ["r1 Proxy away"], 2);
    await site.startProxy("pack");
    await lists(page, ["r1 Up"], 2);
  });
});
