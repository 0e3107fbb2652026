import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { DUMMY, Site } from "../support/site.ts";
import { busySeconds } from "./support.ts";

const [ENTRIES, SECONDS] = [10_000, 20];
/** Past the one compaction of the heap that follows the loading of the entries. */
const SETTLE_SECONDS = 60;

export async function measure() {
  const timings = ["hours: 12", "cron: '0 0 29 2 *'", "once: '2999-01-01T00:00:00'"];
  const jobs = Array.from(
    { length: ENTRIES },
    (_, at) => `  job${at}: {function: test.ping, ${timings[at % 3]}}\n`,
  );
  const site = await Site.start({ files: { "pillar/common.sls": `${DUMMY}schedule:\n${jobs.join("")}` } });
  try {
    assert.equal(Object.keys(await site.call("r1", "schedule.list", "return_yaml=False")).length, ENTRIES);
    const { pid } = site.proxies.r1.child;
    await pause(SETTLE_SECONDS * 1000);
    const before = busySeconds(pid);
    await pause(SECONDS * 1000);
    const value = (100 * (busySeconds(pid) - before)) / SECONDS;
    return [
      {
        what: `CPU of a proxy with ${ENTRIES} idle schedule entries`,
        value,
        unit: "% of a core",
        target: 1,
        detail: `over ${SECONDS} s`,
      },
    ];
  } finally {
    await site.close();
  }
}
