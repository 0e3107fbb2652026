// A plan for 1,000 devices in the console. The master and the browser are real; the minions are stand-ins.
import { apiSettings, PASSWORD } from "../support/api.ts";
import { CHROMIUM, DESK, launchBrowser } from "../support/browser.ts";
import { freePort } from "../support/site.ts";
import { withStandIns } from "../support/stand-ins.ts";
import { median } from "./support.ts";
import type { Figure } from "./support.ts";

const [FLEET, PLANNED] = [10_000, 1000];

function reviewOf(at, own) {
  const ports = [1, 2, 3, 4].map((port) => [
    `interface Ethernet${port}`,
    `description rack ${own} port ${port}`,
  ]);
  return {
    ...{ part: `part${at}`, address: `device-${at}`, baseline: String(at), unverified: [], notes: [] },
    diff: ports.map(([port, line]) => ` ${port}\n- ${line} old\n+ ${line}`).join("\n"),
    commands: ports.flat(),
    undo: ports.flatMap(([port, line]) => [port, `${line} old`]),
    guards: ["bgp", "interfaces", "lldp", "login"],
  };
}

/** From the click until the frame after the one that has the diffs. */
const OPEN = (id) => `new Promise((done) => {
  const began = performance.now();
  document.querySelector('a[href$="${id}"]').click();
  const look = () => document.querySelector(".diff .added")
    ? setTimeout(() => done(performance.now() - began)) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;

export async function measure(): Promise<Figure[]> {
  if (!CHROMIUM) return [];
  const port = await freePort();
  const fleet = await withStandIns({ master: await apiSettings({ admin: [".*", "@runner"] }, { port }) });
  const browser = await launchBrowser();
  try {
    const ids = Array.from({ length: FLEET }, (_, at) => `r${at + 1}`);
    const answers = (at) => ({ "net.load_config": reviewOf(at, 0), "net.load_template": reviewOf(at, at) });
    await fleet.add(Object.fromEntries(ids.map((id, at) => [id, at < PLANNED ? answers(at) : {}])));
    const context = await browser.newContext({ baseURL: `http://127.0.0.1:${port}`, viewport: DESK });
    await context.request.post("/login", { data: { username: "admin", password: PASSWORD } });
    const page = await context.newPage();
    const figures: Figure[] = [];
    for (const [what, fun] of [
      ["the same diff", "net.load_config"],
      ["a diff of its own", "net.load_template"],
    ]) {
      const call = { fun: "plan.create", kwarg: { tgt: ids.slice(0, PLANNED), tgt_type: "list", fun } };
      const { id } = (await fleet.site.request("run", { call, user: "author" })).return;
      const times = [];
      while (times.length < 3) {
        await page.goto("/app/changes");
        await page.locator(`a[href$="${id}"]`).waitFor();
        times.push(await page.evaluate(OPEN(id)));
      }
      await page
        .getByText(fun === "net.load_config" ? "1,000 devices" : "1,000 different diffs")
        .first()
        .waitFor();
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${fun}.png` });
      figures.push({
        what: `the console opens a plan for ${PLANNED} of ${FLEET} devices, each with ${what}`,
        value: median(times) / 1000,
        unit: "s",
        target: 1,
        detail: `${times.map((time) => time.toFixed(0)).join(", ")} ms`,
      });
    }
    return figures;
  } finally {
    await browser.close();
    await fleet.close();
  }
}
