import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { logIn, sharedBrowser, shows } from "../support/browser.ts";
import { everyView, showView, startLab } from "../support/lab.ts";
import { Run } from "../support/site.ts";

/** The master backs a router up 5 s after it logs a change, as those of the lab's history do. */
const QUIET_AFTER_MS = 7000;

describe("the lab's console", function () {
  this.timeout(180_000);
  const open = sharedBrowser();
  let lab, startedAt;
  before(async () => ([lab, startedAt] = [await startLab(), Date.now()]));
  after(() => lab?.run.stop());

  async function pageOf(user) {
    const page = await open(lab.url);
    await logIn(page, user, lab.passwords[user]);
    await shows(page.getByRole("banner"), user);
    return page;
  }

  for (const user of ["admin", "operator"])
    it(`takes the printed login of ${user}, and no view fails`, async () => {
      const page = await pageOf(user);
      const unwanted = user === "admin" ? /No such page|may not see/ : /No such page/;
      for await (const path of everyView(page)) {
        const failures = page.locator("main .message[role=alert], main .stale");
        assert.deepEqual(await failures.allInnerTexts(), [], path);
        assert.deepEqual(await page.getByRole("main").getByText(unwanted).allInnerTexts(), [], path);
      }
    });

  it("sends no router a command while views that show no one device are open", async () => {
    const onAll = (...call) => new Run("brine", ["-c", lab.folder, "--static", "*", ...call]).done;
    const counts = async () => {
      const { stdout } = await onAll("netmiko.send_command", "show accounting");
      return [...stdout.matchAll(/Commands: (\d+)/g)].map(([, count]) => Number(count));
    };
    const page = await pageOf("admin");
    assert.equal((await onAll("schedule.disable")).code, 0);
    await pause(startedAt + QUIET_AFTER_MS - Date.now());
    const before = await counts();
    assert.equal(before.length, 3);
    for (const path of ["", "/changes", "/changes/drift", "/history", "/topology", "/jobs", "/jobs/run"])
      await showView(page, path);
    // The second reading counts itself.
    assert.deepEqual(
      await counts(),
      before.map((count) => count + 1),
    );
  });
});
