// The console's map in Chromium. The master is real; the minions are stand-ins whose neighbours are in the mine.
import { apiSettings, PASSWORD } from "../support/api.ts";
import { DESK, launchBrowser } from "../support/browser.ts";
import { cablingFile, campus, devicesOf, inSite } from "../support/networks.ts";
import { freePort } from "../support/site.ts";
import { withStandIns } from "../support/stand-ins.ts";
import { median } from "./support.ts";
import type { Figure } from "./support.ts";

/** In the page: the time of the first frame after the element has appeared. */
const painted = (selector) => `new Promise((done) => {
  const look = () => document.querySelector(${JSON.stringify(selector)})
    ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;

async function measureFleet(browser, devices, sites, target): Promise<Figure[]> {
  const [port, cables] = [await freePort(), campus(sites, devices)];
  const fleet = await withStandIns({
    master: {
      ...(await apiSettings({ admin: [".*", "@runner"] }, { port })),
      cabling_file: "salt://cabling.csv",
    },
    files: { "salt/cabling.csv": cablingFile(cables.slice(1)) },
  });
  const context = await browser.newContext({ baseURL: `http://127.0.0.1:${port}`, viewport: DESK });
  try {
    await fleet.add(devicesOf(cables, inSite), { inMine: true });
    await context.request.post("/login", { data: { username: "admin", password: PASSWORD } });
    const [page, loads, openings] = [await context.newPage(), [], []];
    while (loads.length < 3) {
      await page.goto("/app/topology");
      loads.push(await page.evaluate(painted('[data-node="g:s1"]')));
      const began = await page.evaluate(`[performance.now(), document.querySelector('[data-node="g:s1"]')
        .dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }))][0]`);
      openings.push((await page.evaluate(painted('[data-node="d:s1-sw1"]'))) - began);
    }
    const size = `${devices} devices in ${sites} sites`;
    return [
      {
        what: `the map is painted, with its cabling checked, ${size}`,
        value: median(loads) / 1000,
        unit: "s",
        target,
      },
      { what: `a site is open, ${size}`, value: median(openings) / 1000, unit: "s", target: 1 },
    ];
  } finally {
    await context.close();
    await fleet.close();
  }
}

export async function measure(): Promise<Figure[]> {
  const browser = await launchBrowser();
  try {
    return [...(await measureFleet(browser, 1000, 30, 1)), ...(await measureFleet(browser, 10_000, 100, 10))];
  } finally {
    await browser.close();
  }
}
