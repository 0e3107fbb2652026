// The console in a real Chromium, which is found on PATH or in CHROMIUM.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { apiUrl, PASSWORD } from "./api.ts";

export const CHROMIUM =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find((file) => existsSync(file));
export const DESK = { width: 1280, height: 800 };
const PHONE = { width: 375, height: 700 };

/** Text that would run, or change the page, if it were ever taken for markup. */
export const MARKUP = `<img src=x onerror="alert(1)"><b>bold</b>`;

export const launchBrowser = () =>
  chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });

export async function logIn(page, user, password = PASSWORD) {
  await page.getByLabel("User name").fill(user);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Log in" }).click();
}

/**
 * In a `describe`: gives `open(site, user, path)`, a page that is logged in, or with no user is not. `site` may be the
 * API's URL. A test fails if its pages throw, break the security policy or ask another origin for anything.
 */
export function sharedBrowser() {
  let browser;
  const [contexts, faults] = [[], []];
  before(async function () {
    if (CHROMIUM) return void (browser = await launchBrowser());
    console.log("Skipped: the console's checks need chromium on PATH, or its path in CHROMIUM.");
    this.skip();
  });
  afterEach(async () => {
    await Promise.all(contexts.splice(0).map((context) => context.close()));
    assert.deepEqual(faults.splice(0), []);
  });
  after(() => browser?.close());

  return async function open(site, user, path = "", { password = PASSWORD, ...options } = {}) {
    const baseURL = typeof site === "string" ? site : apiUrl(site);
    const context = await browser.newContext({ baseURL, viewport: DESK, locale: "en-GB", ...options });
    contexts.push(context);
    context.setDefaultTimeout(20_000);
    context.on("weberror", (event) => faults.push(event.error().stack));
    context.on("dialog", (dialog) => (faults.push(`a dialog: ${dialog.message()}`), dialog.dismiss()));
    context.on("console", (message) => {
      if (/Content Security Policy|Trusted/i.test(message.text())) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== baseURL) faults.push(`a request for ${request.url()}`);
    });
    if (user) {
      const login = await context.request.post("/login", { data: { username: user, password } });
      assert.ok(login.ok(), await login.text());
    }
    const page = await context.newPage();
    await page.goto(`/app${path}`);
    return page;
  };
}

/** Waits until the text is in sight. */
export const shows = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();

/** The text of each cell that is in the page, by row, of the table with that label. */
export function rowsOf(page, label) {
  return page
    .getByRole("table", { name: label })
    .locator("tbody tr[aria-rowindex]")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.innerText.trim())));
}

/**
 * Asserts that axe-core finds nothing serious in light or dark, and that the page fits a phone. With SCREENSHOTS set
 * to a folder, it leaves a picture of each there.
 */
export async function checkLooks(page, name) {
  const shoot = (look) =>
    process.env.SCREENSHOTS &&
    page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${look}.png`), fullPage: true });
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await shoot(colorScheme);
    const only = colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {};
    const options = JSON.stringify({ resultTypes: ["violations"], preload: false, ...only });
    const violations = await page.evaluate(`axe.run(${options}).then((all) => all.violations)`);
    const serious = violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .map(({ id, nodes: [first] }) => `${id}: ${first.html}\n${first.failureSummary}`);
    assert.deepEqual(serious, [], `${name}, ${colorScheme}`);
  }
  const size = page.viewportSize();
  await page.setViewportSize(PHONE);
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  await shoot("phone");
  const width = await page.evaluate("document.documentElement.scrollWidth");
  assert.ok(width <= PHONE.width, `${name} is ${width} px wide on a phone`);
  await page.setViewportSize(size);
}
