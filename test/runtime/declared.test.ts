import assert from "node:assert/strict";
import { fn, kw } from "../../src/runtime/fn.ts";

describe("a declared function", () => {
  const collect = fn(
    { doc: "", params: { list: { type: "list", default: [] }, more: { type: "any", default: { all: [] } } } },
    ({ list, more }) => [list.push(1), more.all.push(1)],
  );

  it("gets its own copy of a default at each call", async () => {
    for (const args of [[], [], [kw({ list: null })], [kw({ list: null })]])
      assert.deepEqual(await collect(...args), [1, 1]);
  });

  it("rejects, and never throws, when its arguments are wrong or its body fails at once", async () => {
    const failing = fn({ doc: "" }, () => assert.fail("at once"));
    await assert.rejects(collect(kw({ other: 1 })), /not valid: other/);
    await assert.rejects(failing(), /at once/);
  });
});
