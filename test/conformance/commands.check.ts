// Replays commands recorded on Salt, in order, and compares what scripts rely on.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Site } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { DIFFERENCES } from "./commands-differences.ts";

const folder = process.env.BRINE_SHARED && join(process.env.BRINE_SHARED, "salt", "cli");
const cases = folder ? JSON.parse(readFileSync(join(folder, "cases.json"), "utf8")) : [];

/** Blanks what differs between any two runs, and the explanations that are in our own words. */
function steady(text, varies) {
  const blanked = text
    .replace(/\b20\d{18}\b/g, "JID")
    .replace(/\b\d\d:\d\d:\d\d\.\d{6}\b/g, "TIME")
    .replace(/(Duration: |"duration": |Total run time: ) *[\d.]+( m?s)?/g, "$1N")
    .replace(/([0-9a-f]{2}:){31}[0-9a-f]{2}/, "FINGERPRINT")
    .replace(/(caused an exception: )[^]*/, "$1TRACE")
    .replace(/(\[No response\])(\\n.*"|(\n {4}.*)+)/g, "$1");
  if (!varies.includes("minion_order")) return blanked;
  return blanked
    .split(/^(?=\{|r\d:)/m)
    .sort()
    .join("");
}

describe("commands recorded on Salt", () => {
  if (!folder) return void it("are skipped: BRINE_SHARED does not name the recordings");
  let site;
  let lastJid;

  before(async () => {
    site = await Site.create({ master: { nodegroups: { spines: "I@role:spine", both: "L@r1,r2" } } });
    cpSync(join(folder, "pillar"), site.path("pillar"), { recursive: true });
    cpSync(join(folder, "states"), site.path("salt"), { recursive: true });
    await site.startMaster();
    await Promise.all(["r1", "r2"].map((id) => site.startProxy(id)));
    for (const fun of ["saltutil.sync_all", "saltutil.refresh_pillar"]) await site.json("brine", "*", fun);
  });
  after(() => site?.close());

  const BEFORE = {
    "lookup-jid": () =>
      until(
        "both returns",
        async () =>
          (await site.runner("jobs.lookup_jid", lastJid)).return.r2 &&
          (await site.runner("jobs.lookup_jid", lastJid)).return.r1,
      ),
    async "key-list"() {
      site.write({ "etc/master.d/manual.conf": "auto_accept: false" });
      const r3 = await site.startProxy("r3", { wait: false });
      await r3.logged(/not accepted/);
      await r3.stop();
    },
  };

  for (const recorded of cases) {
    it(recorded.name, async () => {
      await BEFORE[recorded.name]?.();
      const [name, ...args] = recorded.argv.map((word) =>
        recorded.name === "lookup-jid" ? word.replace(/^\d{20}$/, lastJid) : word,
      );
      const actual = await site.run(name.replace("salt", "brine"), ...args);
      lastJid = /\d{20}/.exec(actual.stdout)?.[0];
      const expected = { ...recorded, ...DIFFERENCES[recorded.name]?.(recorded) };
      for (const stream of ["stdout", "stderr"]) {
        if (expected[stream] instanceof RegExp) assert.match(actual[stream], expected[stream]);
        else assert.equal(steady(actual[stream], recorded.varies), steady(expected[stream], recorded.varies));
      }
      assert.equal(actual.code, expected.exit);
    });
  }
});
