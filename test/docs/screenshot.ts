// Writes the README's picture of the console. Given a folder, it writes a picture of every view there instead.
import { join, resolve } from "node:path";
import { DESK, launchBrowser, logIn } from "../support/browser.ts";
import { everyView, plansOf, showView, startLab } from "../support/lab.ts";
import { ROOT } from "./pages.ts";

const [folder] = process.argv.slice(2);
const lab = await startLab(["--devices", "24"]);
try {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ baseURL: lab.url, viewport: DESK, locale: "en-GB" });
    await page.goto("/app");
    // The README shows the plan that waits, as its reviewer sees it.
    const user = folder === undefined ? "operator" : "admin";
    await logIn(page, user, lab.passwords[user]);
    await page.getByRole("banner").waitFor();
    const shoot = async (path, fullPage) => {
      await page.screenshot({ path, fullPage, animations: "disabled" });
      console.log(path);
    };
    if (folder === undefined) {
      await showView(page, `/changes/plans/${(await plansOf(page, { status: "planned" }))[0]}`);
      await shoot(join(ROOT, "docs", "console.png"), false);
    } else
      for await (const path of everyView(page))
        await shoot(resolve(folder, `${path.slice(1).replaceAll("/", "-") || "fleet"}.png`), true);
  } finally {
    await browser.close();
  }
} finally {
  await lab.run.stop();
}
