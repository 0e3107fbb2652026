import assert from "node:assert/strict";
import { FAULTS } from "../soak/faults.ts";
import { Soak } from "../soak/soak.ts";

describe("a short soak run", function () {
  this.timeout(400_000);
  const soak = new Soak({ seed: 1, seconds: 0 });
  after(() => soak.world.close());

  it("keeps every promise through each kind of fault", async () => {
    await soak.run();
    for (const line of soak.skipped) console.log(`\nSkipped: ${line}`);
    assert.deepEqual(soak.checks.broken, []);
    assert.equal(Object.keys(soak.struck).length, Object.keys(FAULTS).length - soak.skipped.length);
    const { succeeded, unreturned } = soak.checks.counts;
    assert.ok(succeeded > 0 && unreturned > 0, "the faults met no work");
  });
});
