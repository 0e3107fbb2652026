import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { startRouter } from "../../src/lab/router/index.ts";
import { apiSettings, as } from "../support/api.ts";
import { checkLooks, MARKUP, rowsOf, sharedBrowser, shows } from "../support/browser.ts";
import { blockOf, locations, LOGIN } from "../support/routers.ts";
import { sharedSite } from "../support/site.ts";
import { until } from "../support/wait.ts";

const MODULE = `
  import { existsSync } from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  import { __opts__, fn } from "brine";
  export const show = fn(
    { doc: "Returns its arguments.", readOnly: true,
      params: { text: "text", items: "list?", password: "text?", rest: "*text", more: "**" } },
    ({ password, ...others }) => ({ ...others, length: password?.length ?? 0 }));
  export const held = fn({ doc: "Waits on r2 for a file.", readOnly: true, params: { path: "text" } }, async ({ path }) => {
    while (__opts__.id === "r2" && !existsSync(path)) await sleep(20);
    return __opts__.id === "r1" ? "first" : { result: false, comment: "it broke", out: {} };
  });
  export const plain = () => "ran";
`;

describe("the console's jobs", function () {
  this.timeout(120_000);
  const open = sharedBrowser();
  const routers = {};
  const site = sharedSite(async () => {
    for (const hostname of ["r1", "r2"]) routers[hostname] = await startRouter({ hostname, ...LOGIN });
    const pillars = Object.entries(routers).map(([id, router]) => [
      `pillar/${id}.sls`,
      JSON.stringify({ proxy: blockOf(router) }),
    ]);
    return {
      ids: ["r1", "r2", "away"],
      master: await apiSettings({
        admin: [".*", "@runner", "@wheel"],
        noc: [{ r1: ["test.echo", "net.facts"] }],
      }),
      files: {
        ...Object.fromEntries(pillars),
        "pillar/top.sls": "base: {r1: [r1], r2: [r2], away: [common]}\n",
        "salt/_modules/mine_own.ts": MODULE,
        "salt/contact.sls": `
          contact:
            netconfig.managed: [{template_source: "snmp-server contact noc"}]
          nothing:
            test.succeed_without_changes: []`,
      },
    };
  });
  let admin;
  before(async () => {
    admin = await as(site, "admin");
    await site.proxies.away.stop();
    await until(
      "the proxy to go",
      async () => (await admin.result({ client: "local_async", tgt: "away", fun: "test.true" })).missing,
    );
  });
  after(() => Promise.all(Object.values(routers).map((router) => router.close())));

  const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
  const field = (page, name) => page.getByLabel(name, { exact: true });
  const stored = async (fun) => (await admin.get(`/jobs/page?fun=${fun}`)).body.return[0].jobs;
  const start = (tgt, fun, kwarg) => admin.result({ client: "local_async", tgt, fun, kwarg });

  it("makes a dry run first, and then one real run with the same arguments, where the dry run succeeded", async () => {
    const page = await open(site, "admin", "/jobs/run");
    const typed = routers.r1.commands.length;
    await field(page, "Target").fill("*");
    await page.getByLabel("Search the functions").fill("net.load_c");
    await page.keyboard.press("Enter");
    await field(page, "text").fill("snmp-server location attic\nsnmp-server community hush-hush-77 RO");
    await shows(page, "3 devices:");
    assert.deepEqual(routers.r1.commands.slice(typed), []);
    await checkLooks(page, "jobs-form");
    await press(page, "Dry run on 3 devices");
    await shows(page, "2 succeeded");
    await shows(page, "1 not sent");
    await checkLooks(page, "jobs-dry-run");
    await shows(page.locator(".diff"), "snmp-server location attic");
    assert.deepEqual(locations(routers.r1), []);
    assert.doesNotMatch(page.url() + (await page.locator("main").innerText()), /hush-hush/);
    await press(page, "Run for real…");
    await shows(page, "did not succeed there: away");
    await page.getByRole("button", { name: "Run on 2 devices" }).dblclick();
    await shows(page, "Target");
    await page.getByText("Dry run", { exact: true }).waitFor({ state: "detached" });
    await shows(page, "2 succeeded");
    assert.ok(routers.r2.commands.includes("snmp-server community hush-hush-77 RO"));
    await page.reload();
    await shows(page, "2 succeeded");
    await page.goBack();
    await shows(page, "open the form and give the arguments there");
    assert.deepEqual([locations(routers.r1), locations(routers.r2)], [["attic"], ["attic"]]);
    assert.deepEqual(
      (await stored("net.load_config")).map((job) => [job.dry_run, job.minions]),
      [
        [false, 2],
        [true, 3],
      ],
    );
  });

  it("keeps text as it was typed, shows errors at their fields, and hides a secret", async () => {
    const page = await open(site, "admin", "/jobs/run?tgt=r1&fun=mine_own.show");
    await field(page, "items").fill("[1, 2");
    await press(page, "Run on 1 device");
    await shows(page, "Correct text, items");
    assert.equal(await field(page, "items").getAttribute("aria-invalid"), "true");
    assert.equal(await field(page, "password").getAttribute("type"), "password");
    await checkLooks(page, "jobs-errors");
    const texts = {
      text: "007",
      items: "[1, 2]",
      password: "open sesame",
      "*rest": `a=b\n${MARKUP}`,
      "**more": "n=1",
    };
    for (const [name, text] of Object.entries(texts)) await field(page, name).fill(text);
    await page.getByRole("button", { name: "Run on 1 device" }).dblclick();
    await shows(page.locator(".jobs-group"), MARKUP);
    assert.doesNotMatch(await page.locator("main").innerText(), /sesame/);
    const [{ jid }, ...others] = await stored("mine_own.show");
    assert.deepEqual(others, []);
    assert.deepEqual((await admin.get(`/jobs/${jid}`)).body.return[0].r1, {
      text: "007",
      items: [1, 2],
      rest: ["a=b", MARKUP],
      more: { n: 1 },
      length: 11,
    });
  });

  it("asks before a function that is not known to only read", async () => {
    const page = await open(site, "admin", "/jobs/run?tgt=r*&fun=mine_own.plain");
    await press(page, "Run on 2 devices…");
    await shows(page.getByRole("dialog"), "has no dry run");
    await checkLooks(page, "jobs-confirm");
    await press(page, "Cancel");
    assert.deepEqual(await stored("mine_own.plain"), []);
  });

  it("shows results as they arrive, with failures first, and then closes its stream", async () => {
    const { jid } = await start("r*", "mine_own.held", { path: site.path("go") });
    const page = await open(site, "admin", "/jobs?minion=r2&fun=mine_own.held");
    await shows(page, "No return yet");
    const streaming = page.waitForResponse(
      (response) => response.url().includes(jid) && response.url().includes("events"),
    );
    await page.goto(`/app/jobs/${jid}`);
    await shows(page, "1 succeeded");
    await shows(page, "1 waiting");
    const stream = (await streaming).request();
    const closed = page.waitForEvent("requestfailed", (request) => request === stream);
    site.write({ go: "" });
    await shows(page, "1 failed");
    await closed;
    assert.deepEqual(await page.locator(".jobs-group h2").allInnerTexts(), [
      "Failed: 1 device",
      "Succeeded: 1 device",
    ]);
  });

  it("shows a getter as a table that can be filtered and exported, and a state run as states", async () => {
    const page = await open(site, "admin", `/jobs/${(await start("*", "net.interfaces")).jid}?view=table`);
    await shows(page, "2 succeeded");
    assert.deepEqual((await rowsOf(page, "Results"))[0].slice(0, 2), ["away", "Not sent."]);
    await checkLooks(page, "jobs-table");
    await page.getByLabel("Filter the rows").fill("r2");
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
    const [head, ...lines] = (await readFile(await download.path(), "utf8")).trim().split(/\r?\n/);
    assert.match(head, /^minion,error,interface,/);
    assert.deepEqual([...new Set(lines.map((line) => line.split(",")[0]))], ["r2"]);
    await page.goto(`/app/jobs/${(await start("r*", "state.apply", { mods: "contact", test: true })).jid}`);
    await shows(page, "2 succeeded");
    await shows(page, "Would change");
    await shows(page.locator(".diff"), "snmp-server contact noc");
    await shows(page, "1 state unchanged");
    await checkLooks(page, "jobs-states");
  });

  it("lists past jobs live, and filters them", async () => {
    const page = await open(site, "admin", "/jobs");
    await shows(page, "test.true");
    await start("r1", "test.echo", { text: MARKUP });
    await shows(page, MARKUP);
    await checkLooks(page, "jobs-list");
    await field(page, "Device").fill("away");
    await page.getByLabel("Filter by function").fill("test.echo");
    await shows(page, "No stored job fits");
  });

  it("gives a limited user their own functions and jobs, and no others", async () => {
    const { jid } = await start("r1", "test.echo", { text: "not theirs" });
    const page = await open(site, "noc", "/jobs/run?tgt=*&fun=net.facts");
    await shows(page, "Only reads");
    assert.deepEqual(await page.locator(".jobs-functions code").allInnerTexts(), ["net.facts", "test.echo"]);
    await press(page, "Run on 1 device");
    await shows(page, "1 succeeded");
    await page.goto("/app/jobs");
    await shows(page, "only your own jobs");
    assert.deepEqual(
      (await rowsOf(page, "Jobs")).map((row) => row[1]),
      ["net.facts"],
    );
    await page.goto(`/app/jobs/${jid}`);
    await shows(page, "No such job");
  });

  it("shows live events by tag, pauses, and marks where some were missed", async () => {
    const page = await open(site, "admin", "/jobs/events?tag=salt/job/*");
    const hide = (hidden) =>
      page.evaluate(`Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"))`);
    await shows(page, /^Listening/);
    const { jid } = await start("r1", "test.echo", { text: MARKUP });
    await press(page, `salt/job/${jid}/ret/r1`);
    await shows(page.getByRole("region", { name: "Event" }), MARKUP);
    await hide(true);
    await shows(page, "Not listening");
    await hide(false);
    await shows(page, "may have been missed here");
    await press(page, "Pause");
    const later = await start("r1", "test.true");
    await checkLooks(page, "jobs-events");
    assert.equal(await page.getByText(later.jid).count(), 0);
    await press(page, "Go on");
    await shows(page, later.jid);
  });
});
