import assert from "node:assert/strict";
import { Site } from "../support/site.ts";
import { median, milliseconds } from "./support.ts";

const RUNS = 5;

/** Each state requires its neighbour. `run` makes the text new, so that no parse is served from the cache. */
function chain(length, step, run) {
  return Array.from({ length }, (_, at) => {
    const needs =
      at + step >= 0 && at + step < length ? `:\n    - require:\n      - test: r${run}s${at + step}` : "";
    return `r${run}s${at}:\n  test.nop${needs}\n`;
  }).join("");
}

export async function measure() {
  const site = await Site.start();
  let run = 0;
  const time = async (length, step) => {
    site.write({ "salt/chain.sls": chain(length, step, run++) });
    let result;
    const taken = await milliseconds(async () => (result = await site.call("r1", "state.apply", "chain")));
    assert.equal(Object.keys(result).length, length);
    return taken;
  };
  try {
    await time(10_000, -1);
    const figures = [];
    for (const [neighbour, step] of Object.entries({ before: -1, after: 1 })) {
      const [short, long] = [[], []];
      for (let round = 0; round < RUNS; round++) {
        short.push(await time(1000, step));
        long.push(await time(10_000, step));
      }
      figures.push({
        what: `10,000 states against 1,000, each requiring the one ${neighbour}`,
        value: median(long) / median(short),
        unit: "times",
        target: 12,
        detail: `medians of ${RUNS}: ${median(long).toFixed(0)} ms and ${median(short).toFixed(0)} ms`,
      });
    }
    return figures;
  } finally {
    await site.close();
  }
}
