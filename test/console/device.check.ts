import assert from "node:assert/strict";
import { checkLooks, MARKUP, rowsOf, sharedBrowser, shows } from "../support/browser.ts";
import { deviceSite, ODD_ID, SECRET } from "../support/device-site.ts";
import { blockOf, LOGIN } from "../support/routers.ts";
import { until } from "../support/wait.ts";

describe("the console's Device view", function () {
  this.timeout(120_000);
  const browse = sharedBrowser();
  const lab = deviceSite();
  const open = (user, path) => browse(lab.site, user, `/devices/${path}`);
  const toTab = (page, name) => page.getByRole("main").getByRole("link", { name, exact: true }).click();
  const jobCount = async (fun = "*") =>
    Object.keys(await lab.site.json("brine-run", "jobs.list_jobs", `search_function=${fun}`)).length;
  const setHidden = (page, isHidden) =>
    page.evaluate(
      `Object.defineProperty(document, "hidden", { value: ${isHidden}, configurable: true });
       document.dispatchEvent(new Event("visibilitychange"))`,
    );

  it("plots a port's traffic with no job on record, and only while the page is seen", async () => {
    lab.r1.console("interface GigabitEthernet4", `description ${MARKUP}`);
    const before = await jobCount();
    lab.r2.commands.length = 0;
    const page = await open("admin", "r1/ports?every=2");
    await page.getByRole("link", { name: "GigabitEthernet4" }).click();
    const latest = page.getByRole("group", { name: "Latest rates" });
    await shows(latest, /^[\d.]+ Mbit\/s$/);
    const row = (await rowsOf(page, "Ports")).find(([name]) => name === "GigabitEthernet4");
    assert.deepEqual(row.slice(1, 4), ["Up", "1 Gbit/s", MARKUP]);
    assert.match(row.slice(4).join("|"), /^[\d.]+\/\d+\|[\d.]+ Mbit\/s\|[\d.]+ Mbit\/s\|0$/);
    await checkLooks(page, "ports");

    await setHidden(page, true);
    const asked = [];
    page.on("request", (request) => request.url().includes("/readings/") && asked.push(request.url()));
    await page.waitForTimeout(3000);
    assert.deepEqual(asked, []);
    await setHidden(page, false);
    await until("a new reading", () => asked.length > 0);

    await page.reload();
    await shows(page, "Traffic on GigabitEthernet4");
    await page.goBack();
    await shows(page, "Choose a port");
    assert.equal(await jobCount(), before);
    assert.deepEqual(lab.r2.commands, []);
  });

  it("shows neighbours, BGP, the schedule with its layers, and jobs", async () => {
    await lab.site.call("r1", "schedule.modify", "poll", "minutes=10");
    await lab.site.call("r1", "schedule.run_job", "poll");
    const page = await open("admin", "r1/schedule");
    await shows(page, "Succeeded");
    assert.deepEqual((await rowsOf(page, "Scheduled jobs"))[0].slice(0, 3), [
      "poll",
      "test.echo",
      "every 10 min",
    ]);
    const minutes = (await rowsOf(page, "Settings")).find(([name]) => name === "minutes");
    assert.deepEqual(minutes, ["minutes", "10", "Runtime edit", "5 (Pillar)"]);
    await checkLooks(page, "schedule");
    await toTab(page, "BGP");
    await shows(page, "Established");
    await checkLooks(page, "bgp");
    await toTab(page, "Jobs");
    await shows(page, "schedule.modify");
    await toTab(page, "Neighbours");
    const link = page.getByRole("table", { name: "LLDP" }).getByRole("link", { name: "r2" });
    await link.waitFor();
    await checkLooks(page, "neighbours");
    await link.click();
    await page.getByRole("heading", { name: "r2" }).waitFor();
  });

  it("refreshes pillar once, after showing what would change", async () => {
    const page = await open("admin", "r1/pillar");
    await page.getByRole("searchbox").fill("community");
    await shows(page, "community: ********");
    await page.getByRole("searchbox").fill("");
    lab.setPillar({ ntp: ["192.0.2.9"], motd: MARKUP });
    await page.getByRole("button", { name: "Refresh…" }).click();
    await shows(page.getByRole("dialog"), MARKUP);
    await checkLooks(page, "refresh");
    await page.getByRole("button", { name: "Refresh 1 device" }).dblclick();
    await shows(page, "The pillar that you saw is in effect");
    await shows(page, "- 192.0.2.9");
    await checkLooks(page, "pillar");
    assert.equal(await jobCount("saltutil.refresh_pillar"), 1);
    for (const secret of [SECRET, LOGIN.password]) assert.ok(!(await page.content()).includes(secret));
  });

  it("never says that the user got what they saw if a secret changed again", async () => {
    const page = await open("admin", "r1/pillar");
    const setSecret = (community) => lab.setPillar({ snmp: { community } });
    const confirm = page.getByRole("button", { name: "Refresh 1 device" });
    setSecret("first-secret");
    await page.getByRole("button", { name: "Refresh…" }).click();
    await shows(page.getByRole("dialog"), "snmp:community");
    setSecret("second-secret");
    await confirm.click();
    await shows(page, "so nothing was refreshed");
    assert.equal(await lab.site.call("r1", "pillar.get", "snmp:community"), SECRET);
    // Now after the last look, and before the minion fetches it.
    await page.route("/", (route) => {
      if (route.request().postData().includes("saltutil.refresh_pillar")) setSecret("third-secret");
      return route.continue();
    });
    await confirm.click();
    await shows(page, "what is in effect is not what you saw");
  });

  it("warns of a pillar that moves the device, and does not offer one that fails", async () => {
    const page = await open("admin", "r1/pillar");
    lab.setPillar({ proxy: blockOf(lab.r2) });
    await page.getByRole("button", { name: "Refresh…" }).click();
    await shows(page, "moves the minion to another endpoint");
    await shows(page, `port ${lab.r2.port}`);
    await checkLooks(page, "move");
    await page.getByRole("button", { name: "Cancel" }).click();
    lab.site.write({ "pillar/common.sls": "ntp: {{ missing.name }}\n" });
    await page.getByRole("button", { name: "Refresh…" }).click();
    await shows(page, "A refresh would fail");
    assert.ok(await page.getByRole("button", { name: "Refresh 1 device" }).isDisabled());
    lab.setPillar();
  });

  it("takes an id as it is, and says calmly what a platform lacks", async () => {
    const page = await open("admin", `${encodeURIComponent(ODD_ID)}/bgp`);
    await shows(page, "cannot read BGP sessions on this platform");
    assert.equal(await page.getByRole("alert").count(), 0);
    await toTab(page, "Pillar");
    await page.getByRole("button", { name: "Refresh…" }).click();
    await shows(page, "No value would change");
    await page.getByRole("button", { name: "Refresh 1 device" }).click();
    await shows(page, "The pillar that you saw is in effect");
  });

  it("shows a limited user the parts that they may see, and no other device", async () => {
    const page = await open("helpdesk", "r1/ports");
    await shows(page, "GigabitEthernet4");
    await shows(page, "may not run net.interfaces_counters");
    await toTab(page, "Pillar");
    await shows(page, "helpdesk may not see the pillar");
    assert.ok(await page.getByRole("button", { name: "Refresh…" }).isDisabled());
    await toTab(page, "Overview");
    await shows(page, "helpdesk may not see the facts");
    await shows(page.getByRole("list", { name: "Connection changes" }), "Up");
    await checkLooks(page, "limited");
    const texts = [];
    for (const id of ["r2", "r9"]) {
      await page.goto(`/app/devices/${id}/ports`);
      await shows(page, "There is no such device");
      texts.push((await page.getByRole("main").innerText()).replace(id, ""));
    }
    assert.equal(texts[0], texts[1]);
  });

  it("says what is wrong with a device, shows what the master knows, and recovers with it", async () => {
    await lab.site.call("r2", "net.backup");
    const page = await open("admin", "r2");
    await shows(page, "Uptime");
    await shows(page, "Version 1");
    lab.r2.faults.handshake = "reset";
    lab.r2.dropSessions();
    await shows(page, "r2 cannot be reached");
    await shows(page, "Out of date");
    await page.reload();
    await shows(page, "the grains that its proxy last reported");
    await shows(page, "Version 1");
    await checkLooks(page, "down");
    await toTab(page, "Ports");
    await shows(page, "Not read, since it is down");
    delete lab.r2.faults.handshake;
    await shows(page, "GigabitEthernet5");
    await lab.site.proxies.pack.stop();
    await shows(page, "r2 has no proxy connected");
    await toTab(page, "Pillar");
    await shows(page, "proxytype: cli");
  });
});
