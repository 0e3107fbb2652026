// `brine-lab up`, known only by what it prints, and the views of its console.
import assert from "node:assert/strict";
import { Run } from "./site.ts";
import { until } from "./wait.ts";

/** `options` are those of `Run`. */
export async function startLab(args = [], options = {}) {
  const run = new Run("brine-lab", ["up", ...args], options);
  try {
    await until("the lab", () => run.stdout.includes("Ctrl-C") || run.stderr, 120);
    assert.equal(run.stderr, "");
  } catch (error) {
    await run.stop();
    throw error;
  }
  const logins = [...run.stdout.matchAll(/^User (\w+), password (\S+)/gm)];
  return {
    run,
    url: /^The console is at (\S+)\/app\b/.exec(run.stdout)?.[1],
    folder: /^The lab is up in (.*): /m.exec(run.stdout)[1],
    passwords: Object.fromEntries(logins.map(([, user, password]) => [user, password])),
  };
}

/** Goes to a path under /app, and waits until no part of it is loading. */
export async function showView(page, path) {
  await page.goto(`/app${path}`);
  await page.locator("main h1").waitFor();
  await page
    .getByRole("banner")
    .getByText(/^Live$/)
    .waitFor();
  await page.locator("main .loading").first().waitFor({ state: "detached" });
}

const ask = async (page, command) =>
  (await (await page.request.post("/", { data: [command] })).json()).return[0];

export const plansOf = async (page, kwarg = {}) =>
  Object.keys(await ask(page, { client: "runner", fun: "plan.list", kwarg }));

/** Shows each view that the page's user can reach, with each of its tabs, and gives its path. */
export async function* everyView(page) {
  const plans = await plansOf(page);
  const { jid } = await ask(page, { client: "local_async", tgt: "r1", fun: "net.facts" });
  const paths = new Set([
    ...["", "/devices/r1", "/changes", "/changes/new", "/changes/drift", "/history", "/history/devices/r2"],
    ...["/topology", "/jobs", "/jobs/run", `/jobs/${jid}`, ...plans.map((id) => `/changes/plans/${id}`)],
  ]);
  for (const path of paths) {
    await showView(page, path);
    for (const tab of await page.locator("nav.tabs a").evaluateAll((all) => all.map((a) => a.pathname)))
      paths.add(tab.slice("/app".length));
    yield path;
  }
}
