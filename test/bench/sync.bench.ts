import assert from "node:assert/strict";
import { Site } from "../support/site.ts";
import { median, milliseconds } from "./support.ts";

const SYNCS = 1000;
const WARM_UP = 5;

/** Large enough that keeping each version would pass the target many times over. */
const helper = (run) => `
  const table = Array.from({ length: 5000 }, (_, at) => at + ${run});
  export class Vlan { id(): number { return table[0]; } }
  ${Array.from({ length: 50 }, (_, at) => `export const step${at} = (n: number) => n * ${at} + ${run};`).join("\n")}
`;

const FILES = {
  "salt/_utils/net/vlan.ts": helper(0),
  "salt/_utils/net/trunk.ts": "import { Vlan } from './vlan.ts'; export class Trunk extends Vlan {}",
  "salt/_modules/lan.ts": `
    import { Trunk } from "../_utils/net/trunk.ts";
    export const __virtual__ = () => true;
    export const id = () => new Trunk().id();
  `,
  "salt/_modules/heap.ts": `
    import { setImmediate } from "node:timers/promises";
    import { setFlagsFromString } from "node:v8";
    import { runInNewContext } from "node:vm";
    export async function used() {
      setFlagsFromString("--expose-gc");
      // Finalizers run between collections, and free more for the next.
      for (let round = 0; round < 3; round++) await setImmediate(runInNewContext("gc")());
      return process.memoryUsage().heapUsed / 1e6;
    }
  `,
};

export async function measure() {
  const site = await Site.start({ files: FILES });
  try {
    const times = [];
    let before;
    for (let run = 1; run <= WARM_UP + SYNCS; run++) {
      site.write({ "salt/_utils/net/vlan.ts": helper(run) });
      times.push(await milliseconds(() => site.call("r1", "saltutil.sync_all")));
      assert.equal(await site.call("r1", "lan.id"), run);
      if (run === WARM_UP) before = await site.call("r1", "heap.used");
    }
    const after = await site.call("r1", "heap.used");
    assert.equal((await site.call("r1", "proxy.status")).connects, 1);
    return [
      {
        what: `heap growth over ${SYNCS} syncs, each with an edit`,
        value: after - before,
        unit: "MB",
        target: 5,
        detail: `from ${before.toFixed(1)} to ${after.toFixed(1)} MB after collection; the median sync took ${median(times).toFixed(1)} ms`,
      },
    ];
  } finally {
    await site.close();
  }
}
