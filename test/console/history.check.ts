import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { apiSettings, as } from "../support/api.ts";
import { checkLooks, MARKUP, rowsOf, sharedBrowser, shows } from "../support/browser.ts";
import { PlanSite } from "../support/plans.ts";

const RULES = {
  admin: [".*", "@runner"],
  reader: [{ r1: ["net.backup"] }, "@backup"],
  nobody: ["test.ping"],
};
const PEM = [
  "-----BEGIN RSA PRIVATE KEY-----",
  "XYZZYAAAAAAAAAAAAAAA",
  "XYZZYBBBBBBBBBBBBBBB",
  "-----END RSA PRIVATE KEY-----",
];
const PORTS = Array.from({ length: 300 }, (_, at) => `interface Loopback${at}\n description port ${at}`);

describe("the console's history", function () {
  this.timeout(180_000);
  const open = sharedBrowser();
  let lab, site, plan;
  const byHand = (id, ...lines) => (lab.configure(id, ...lines), site.call(id, "net.backup"));
  const prints = (...lines) => {
    const text = ["Building configuration...", "!", "hostname big", ...lines, "end", ""].join("\n");
    lab.routers.big.faults.replies = { "show running-config": text };
    return site.call("big", "net.backup");
  };
  const entries = (page) => page.getByRole("list", { name: "Changes" }).getByRole("listitem");
  const halves = (page, kind) => page.locator(`.history-half.${kind} .history-text`).allTextContents();
  /** All that the page has been answered or has sent. */
  const traffic = (page) => {
    const texts = [];
    page.on("requestfinished", async (request) =>
      texts.push(request.postData(), await (await request.response())?.text().catch(() => "")),
    );
    return texts;
  };

  before(async () => {
    const master = { ...(await apiSettings(RULES)), keep_backups: 6 };
    lab = await PlanSite.start({ platforms: { r1: "ios", r2: "ios", big: "ios" }, master });
    site = lab.site;
    await byHand(
      "r1",
      "snmp-server community XYZZYold RO",
      "interface Loopback1",
      "description to the old core",
    );
    await byHand("r2", "snmp-server community XYZZYother RO");
    for (let at = 1; at <= 7; at++)
      await prints(
        "banner motd ^C",
        ...PEM,
        "^C",
        ...PORTS,
        `ntp server 192.0.2.${at}`,
        `alias exec x ${"a".repeat(40)}!`,
      );
    plan = await lab.plan("r*", "ntp server 192.0.2.50", `message=New NTP ${MARKUP}`, "ticket=CHG-1042");
    await lab.run("plan.apply", plan, "settle=0");
    await byHand(
      "r1",
      "no snmp-server community XYZZYold",
      "snmp-server community XYZZYnew RO",
      "interface Loopback1",
      `description to the new core ${MARKUP}`,
    );
  });
  after(() => lab?.close());

  it("lists a plan's versions as one change, with its diff at hand, and keeps the choices in the URL", async () => {
    const page = await open(site, "admin", "/history");
    const entry = entries(page).filter({ hasText: "CHG-1042" });
    // Each router prints a "!" after the new line.
    assert.match(await entry.innerText(), /r1, r2.*New NTP <img.*author.*Plan.*\+4/s);
    assert.equal(await entry.getByRole("link").getAttribute("href"), `/app/changes/plans/${plan}`);
    await entry.getByRole("button").click();
    await shows(entry, "ntp server 192.0.2.50");
    await checkLooks(page, "log");
    await page.getByLabel("Author").selectOption("author");
    await page.getByLabel("Target").fill("r2");
    await shows(entries(page), /^r2$/);
    await page.reload();
    await shows(entries(page), /^r2$/);
    assert.equal(await entries(page).count(), 1);
    await page.getByLabel("When").selectOption("Between…");
    await shows(entries(page), /^r2$/);
    await page.getByLabel("From").fill("2001-01-01T00:00");
    await page.getByLabel("To", { exact: true }).fill("2001-01-02T00:00");
    await shows(page, "No changes are recorded");
    await checkLooks(page, "log-empty");
    await page.goto("/app/history?limit=2");
    await shows(page, /the newest 2 of \d+ changes/);
  });

  it("shows versions side by side, a changed secret as a changed line, and no secret", async () => {
    const page = await open(site, "admin", "/history/devices");
    const seen = traffic(page);
    await page.getByRole("link", { name: "r1" }).click();
    await page.getByRole("link", { name: "Version 3" }).click();
    await shows(page, "the masked secret differs");
    assert.ok((await halves(page, "removed")).includes("snmp-server community ******** RO"));
    assert.ok((await halves(page, "added")).includes(` description to the new core ${MARKUP}`));
    assert.deepEqual((await page.locator(".removed mark").allTextContents()).sort(), ["********", "old"]);
    await checkLooks(page, "compare");
    await page.getByLabel("Of device").fill("r2");
    await shows(page, "From r2, version 2 to r1, version 3");
    assert.ok((await halves(page, "removed")).includes("hostname r2"));
    await page.goBack();
    await shows(page, "Version 1");
    await checkLooks(page, "versions");
    await page.getByRole("link", { name: "Version 1" }).click();
    await shows(page, "This is the first version");
    assert.doesNotMatch(seen.join(), /XYZZY/);
  });

  it("folds what is the same, and says what is no longer kept or was never stored", async () => {
    const page = await open(site, "admin", "/history/devices/big?view=compare");
    await page.getByRole("button", { name: /Show \d+ unchanged lines/ }).click();
    await shows(page, "hostname big");
    assert.ok((await page.locator(".history-row").count()) < 150);
    await checkLooks(page, "unfolded");
    for (const [path, text] of [
      ["big?version=1", "Version 1 of big is not kept"],
      ["big?version=2", "The versions before this one are no longer kept"],
      ["big", "Only 6 of 7 versions are still kept"],
      ["r9", "There is no backup of r9"],
    ]) {
      await page.goto(`/app/history/devices/${path}`);
      await shows(page, text);
    }
  });

  it("leads from a line's blame to its change, and saves the masked text", async () => {
    const page = await open(site, "admin", "/history/devices/r1?view=blame");
    await shows(page, "ntp server 192.0.2.50");
    await checkLooks(page, "blame");
    const saving = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download masked text" }).click();
    assert.equal((await saving).suggestedFilename(), "r1-v3-masked.txt");
    assert.equal(readFileSync(await (await saving).path(), "utf8"), await lab.run("backup.show", "r1"));
    await page
      .locator(".history-row", { hasText: "192.0.2.50" })
      .getByRole("link", { name: /author/ })
      .click();
    await shows(page, "From r1, version 1 to r1, version 2");
  });

  it("searches, leads to the line, and survives a bad or slow pattern", async () => {
    const page = await open(site, "admin", "/history/search?regex=1");
    const search = async (pattern) => {
      await page.getByLabel("Text to find").fill(pattern);
      await page.keyboard.press("Enter");
    };
    await search("(unclosed");
    await shows(page, "Could not load the matches");
    await search("(a+)+$");
    await shows(page, "a regular expression was stopped");
    await search(String.raw`NTP \w+`);
    await shows(page, "3 lines on 3 devices");
    assert.deepEqual(await page.locator("mark").allTextContents(), Array(3).fill("ntp server"));
    assert.doesNotMatch(page.url(), /NTP/);
    await checkLooks(page, "search");
    await page.getByRole("link", { name: "big", exact: true }).click();
    await shows(page.locator(".history-row[aria-current]"), "ntp server 192.0.2.7");
    await checkLooks(page, "text");
    await page.goBack();
    await shows(page, "3 lines on 3 devices");
  });

  it("shows a limited user their own devices alone, live", async () => {
    const events = await (await as(site, "reader")).listen("?tag=salt/backup/*");
    const page = await open(site, "reader", "/history");
    await shows(page, "CHG-1042");
    const count = await entries(page).count();
    await byHand("r2", "ntp server 192.0.2.60");
    await byHand("r1", "ntp server 192.0.2.60");
    await entries(page).nth(count).waitFor();
    assert.doesNotMatch(await page.getByRole("main").innerText(), /r2|big/);
    await events.hears("salt/backup/r1/stored");
    assert.deepEqual(
      events.events.map(({ data }) => [data.id, data.version]),
      [["r1", 4]],
    );
    await page.getByRole("link", { name: "Devices" }).click();
    await shows(page, "Last read");
    assert.deepEqual(
      (await rowsOf(page, "Devices with backups")).map(([id]) => id),
      ["r1"],
    );
    await page.goto("/app/history/devices/r1?view=compare&with=r2");
    await shows(page, "may not see the history of r2");
    assert.equal(await page.getByRole("button", { name: /^Restore/ }).getAttribute("aria-disabled"), "true");
    await shows(await open(site, "nobody", "/history"), "nobody may not see the changes");
  });

  it("makes one plan of a restore, which changes nothing until it is applied", async () => {
    const page = await open(site, "admin", "/history/devices/r1?view=text&version=1");
    const seen = traffic(page);
    await page.getByRole("button", { name: "Restore version 1" }).click();
    await checkLooks(page, "restore");
    await page.getByRole("button", { name: "Create a plan for 1 device" }).dblclick();
    await page.waitForURL(/changes\/plans\//);
    const made = Object.entries(await lab.run("plan.list")).filter(([, { fun }]) => fun === "net.restore");
    assert.deepEqual(
      made.map(([id]) => id),
      [page.url().split("/").at(-1)],
    );
    assert.equal(lab.having("XYZZYnew"), "r1");
    assert.doesNotMatch(seen.join(), /XYZZY/);
    await lab.run("plan.apply", made[0][0], "settle=0");
    assert.deepEqual([lab.having("XYZZYold"), lab.having("XYZZYnew")], ["r1", ""]);
  });
});
