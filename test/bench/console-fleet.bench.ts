// The console's first view, in Chromium, on a real master with 10,000 stand-in minions.
import assert from "node:assert/strict";
import { hashPassword } from "../../src/master/frontends/api/password.ts";
import { apiSettings, PASSWORD } from "../support/api.ts";
import { DESK, launchBrowser } from "../support/browser.ts";
import { freePort } from "../support/site.ts";
import { withStandIns } from "../support/stand-ins.ts";
import { median } from "./support.ts";
import type { Figure } from "./support.ts";

const SIZE = 10_000;
const LOGINS = 3;
/** Each is typed but for its last key. That key is timed, until the table has this many rows. */
const FILTERS: [text: string, rows: number][] = [
  ["r", SIZE],
  ["r12", 111],
  ["up eos", SIZE / 2],
  ["10.0.31", 256],
  ["down", SIZE / 100],
  ["r*", SIZE],
  ["G@os:ios", SIZE / 2],
  ["10.0.0.0/20", 4096],
];

export async function measure(): Promise<Figure[]> {
  const port = await freePort();
  const settings = await apiSettings({ admin: [".*", "@runner", "@wheel"] }, { port });
  const world = await withStandIns({
    master: { ...settings, api_users: { admin: await hashPassword(PASSWORD) } },
  });
  const browser = await launchBrowser();
  try {
    const fleet = Object.fromEntries(Array.from({ length: SIZE }, (_, at) => [`r${at + 1}`, standIn(at)]));
    await world.add(fleet);
    const [logins, bytes] = [[], []];
    let page;
    while (logins.length < LOGINS) {
      await page?.context().close();
      page = await (await browser.newContext({ viewport: DESK })).newPage();
      page.setDefaultTimeout(120_000);
      await page.goto(`http://127.0.0.1:${port}/app`);
      logins.push(await logIn(page));
      bytes.push(await page.evaluate(loadedBytes));
    }
    const filters = [];
    for (const sortBy of [undefined, "Address"]) {
      if (sortBy) await page.getByRole("button", { name: sortBy }).click();
      for (const [text, rows] of FILTERS) {
        const times = [];
        while (times.length < 3) times.push(await lastKey(page, text, rows));
        filters.push({ what: `${text}${sortBy ? ", sorted" : ""}`, ms: median(times) });
      }
    }
    await page.getByLabel("Search devices").fill("");
    const burst = await longestFrame(page, () =>
      world.add(
        Object.fromEntries(Object.entries(fleet).map(([id, each]) => [id, { ...each, isAway: true }])),
      ),
    );
    assert.deepEqual([...new Set(world.sent)], ["proxy.status"]);
    const list = (values) => values.map(Math.round).join(", ");
    return [
      {
        what: `console: from "Log in" to a usable fleet, ${SIZE} devices`,
        ...{ value: median(logins) / 1000, unit: "s", target: 1 },
        detail: `${list(logins)} ms; the first finds a master that has yet to ask its proxies`,
      },
      {
        what: `console: the slowest filter, from key to paint, ${SIZE} devices`,
        ...{ value: Math.max(...filters.map(({ ms }) => ms)), unit: "ms", target: 100 },
        detail: filters.map(({ what, ms }) => `${what}: ${Math.round(ms)}`).join("; "),
      },
      {
        what: `console: the longest frame while ${SIZE} proxies leave`,
        value: burst,
        unit: "ms",
        target: 250,
      },
      {
        what: "console: the first load, compressed",
        value: Math.max(...bytes) / 1000,
        unit: "KB",
        target: 150,
      },
    ];
  } finally {
    await browser.close();
    await world.close();
  }
}

function standIn(at: number) {
  const host = `10.0.${at >> 8}.${at & 255}`;
  const [os, version] = at % 2 ? ["ios", "17.9.4a"] : ["eos", "4.32.2F"];
  const status =
    at % 100 === 7 ? { state: "down", reason: `no answer from ${host}` } : { state: "up", reason: null };
  return {
    grains: { os, version, ipv4: [host], model: "DCS-7050", serial: `SN${at}` },
    pillar: { proxy: { proxytype: "cli", host } },
    "proxy.status": { ...status, since: new Date().toISOString() },
  };
}

/** Gives `window.timed`: the time from the next event of that type until the page is painted with that selector in it. */
function timeUntil([type, selector]: string[]): void {
  window.timed = new Promise((resolve) => {
    const start = ({ timeStamp }) => {
      const look = () =>
        document.querySelector(selector)
          ? setTimeout(() => resolve(performance.now() - timeStamp))
          : requestAnimationFrame(look);
      requestAnimationFrame(look);
    };
    addEventListener(type, start, { once: true, capture: true });
  });
}

const tableOf = (rows: number) =>
  `.fleet:not(:has([aria-busy="true"])) [aria-label="Devices"] table[aria-rowcount="${rows + 1}"]`;
/** tsx names functions through a helper that the page lacks. */
const inPage = (page, work, given) =>
  page.evaluate(`var __name = (f) => f; (${work})(${JSON.stringify(given)})`);

async function logIn(page): Promise<number> {
  await page.getByLabel("User name").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await inPage(page, timeUntil, ["click", tableOf(SIZE)]);
  await page.getByRole("button", { name: "Log in" }).click();
  const shown = await page.evaluate("timed");
  await inPage(page, timeUntil, ["input", tableOf(1)]);
  await page.locator("input[type=search]").fill("r10000");
  return shown + (await page.evaluate("timed"));
}

async function lastKey(page, text: string, rows: number): Promise<number> {
  const box = page.locator("input[type=search]");
  await box.fill(text.slice(0, -1));
  await page.waitForTimeout(200);
  await inPage(page, timeUntil, ["keydown", tableOf(rows)]);
  await page.keyboard.press(text.at(-1));
  return page.evaluate("timed");
}

/** The page, its scripts and its styles, with their headers. */
function loadedBytes(): number {
  const all = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
  return all
    .filter(({ name }) => name.includes("/app"))
    .reduce((sum, { transferSize }) => sum + transferSize, 0);
}

async function longestFrame(page, cause: () => Promise<unknown>): Promise<number> {
  await page.evaluate(
    `window.longest = 0;
     new PerformanceObserver((all) => all.getEntries().forEach((each) => (longest = Math.max(longest, each.duration))))
       .observe({ type: "long-animation-frame" })`,
  );
  await cause();
  await page.getByText("10,000 devices without a proxy").waitFor();
  return page.evaluate("longest");
}
