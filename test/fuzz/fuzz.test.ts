import assert from "node:assert/strict";
import { describeFinding, fuzz } from "./fuzz.ts";
import { SUBJECTS } from "./subjects/index.ts";

describe("a short fuzz run", function () {
  this.timeout(300_000);

  it("finds nothing in any parser", async () => {
    const [names, seed, cases] = [Object.keys(SUBJECTS), 1, 100];
    const { counts, findings } = await fuzz({ names, seed, first: 0, cases, seconds: 300 });
    assert.deepEqual(
      findings.map((report) => describeFinding(report, seed)),
      [],
    );
    for (const name of names) {
      assert.equal(counts[name].cases, cases);
      assert.ok(counts[name].refused < cases, `every case of ${name} was refused`);
    }
  });
});
