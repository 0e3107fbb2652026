import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { apiSettings, apiUrl, http, PASSWORD } from "../support/api.ts";
import { checkLooks, launchBrowser, logIn, sharedBrowser, shows } from "../support/browser.ts";
import { freePort, sharedSite } from "../support/site.ts";

const EVERYTHING = [".*", "@runner", "@wheel"];

describe("the console's frame", function () {
  this.timeout(90_000);
  const open = sharedBrowser();
  const site = sharedSite(async () => ({
    master: await apiSettings({ admin: EVERYTHING, second: EVERYTHING }, { port: await freePort() }),
  }));
  const isLive = (page) => shows(page.getByRole("banner"), /^Live$/);

  it("asks for a login, says when it is wrong, and then shows the view that the URL names", async () => {
    const page = await open(site, undefined, "/nowhere?x=1");
    await logIn(page, "admin", "wrong");
    await shows(page, "were not accepted");
    await checkLooks(page, "login");
    await logIn(page, "admin");
    await shows(page, "This address names no view");
    await isLive(page);
    assert.ok(page.url().endsWith("/app/nowhere?x=1"));
    assert.equal(
      await page.evaluate("document.cookie + JSON.stringify([localStorage, sessionStorage])"),
      "[{},{}]",
    );
    await checkLooks(page, "not-found");
  });

  it("returns to where the user was when the login has ended", async () => {
    const page = await open(site, "admin", "/nowhere");
    await isLive(page);
    await page.context().request.post("/logout");
    await shows(page, "Your login has ended");
    assert.equal(await page.getByText("This address names no view").isVisible(), false);
    await logIn(page, "admin");
    await shows(page, "This address names no view");
    await isLive(page);
  });

  it("shows no tab the last user's data after another logs in, or after a logout", async () => {
    const page = await open(site, "admin");
    const other = await page.context().newPage();
    await other.goto("/app");
    await isLive(other);
    await page.getByRole("button", { name: "admin" }).click();
    await page.getByRole("button", { name: "Log out" }).click();
    await other.getByLabel("Password").waitFor();
    assert.equal(await other.locator(".frame").count(), 0);
    await logIn(page, "second");
    await other.getByRole("button", { name: "second" }).waitFor();
  });

  it("keeps more tabs live than a browser has connections, also when the first is closed", async () => {
    const first = await open(site, "admin", "/nowhere");
    await isLive(first);
    const tabs = [];
    while (tabs.length < 7) {
      tabs.push(await first.context().newPage());
      await tabs.at(-1).goto("/app/nowhere");
      await isLive(tabs.at(-1));
    }
    await first.close();
    await site.master.stop();
    await shows(tabs.at(-1), "was lost at");
    await site.startMaster();
    await isLive(tabs.at(-1));
  });

  it("says so when the master falls silent, and catches up by itself", async () => {
    const page = await open(site, "admin", "/nowhere");
    await isLive(page);
    site.master.child.kill("SIGSTOP");
    try {
      await shows(page, "was lost at");
      await shows(page.getByRole("banner"), "Not live");
      await checkLooks(page, "lost");
    } finally {
      site.master.child.kill("SIGCONT");
    }
    await isLive(page);
  });

  it("keeps the theme that was chosen, and reaches the view by keyboard", async () => {
    const page = await open(site, "admin", "/nowhere");
    await shows(page, "This address names no view");
    for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
    assert.equal(await page.locator(":focus").innerText(), "Go to the fleet");
    await page.getByRole("button", { name: "admin" }).click();
    await page.getByRole("radio", { name: "Dark" }).check();
    await checkLooks(page, "menu");
    await page.reload();
    await isLive(page);
    assert.equal(await page.evaluate("getComputedStyle(document.documentElement).colorScheme"), "dark");
  });

  it("serves the page under a strict policy, and nothing else from the package", async () => {
    const page = await http(site, "/app/devices/r1");
    assert.match(page.headers.get("content-security-policy"), /^default-src 'none'; script-src 'self';/);
    assert.equal(page.headers.get("cache-control"), "no-store");
    const script = await http(site, /src="([^"]+)"/.exec(page.text)[1]);
    assert.match(script.headers.get("cache-control"), /immutable/);
    assert.match(script.headers.get("content-encoding"), /br|gzip/);
    for (const path of ["none.js", "..%2f..%2fbrine.js", "%00"]) {
      const { status, text } = await http(site, `/app/assets/${path}`);
      assert.ok(status >= 400 && status < 500, `${path}: ${status} ${text}`);
    }
  });

  it("lets a page of another origin neither frame it nor act with its login", async () => {
    const url = apiUrl(site);
    const foreign = createServer((_, response) =>
      response.setHeader("content-type", "text/html").end(`<iframe src="${url}/app"></iframe>`),
    ).listen(0, "127.0.0.1");
    await once(foreign, "listening");
    const browser = await launchBrowser();
    try {
      const page = await browser.newPage();
      await page.request.post(`${url}/login`, { data: { username: "admin", password: PASSWORD } });
      const heard = await site.events("probe/*");
      const refusal = page.waitForEvent("console", (message) => message.text().includes("frame-ancestors"));
      await page.goto(`http://127.0.0.1:${foreign.address().port}/`);
      await refusal;
      const send = (path, body) =>
        page.evaluate(
          `fetch("${url}${path}", ${JSON.stringify({ method: "POST", mode: "no-cors", credentials: "include", body: JSON.stringify(body) })}).then(() => 0)`,
        );
      await send("/", { client: "runner", fun: "event.send", tag: "probe/foreign" });
      await send("/logout", {});
      // Nor may it put the browser under a login of its own choosing.
      await send("/login", { username: "second", password: PASSWORD });
      assert.equal((await (await page.request.get(`${url}/session`)).json()).return[0].user, "admin");
      assert.deepEqual(heard, []);
    } finally {
      await browser.close();
      foreign.close();
    }
  });
});
