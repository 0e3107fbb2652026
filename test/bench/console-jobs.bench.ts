// The console's jobs with a long history, a job for a whole fleet, and a flood of events. The minions are stand-ins.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { BrineClient } from "../../src/client/index.ts";
import { apiSettings, PASSWORD } from "../support/api.ts";
import { CHROMIUM, launchBrowser, shows } from "../support/browser.ts";
import { freePort } from "../support/site.ts";
import { got, withStandIns } from "../support/stand-ins.ts";
import { median, milliseconds } from "./support.ts";
import type { Figure } from "./support.ts";

const [MINIONS, JOBS] = [10_000, 100_000];
const WATCH = `window.longest = 0;
  new PerformanceObserver((all) => all.getEntries().forEach((task) => (longest = Math.max(longest, task.duration))))
    .observe({ type: "longtask" })`;

export async function measure(): Promise<Figure[]> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const fleet = await withStandIns({ master: await apiSettings({ admin: [".*", "@runner"] }, { port }) });
  const { master } = fleet;
  const ids = Array.from({ length: MINIONS }, (_, at) => `r${at + 1}`);
  const figures: Figure[] = [];
  const note = (what, value, target) => figures.push({ what, value, unit: "ms", target });
  const browser = CHROMIUM && (await launchBrowser());
  try {
    await fleet.add(
      Object.fromEntries(
        ids.map((id) => [id, { "net.facts": got({ hostname: id, model: "x", uptime: 1 }) }]),
      ),
    );
    const store = (minions) =>
      master.jobs.store.add({
        calls: [{ fun: "test.ping" }],
        tgt: "*",
        tgt_type: "glob",
        user: "cron",
        minions,
        away: [],
      });
    for (let done = 0; done < JOBS; done += MINIONS) await Promise.all(ids.map((id) => store([id])));
    for (let done = 0; done < 50; done++) await store(ids);
    const client = new BrineClient({ url });
    const { token } = await client.login({ username: "admin", password: PASSWORD });
    const listing = async (filter) => {
      const times = [];
      while (times.length < 3) times.push(await milliseconds(() => client.jobPage(filter)));
      return median(times);
    };
    note(`A page of 50 jobs of ${MINIONS} minions, among ${JOBS}`, await listing({}), 300);
    assert.deepEqual(await client.jobPage({ user: "nobody" }).then(({ jobs }) => jobs), []);
    note(`A search of ${JOBS} jobs that finds none`, await listing({ user: "nobody" }), 500);
    if (!browser) return figures;

    const context = await browser.newContext({ baseURL: url });
    await context.addCookies([{ name: "session_id", value: token, url }]);
    await context.addInitScript(WATCH);
    const page = await context.newPage();
    const longest = () => page.evaluate<number>("longest");
    const { jid } = await master.jobs.store.add({
      calls: [{ fun: "net.facts" }],
      tgt: "*",
      tgt_type: "glob",
      user: "admin",
      minions: ids,
      away: [],
      timeout: 600,
    });
    await page.goto(`/app/jobs/${jid}`);
    await shows(page, "10,000 waiting");
    await Promise.all(
      ids.map((id) =>
        master.jobs.accept(id, { jid, return: got({ hostname: id, model: "x" }), retcode: 0, success: true }),
      ),
    );
    await shows(page, "10,000 succeeded");
    note(`The page's longest pause while ${MINIONS} different returns arrive`, await longest(), 300);
    const opening = await milliseconds(() =>
      page.goto(`/app/jobs/${jid}?view=table`).then(() => shows(page, "10,000 rows")),
    );
    note(`Opening those returns as a table`, opening, 2000);

    await page.goto("/app/jobs/events?tag=flood");
    await shows(page, /^Listening/);
    for (let tick = 0; tick < 30; tick++, await sleep(100))
      for (const id of ids.slice(0, 1000)) master.jobs["services"].bus.publish(`flood/${id}`, { id, tick });
    await shows(page, "30,000 events heard");
    note("The page's longest pause under 30,000 events, 1,000 at a time", await longest(), 300);
    return figures;
  } finally {
    if (browser) await browser.close();
    await fleet.close();
  }
}
