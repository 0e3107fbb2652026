import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { inTurn } from "../../src/minion/start-turns.ts";
import { until } from "../support/wait.ts";

describe("the starts of a process's minions", () => {
  it("begin a few at a time and in order, and one that hangs holds up no other", async () => {
    const [begun, ends] = [[], []];
    const all = Array.from({ length: 200 }, (_, at) =>
      inTurn(() => new Promise((end) => (begun.push(at), ends.push(end)))),
    );
    await Promise.resolve();
    assert.ok(begun.length > 0 && begun.length < 100);
    await until("every start to begin", () => begun.length === 200);
    assert.deepEqual(begun, [...all.keys()]);
    for (const end of ends) end();
    await Promise.all(all);
  });

  it("each fail alone", async () => {
    const failing = inTurn(() => setImmediate().then(() => Promise.reject(new Error("no pillar"))));
    await Promise.all([assert.rejects(failing, /no pillar/), inTurn(() => setImmediate())]);
  });
});
