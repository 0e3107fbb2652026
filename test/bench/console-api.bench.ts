// What the API's large answers cost, through real HTTP. The minions are stand-ins that answer at once.
import assert from "node:assert/strict";
import { ApiClient } from "../../src/client/api-client.ts";
import { nodeSender } from "../../src/client/node-sender.ts";
import { startMaster } from "../../src/master/master.ts";
import { watchMasterConfig } from "../../src/settings/master.ts";
import { apiSettings, PASSWORD } from "../support/api.ts";
import { freePort, Site } from "../support/site.ts";
import { median, milliseconds } from "./support.ts";
import type { Figure } from "./support.ts";

const SIZE = 10_000;

export async function measure(): Promise<Figure[]> {
  const port = await freePort();
  const site = await Site.create({ master: await apiSettings({ admin: [".*", "@runner"] }, { port }) });
  const master = await startMaster(watchMasterConfig(site.path("etc")));
  const line = {
    supersede() {},
    sendJob(ids, { jid }) {
      const since = (id) => new Date(1.7e12 + 7000 * Number(id.slice(5))).toISOString();
      const result = (id) => ({ jid, return: { state: "up", since: since(id) }, retcode: 0, success: true });
      setImmediate(() => ids.forEach((id) => void master.jobs.accept(id, result(id))));
    },
  };
  try {
    await Promise.all(
      Array.from({ length: SIZE }, async (_, at) => {
        const [id, proxy] = [`edge-${at}`, { proxytype: "dummy", password: `Pw${at}-of-its-own` }];
        await master.keys.offer(id, id, true);
        await master.minions.update(id, { grains: { id, os: "eos" }, pillar: { proxy }, revision: id });
        master.minions.attach(id, line);
      }),
    );
    const url = `http://127.0.0.1:${port}`;
    const plain = new ApiClient(nodeSender(), { url });
    const { token } = await plain.login({ username: "admin", password: PASSWORD });
    const masked = new ApiClient(nodeSender(), { url, token, masked: true });
    const table = (client) => async () =>
      assert.equal(Object.keys(await client.runner("manage.devices")).length, SIZE);
    const match = async () =>
      assert.equal(
        (await masked.match("os:eos", { tgt_type: "grain", fun: "test.ping" })).matched.length,
        SIZE,
      );
    const times: number[][] = [[], [], []];
    for (let round = 0; round < 7; round++)
      for (const [at, work] of [table(plain), table(masked), match].entries())
        times[at].push(await milliseconds(work));
    const [without, withMasks, matching] = times.map(median);
    return [
      {
        what: `what masks add to manage.devices, ${SIZE} devices`,
        value: withMasks - without,
        unit: "ms",
        target: 50,
        detail: `${without.toFixed(0)} ms without them`,
      },
      { what: `a target that matches ${SIZE} devices`, value: matching, unit: "ms", target: 100 },
    ];
  } finally {
    await master.stop();
    await site.close();
  }
}
