import assert from "node:assert/strict";
import { repr } from "../../src/base/values/repr.ts";
import { freeze, mapping } from "../../src/base/values/value.ts";
import { startMaster } from "../../src/master/master.ts";
import { watchMasterConfig } from "../../src/settings/master.ts";
import { Site } from "../support/site.ts";

describe("a minion whose pillar is no longer known", () => {
  it("keeps its last one over a restart of the master", async () => {
    const site = await Site.create();
    const start = () => startMaster(watchMasterConfig(site.path("etc")));
    const vlans = mapping(Array.from({ length: 200 }, (_, at) => [400 - at, `vlan${at}`]));
    const [grains, pillar] = [{ id: "r1", os: "ios" }, freeze({ site: "lon", vlans })];
    let master = await start();
    try {
      await master.minions.update("r1", { grains, pillar, revision: "1" });
      await master.minions.update("r1", { grains: { id: "r1" }, knownGrains: ["id"], pillar: {} });
      await master.stop();
      master = await start();
      assert.equal(repr(master.minions.candidate("r1", true)), repr({ id: "r1", grains, pillar }));
    } finally {
      await master.stop();
      await site.close();
    }
  });
});
