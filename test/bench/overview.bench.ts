// What an operator asks of a whole fleet. The devices are dummies, since none of this touches one.
import assert from "node:assert/strict";
import { Site } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { median, milliseconds } from "./support.ts";
import type { Figure } from "./support.ts";

const SIZE = 10_000;

export async function measure(): Promise<Figure[]> {
  const ids = Array.from({ length: SIZE }, (_, at) => `r${at + 1}`);
  const device = (site) => `proxy: {proxytype: dummy}\nsite: ${site}\npair: {{ grains.id[1:] | int // 2 }}\n`;
  const site = await Site.create({
    files: {
      "pillar/top.sls": "base: {pack: [pack], 'r*': [device]}",
      "pillar/pack.sls": JSON.stringify({ proxy: { proxytype: "deltaproxy", ids } }, null, 1),
      "pillar/device.sls": device("lon"),
    },
  });
  const timed = async (what, target, [name, ...words], each): Promise<Figure> => {
    const times = [];
    while (times.length < 3) {
      let outcome;
      times.push(await milliseconds(async () => (outcome = await site.run(name, ...words))));
      assert.equal(outcome.stdout.match(each)?.length, SIZE, outcome.stderr);
    }
    return { what: `${what}, ${SIZE} devices`, value: median(times) / 1000, unit: "s", target };
  };
  const inState = (state) => async () =>
    Object.keys((await site.runner("manage.devices", "r*", `state=${state}`)).return).length === SIZE;
  try {
    await site.startMaster();
    const proxy = await site.startProxy("pack", { wait: false });
    await until("every device", inState("up"), 600);
    const devices = ["brine-run", "manage.devices", "r*"];
    site.write({ "pillar/device.sls": device("ams") });
    const rollout = ["brine", "r*", "-b", "10%", "--spread-by", "pair", "test.true"];
    const figures = [
      await timed("manage.devices", 3, devices, /^r\d+ +up /gm),
      await timed("pillar.diff", 30, ["brine-run", "pillar.diff", "r*"], /^ +ams$/gm),
      await timed("a rollout of test.true, spread over pairs", 15, rollout, /^ +True$/gm),
    ];
    await proxy.stop("SIGKILL");
    await until("every device to be away", inState("away"), 60);
    return [...figures, await timed("manage.devices, all away", 3, devices, /^r\d+ +away /gm)];
  } finally {
    await site.close();
  }
}
