// The console's history, in Chromium, on a real master whose store is filled directly.
import { sha256 } from "../../src/base/files.ts";
import { apiSettings, PASSWORD } from "../support/api.ts";
import { DESK, launchBrowser } from "../support/browser.ts";
import { freePort } from "../support/site.ts";
import { withStandIns } from "../support/stand-ins.ts";
import { median, milliseconds } from "./support.ts";
import type { Figure } from "./support.ts";

const [FLEET, LINES] = [10_000, 50_000];

/** Each version changes one line in 500. */
function configOf(id: string, lines: number, version: number): string {
  const ports = Array.from(
    { length: lines / 4 },
    (_, at) =>
      `interface Ethernet${at}\n description ${id} ${at}\n mtu ${1500 + (at % 125 ? 0 : version)}\n!\n`,
  );
  return ports.join("");
}

export async function measure(): Promise<Figure[]> {
  const port = await freePort();
  const world = await withStandIns({ master: await apiSettings({ admin: [".*", "@runner"] }, { port }) });
  const browser = await launchBrowser();
  try {
    const ids = Array.from({ length: FLEET }, (_, at) => `r${at + 1}`);
    for (const version of [1, 2]) {
      const save = (id: string, lines = 40): Promise<unknown> => {
        const [text, heading] = [configOf(id, lines, version), { line: `change ${version}`, user: "ann" }];
        const age = version === 1 ? 30 * 86_400_000 : 0;
        return world.master.backups.save(id, { text, masked: [], fingerprint: sha256(text), heading, age });
      };
      for (const id of ["big1", "big2"]) await save(id, LINES);
      for (let at = 0; at < FLEET; at += 200)
        await Promise.all(ids.slice(at, at + 200).map((id) => save(id)));
    }
    const context = await browser.newContext({ baseURL: `http://127.0.0.1:${port}`, viewport: DESK });
    await context.request.post("/login", { data: { username: "admin", password: PASSWORD } });
    const page = await context.newPage();
    page.setDefaultTimeout(120_000);
    const timed = async (what: string, path: string, text: string): Promise<Figure> => {
      const [times, before] = [[], process.cpuUsage()];
      const open = async (): Promise<void> => {
        await page.goto(`/app/history${path}`);
        await page.getByText(text).first().waitFor();
      };
      while (times.length < 3) times.push(await milliseconds(open));
      const { user, system } = process.cpuUsage(before);
      const detail = `with the page's load; ${((user + system) / 3e6).toFixed(2)} s of the master's CPU`;
      return { what: `console: ${what}`, value: median(times) / 1000, unit: "s", target: 2, detail };
    };
    const large = `${LINES} lines`;
    return [
      await timed(`the log of ${FLEET} changed devices`, "", "10,000 devices"),
      await timed(`two versions of ${large}`, "/devices/big1?view=compare", "unchanged lines"),
      await timed(`two unlike devices of ${large}`, "/devices/big1?view=compare&with=big2", "Ethernet1"),
      await timed(`the end of a text of ${large}`, `/devices/big1?view=text&line=${LINES}`, "Ethernet12499"),
      await timed(`the blame of ${large}`, "/devices/big1?view=blame", "Ethernet1"),
    ];
  } finally {
    await browser.close();
    await world.close();
  }
}
