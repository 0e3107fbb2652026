import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DIST } from "../support/site.ts";
import { median, milliseconds, withLab } from "./support.ts";

const RUNS = 31;

const node = (...args) =>
  execFileSync(process.execPath, args, { encoding: "utf8", env: { PATH: process.env.PATH } });

export function measure() {
  return withLab(1, async (site) => {
    const ping = [join(DIST, "brine.js"), "-c", site.path("etc"), "r1", "test.ping"];
    const [bare, whole] = [[], []];
    // In turns, so that other load on the machine weighs on both alike.
    for (let run = 0; run < RUNS; run++) {
      bare.push(await milliseconds(() => node("-e", "0")));
      whole.push(await milliseconds(() => assert.equal(node(...ping), "r1:\n    True\n")));
    }
    const both = (pick) => `${pick(whole).toFixed(0)} ms against ${pick(bare).toFixed(0)} ms`;
    return [
      {
        what: "the whole of `brine r1 test.ping`",
        value: median(whole) / median(bare),
        unit: "times `node -e 0`",
        target: 3,
        detail: `medians of ${RUNS}: ${both(median)}; fastest: ${both((times) => Math.min(...times))}`,
      },
    ];
  });
}
