import assert from "node:assert/strict";
import { apiSettings, as } from "../support/api.ts";
import { logIn, sharedBrowser, shows } from "../support/browser.ts";
import { faultSite } from "../support/plan-faults.ts";
import { until } from "../support/wait.ts";

const EVERYTHING = [".*", "@runner", "@wheel"];

describe("the console, when things go wrong around it", function () {
  this.timeout(90_000);
  const open = sharedBrowser();
  const master = {};
  before(async () => Object.assign(master, await apiSettings({ alice: EVERYTHING, bob: EVERYTHING })));
  const lab = faultSite({ kinds: { r1: "ios" }, master });
  const button = (page, name) => page.getByRole("button", { name, exact: true });
  const isLive = (page) => shows(page.getByRole("banner"), /^Live$/);

  it("keeps a tab up to date while the tab that held the stream is frozen", async () => {
    const first = await open(lab.site, "alice", "/nowhere");
    await isLive(first);
    const second = await first.context().newPage();
    await second.goto("/app");
    await shows(second, "or plans to approve");
    const tools = await first.context().newCDPSession(first);
    await tools.send("Debugger.enable");
    await tools.send("Debugger.pause");
    await lab.plan("r1", "ntp server 192.0.2.1", "min_approvals=1");
    await shows(second, "1 plan to approve");
    await tools.send("Debugger.disable");
    await first.getByRole("link", { name: "Go to the fleet" }).click();
    await shows(first, "1 plan to approve");
    await lab.plan("r1", "ntp server 192.0.2.2", "min_approvals=1");
    for (const page of [first, second]) {
      await shows(page, "2 plans to approve");
      await isLive(page);
    }
  });

  it("does not offer a run again when a reverse proxy gave up waiting for its answer", async () => {
    const page = await open(lab.site, "alice", "/jobs/run?tgt=r1&fun=net.save_config");
    await page.getByRole("button", { name: /^Run (on 1 device|for real)…$/ }).click();
    await button(page, "Run on 1 device").waitFor();
    let sent = 0;
    await page.route("**/functions/start", async (route) => {
      sent++;
      await route.fetch();
      await route.fulfill({ status: 504, body: "Gateway Timeout" });
    });
    await button(page, "Run on 1 device").click();
    await shows(page, "It may have been done already");
    await button(page, "Run on 1 device").click({ force: true });
    await button(page, "Close").click();
    assert.equal(sent, 1);
  });

  it("says that a plan may exist when the login ends while it is made", async () => {
    const page = await open(lab.site, "alice", "/changes/new?tgt=r1");
    await page.getByLabel("Config", { exact: true }).fill("ntp server 192.0.2.3");
    await page.route(
      (url) => url.pathname === "/",
      async (route) => {
        const response = await route.fetch();
        await page.context().request.post("/logout");
        await route.fulfill({ response });
      },
      { times: 1 },
    );
    await button(page, "Create a plan for 1 device").click();
    await logIn(page, "alice");
    await shows(page, "The plan may have been created");
  });

  it("tells ages by the master's clock when the browser's is hours behind", async () => {
    const id = await lab.plan("r1", "ntp server 192.0.2.4");
    const page = await open(lab.site, "alice", "/nowhere");
    await page.clock.setSystemTime(Date.now() - 5 * 3_600_000);
    await page.goto(`/app/changes/plans/${id}`);
    assert.match(await page.locator("time").first().innerText(), /^(just now|\d+ s ago)$/);
  });

  it("shows a line of a megabyte a part at a time, and says how much is left", async () => {
    lab.site.write({ "salt/_modules/big.ts": `export const line = () => "x".repeat(1e6);` });
    await lab.site.call("r1", "saltutil.sync_modules");
    const alice = await as(lab.site, "alice");
    const { jid } = await alice.result({ client: "local_async", tgt: "r1", fun: "big.line" });
    const page = await open(lab.site, "alice", `/jobs/${jid}`);
    await button(page, "Show 100,000 of 990,000 more characters").click();
    await shows(page, "of 890,000 more characters");
    await page.getByRole("radio", { name: "Table" }).check();
    await shows(page.getByRole("table"), /^x{2000}…$/);
  });

  it("tells no listener what was searched for in the backups", async () => {
    const stream = await (await as(lab.site, "bob")).listen("?tag=salt/run/*");
    const alice = await as(lab.site, "alice");
    await alice.result({ client: "runner", fun: "backup.search", kwarg: { pattern: "old-c0mmunity" } });
    await until("both", () => stream.events.filter(({ data }) => /search/.test(data.fun)).length === 2);
    assert.doesNotMatch(stream.text, /c0mmunity/);
  });
});
