import assert from "node:assert/strict";
import { apiSettings, as } from "../support/api.ts";
import { checkLooks, MARKUP, rowsOf, sharedBrowser, shows } from "../support/browser.ts";
import { faultSite } from "../support/plan-faults.ts";
import { PEER, peer } from "../support/plans.ts";
import { freePort } from "../support/site.ts";
import { until } from "../support/wait.ts";

const EVERYTHING = [".*", "@runner", "@wheel"];
const READER = [{ r1: ["net.load_config"] }, { "@runner": ["plan.list", "plan.show"] }];

describe("the console's changes", function () {
  this.timeout(120_000);
  const open = sharedBrowser();
  const master = {};
  before(async () => {
    const users = { alice: EVERYTHING, bob: EVERYTHING, reader: READER };
    Object.assign(master, await apiSettings(users, { port: await freePort() }));
  });
  const lab = faultSite({ kinds: { r1: "ios", r2: "timed", r3: "eos" }, master });
  const button = (within, name) => within.getByRole("button", { name, exact: true });
  const openPlan = (user, id) => open(lab.site, user, `/changes/plans/${id}`);
  const whyNot = (within, name) =>
    button(within, name).and(within.locator("[aria-disabled=true]")).getAttribute("title");
  const badge = (page, text) => shows(page.locator(".page-title"), new RegExp(`^${text}$`));
  const actions = async (id) => (await lab.run("plan.audit", id)).map(({ action }) => action);

  async function apply(page, count, options, name) {
    await button(page, "Apply").click();
    for (const [label, value] of Object.entries(options)) await page.getByLabel(label).fill(value);
    if (name) await checkLooks(page, name);
    await button(page, `Apply to ${count}`).dblclick();
  }

  it("takes a plan from its form through approval to each device and guard, and back", async () => {
    for (const id of ["r1", "r2"]) lab.configure(id, "ntp server 192.0.2.9", "end", "write memory");
    const page = await open(lab.site, "alice", "/changes");
    await shows(page, "No plans yet");
    await page.getByRole("link", { name: "New plan" }).click();
    await page.getByLabel("Target").fill("r*");
    await page.getByLabel("Config", { exact: true }).fill("no ntp server 192.0.2.9\nntp server 192.0.2.1");
    await page.getByLabel("Message").fill(MARKUP);
    await page.getByText("More arguments").click();
    await page.getByLabel("Arguments").fill("min_approvals=1");
    await shows(page, "3 devices:");
    await checkLooks(page, "new-plan");
    await button(page, "Create a plan for 3 devices").dblclick();
    await badge(page, "Needs approval");
    const [id, ...others] = Object.keys(await lab.run("plan.list"));
    assert.deepEqual(others, []);
    assert.match(await whyNot(page, "Approve"), /its author/);
    assert.match(await whyNot(page, "Apply"), /needs 1 approval/);
    const pair = page.getByRole("region", { name: "2 devices" });
    assert.deepEqual(await pair.locator(".diff-lines .removed").allTextContents(), ["-ntp server 192.0.2.9"]);
    await shows(page, "No timer on 1 device");
    await checkLooks(page, "review");

    const second = await open(lab.site, "bob", "/changes");
    await shows(second, "Needs your approval");
    assert.deepEqual(Object.keys((await lab.as("bob", "plan.list", "to_approve=True")).return), [id]);
    assert.deepEqual(Object.keys((await lab.as("alice", "plan.list", "to_approve=True")).return), []);
    await second.getByRole("link", { name: MARKUP }).click();
    await button(second, "Approve").click();
    await button(second, "Approve for 3 devices").click();
    await badge(page, "Ready to apply");

    const loads = [];
    second.on(
      "request",
      (request) => request.postData()?.includes("plan.show") && loads.push(request.postData()),
    );
    await apply(page, "3 devices", { "Settle time": "3", "At a time": "2" });
    await shows(second, /Settling, \d s left/);
    await shows(second, "Watching 1");
    assert.ok(
      loads.length > 0 && loads.every((body) => body.includes("brief")),
      "the diffs are not loaded again",
    );
    await page.close();
    await second.reload();
    await badge(second, "Applied");
    const rows = await rowsOf(second, "Devices");
    assert.deepEqual(
      rows.map(([device, state, bgp, , , login]) => [device, state, bgp, login].join()),
      ["r1", "r2", "r3"].map((device) => `${device},Applied,Passed,Passed`),
    );
    assert.equal(lab.having("192.0.2.1", "startup"), "r1 r2 r3");
    assert.equal((await actions(id)).filter((action) => action === "started").length, 1);

    await button(second, "Revert").click();
    await button(second, "Revert 3 devices").click();
    await badge(second, "Reverted");
    assert.deepEqual([lab.having("server 192.0.2.1"), lab.having("192.0.2.9")], ["", "r1 r2"]);
    await second.getByRole("link", { name: "Audit trail" }).click();
    await shows(second, "Revert started");
    await second.goBack();
    await shows(second, "3 reverted");
  });

  it("shows which guard took a change back, and that the plan failed", async () => {
    const page = await openPlan(
      "bob",
      await lab.plan("r*", peer("remote-as 64501"), "message=Move the peer"),
    );
    await apply(page, "3 devices", { "Settle time": "0" });
    await badge(page, "Failed");
    await page.reload();
    await shows(page, `It lost bgp:${PEER}`);
    const rows = await rowsOf(page, "Devices");
    assert.deepEqual(
      rows.map(([, state, bgp, , , login]) => [state, bgp, login].join()),
      ["Taken back after a loss,Lost,Not checked", "Not attempted,,", "Not attempted,,"],
    );
    await checkLooks(page, "failed");
    await lab.allUp();
  });

  it("keeps a refusal, offers a refresh, and has the reviewer look again at what has changed", async () => {
    const id = await lab.plan("r[12]", "ntp server 192.0.2.21\nntp server 192.0.2.22");
    const { digest } = await lab.run("plan.show", id);
    const page = await openPlan("bob", id);
    lab.configure("r2", "ntp server 192.0.2.22", "end");
    await apply(page, "2 devices", {}, "apply");
    await badge(page, "Stale");
    await page.reload();
    await shows(page, "did not go through. Nothing was sent to any device");
    await shows(page, "Changed there meanwhile");
    if (process.env.SCREENSHOTS) await checkLooks(page, "stale");
    assert.match(await whyNot(page, "Apply"), /Refresh it first/);
    await button(page, "Refresh").click();
    await button(page, "Refresh on 2 devices").click();
    await shows(page, "The change now differs on r2");
    assert.match(await whyNot(page, "Approve"), /Review it again/);
    await button(page, "Review it again").click();

    await button(page, "Approve").click();
    lab.configure("r1", "ntp server 192.0.2.21", "end");
    await lab.run("plan.refresh", id);
    await shows(page, "The plan changed while this was open");
    await page.getByLabel("Comment").press("Enter");
    assert.match(await lab.fails("plan.apply", id, `digest=${digest}`), /now has the digest/);
    assert.deepEqual(await actions(id), ["created", "refused", "refreshed", "refreshed"]);
    await button(page, "Cancel").click();
    await button(page, "Reject").click();
    await button(page, "Reject the plan").click();
    await badge(page, "Rejected");
  });

  it("tells changes apart that differ only in a masked secret", async () => {
    const source = "snmp-server community {{ 'Zq81xv' if grains.id == 'r1' else 'Kd47pw' }} RO";
    const plan = await lab.run("plan.create", "r[12]", "net.load_template", `template_source=${source}`);
    assert.equal(plan.devices.r1.diff, plan.devices.r2.diff);
    const page = await openPlan("bob", plan.id);
    await shows(page, "These are 2 different changes");
    assert.doesNotMatch(await page.locator(".changes-review > :first-child").innerText(), /Zq81xv|Kd47pw/);
    const same = await lab.run("plan.show", await lab.plan("r[12]", "snmp-server community Zq81xv RO"));
    assert.deepEqual([same.devices.r1.variant, same.devices.r2.variant], [1, 1]);
  });

  it("does not show a revert that was refused on a device as done", async () => {
    const id = await lab.plan("r1", "interface Loopback7\n description first");
    await lab.run("plan.apply", id, "settle=0");
    lab.configure("r1", "interface Loopback7", "description second", "end");
    const page = await openPlan("bob", id);
    await button(page, "Revert").click();
    await button(page, "Revert 1 device").click();
    await shows(page, "The last revert, by bob, did not go through. It was not taken back on r1.");
  });

  it("gives a limited user their own plans, live, and says what they may not do", async () => {
    const [own, other] = [
      await lab.plan("r1", "ntp server 192.0.2.31"),
      await lab.plan("r2", "ntp server 192.0.2.31"),
    ];
    const page = await open(lab.site, "reader", "/changes");
    await page.getByRole("link", { name: own }).waitFor();
    assert.equal(await page.getByRole("link", { name: other }).count(), 0);
    await checkLooks(page, "plans");
    await page.getByRole("link", { name: own }).click();
    assert.equal(await whyNot(page, "Apply"), "reader has no rule for plan.apply.");
    const stream = await (await as(lab.site, "reader")).listen("?tag=salt/plan*");
    for (const id of [other, own]) await lab.run("plan.reject", id);
    await badge(page, "Rejected");
    await stream.hears(`salt/plan_changed/${own}`);
    assert.ok(!stream.text.includes(other));
    await page.getByRole("link", { name: "Audit trail" }).click();
    await shows(page, "reader may not see the audit trail");
    await page.goto(`/app/changes/plans/${other}`);
    await shows(page, "reader may not see the plan");
  });

  it("checks for drift, and plans for the chosen devices", async () => {
    await lab.site.write({
      "salt/top.sls": "base: {'r*': [ntp]}",
      "salt/ntp.sls": "ntp:\n  netconfig.managed:\n    - template_source: ntp server 192.0.2.41\n",
    });
    lab.configure("r3", "ntp server 192.0.2.41", "end");
    const page = await open(lab.site, "alice", "/changes/drift");
    await shows(page, "No device has been checked");
    await button(page, "Check now").click();
    await page.getByLabel("Target").fill("r3");
    await button(page, "Check 1 device").click();
    await shows(page, "No finding for 2 devices: r1, r2");
    await button(page, "Check now").click();
    await page.getByLabel("Target").fill("r*");
    await button(page, "Check 3 devices").click();
    await shows(page, "2 drifted");
    assert.equal(await page.getByText("No finding for").count(), 0);
    await shows(page, "1 clean");
    await checkLooks(page, "drift");
    await page.getByLabel("Include r1").uncheck();
    await button(page, "Plan for 1 device").click();
    await button(page, "Create a plan for 1 device").click();
    await badge(page, "Ready to apply");
    const { devices } = await lab.run("plan.show", new URL(page.url()).pathname.split("/").at(-1));
    assert.deepEqual(Object.keys(devices), ["r2"]);
  });

  it("plans SLS files, and a template with its variables and a check", async () => {
    await lab.site.write({
      "salt/one.sls": "one:\n  netconfig.managed:\n    - template_source: ntp server 192.0.2.61\n",
      "salt/one.jinja": "ntp server {{ server }}",
    });
    const page = await open(lab.site, "alice", "/changes/new?tgt=r3&from=sls");
    await page.getByLabel("SLS names").fill("one");
    await button(page, "Create a plan for 1 device").click();
    await shows(page, "+ntp server 192.0.2.61");
    await page.goBack();
    await page.getByText("Template", { exact: true }).click();
    await page.getByLabel("Template file").fill("salt://one.jinja");
    for (const fold of [/^Guards:/, "More arguments"]) await page.locator("summary").getByText(fold).click();
    await page.getByLabel("Arguments").fill("server=192.0.2.62");
    await page.getByLabel("LLDP neighbours").uncheck();
    await page.getByLabel("Checks").fill("test.false");
    await button(page, "Create a plan for 1 device").click();
    await shows(page, "+ntp server 192.0.2.62");
    await shows(page, "left out: LLDP neighbours");
    await apply(page, "1 device", { "Settle time": "5000" });
    await shows(page.getByRole("dialog"), /settle.*1,?200/);
    await page.getByLabel("Settle time").fill("0");
    await button(page, "Apply to 1 device").click();
    await badge(page, "Failed");
    assert.deepEqual((await rowsOf(page, "Devices"))[0].slice(2, 6), [
      "Passed",
      "Passed",
      "Not checked",
      "Lost",
    ]);
  });

  it("leads from a plan that failed back to its form, with what was typed", async () => {
    const page = await open(lab.site, "alice", "/changes/new?tgt=r[12]&from=template");
    await page.getByLabel("Template file").fill("salt://absent.jinja");
    await page.getByLabel("Ticket").fill("CHG-7");
    await button(page, "Create a plan for 2 devices").click();
    await page.getByRole("link", { name: "Plan again" }).click();
    await shows(page, "2 devices: r1, r2");
    assert.equal(await page.getByLabel("Template file").inputValue(), "salt://absent.jinja");
    assert.equal(await page.getByLabel("Ticket").inputValue(), "CHG-7");
    assert.doesNotMatch(page.url(), /absent/);
  });

  it("shows a stop and a killed master as such, and goes on from there", async () => {
    const page = await openPlan(
      "bob",
      await lab.plan("r*", "ntp server 192.0.2.51", "message=New NTP server"),
    );
    await apply(page, "3 devices", { "Settle time": "3" });
    await shows(page, "1 settling");
    await button(page, "Stop").click();
    await button(page, "Stop the plan").click();
    await badge(page, "Interrupted");
    await page.reload();
    await shows(page, "Stopped by bob");
    assert.equal(lab.having("192.0.2.51"), "r1");

    await apply(page, "2 devices", {});
    await shows(page, "1 settling");
    if (process.env.SCREENSHOTS) await page.screenshot({ path: process.env.SCREENSHOTS + "/live.png" });
    await lab.site.master.stop("SIGKILL");
    await badge(page, "Last seen: applying");
    await lab.site.startMaster();
    await shows(page, "was cut off: its master stopped");
    await badge(page, "Interrupted");
    await until("r2's turn to end", () => lab.having("192.0.2.51", "startup") === "r1 r2");
    await shows(page, "2 applied");
    assert.equal(await page.locator(".loaded .icon-busy").count(), 0);
  });
});
