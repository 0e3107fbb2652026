import assert from "node:assert/strict";
import { freePort } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { Fleet, login } from "./fleet.ts";
import { median } from "./support.ts";

const [SIZE, RUNS] = [1000, 3];

/** Each gives a device's pillar, or its router's faults. */
const WAYS = {
  "nothing listens": async (router) => ({ pillar: login({ ...router, port: await freePort() }) }),
  "it never greets": () => ({ faults: { handshake: "silent" } }),
  "it resets the connection": () => ({ faults: { handshake: "reset" } }),
  "a wrong password": (router) => ({ pillar: login(router).replace("lab-password", `wrong-${router.port}`) }),
  "an unknown platform": (router) => ({ pillar: login({ ...router, platform: "nonesuch" }) }),
  "an unknown proxytype": () => ({ pillar: "proxy: {proxytype: nonesuch}\n" }),
  "pillar that does not compile": () => ({ pillar: "proxy: {{ nonesuch.host }}\n" }),
};

async function setUp(fleet, ids, ways) {
  for (const [at, id] of ids.entries()) {
    const router = fleet.routers[id];
    const { pillar = login(router), faults = {} } = await ways[at % ways.length](router);
    fleet.site.write({ [`pillar/devices/${id}.sls`]: pillar });
    await fleet.logins({ [id]: faults });
  }
}

/** The answer of each of `ids`. */
async function ask(fleet, ids, fun, ...typed) {
  const answers = new Map();
  const request = { tgt: ids, tgt_type: "list", calls: [{ fun, typed }], user: "bench", timeout: 30 };
  await fleet.site.request("publish", request, ({ id, result }) => id && answers.set(id, result?.return));
  return answers;
}

export function measure() {
  return Fleet.with(SIZE, async (fleet) => {
    const broken = fleet.ids.filter((_, at) => at % 10 === 0);
    const others = fleet.ids.filter((_, at) => at % 10 !== 0);
    const [sound, mixed] = [[], []];
    await fleet.start();
    // In turns, so that other load on the machine weighs on both alike.
    for (let run = 0; run < RUNS; run++) {
      await setUp(fleet, broken, [() => ({})]);
      sound.push(await fleet.start(others));
      await fleet.site.proxies.pack.stop();
      await setUp(fleet, broken, Object.values(WAYS));
      mixed.push(await fleet.start(others));
      await until("every broken device to answer that it is not up", async () =>
        [...(await ask(fleet, broken, "proxy.status")).values()].every(({ state }) => state !== "up"),
      );
      const names = await ask(fleet, others, "grains.get", "hostname");
      const domains = await ask(fleet, others, "pillar.get", "device:fqdn");
      for (const id of others) assert.deepEqual([names.get(id), domains.get(id)], [id, `${id}.lab.example`]);
      await fleet.site.proxies.pack.stop();
    }
    return [
      {
        what: "the start of 900 beside 100 broken devices, against beside 100 sound ones",
        value: median(mixed) / median(sound),
        unit: "times",
        target: 1.1,
        detail: `medians of ${RUNS}: ${(median(mixed) / 1000).toFixed(1)} s and ${(median(sound) / 1000).toFixed(1)} s; broken by: ${Object.keys(WAYS).join(", ")}`,
      },
    ];
  });
}
