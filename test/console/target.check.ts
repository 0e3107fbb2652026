import assert from "node:assert/strict";
import { apiSettings } from "../support/api.ts";
import { checkLooks, MARKUP, sharedBrowser, shows } from "../support/browser.ts";
import { sharedSite } from "../support/site.ts";

const RULES = { admin: [".*", "@runner"], narrow: [{ r1: [".*"] }, { r2: ["test.ping"] }, "@plan"] };

describe("the console's target field", () => {
  const open = sharedBrowser();
  const site = sharedSite(async () => ({ ids: ["r1", "r2"], master: await apiSettings(RULES) }));
  const shown = (page) => page.locator(".target-devices a").allInnerTexts();

  it("never shows one target's devices under another's text", async () => {
    const page = await open(site, "admin", "/changes/new?tgt=r*");
    await shows(page, "2 devices:");
    assert.deepEqual(await shown(page), ["r1", "r2"]);
    await checkLooks(page, "target");
    const held = new Promise((resolve) => page.route("**/match", resolve, { times: 1 }));
    await page.getByLabel("Target").fill("r1");
    const slow = await held;
    assert.deepEqual(await shown(page), []);
    await page.getByLabel("Target").fill("r2");
    await shows(page, "1 device:");
    await slow.continue();
    await page.reload();
    await shows(page, "1 device:");
    assert.deepEqual(await shown(page), ["r2"]);
  });

  it("says why nothing can be sent", async () => {
    const page = await open(site, "narrow", "/changes/new?tgt=*");
    await shows(page, /narrow may not run \S+ on r2/);
    await page.getByLabel("Match by").selectOption("list");
    await page.getByLabel("Target").fill(`r1,${MARKUP}`);
    await shows(page, /You have no device named .*<img/);
    await checkLooks(page, "target-refused");
    await page.getByLabel("Match by").selectOption("compound");
    await page.getByLabel("Target").fill("r1 and");
    await page.locator("[aria-invalid]").waitFor();
    assert.deepEqual(await shown(page), []);
  });
});
