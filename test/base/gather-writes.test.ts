import assert from "node:assert/strict";
import { Duplex } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { gatherWrites } from "../../src/base/gather-writes.ts";

describe("a stream that gathers its writes", () => {
  function start() {
    const sent = [];
    const writev = (pieces, done) => (sent.push(pieces.map(({ chunk }) => chunk).join("")), done());
    const stream = new Duplex({ read() {}, writev });
    gatherWrites(stream);
    return { stream, sent };
  }

  it("sends those of one tick together, and waits for no more", async () => {
    const { stream, sent } = start();
    for (const text of ["abc", "de"]) {
      for (const letter of text) stream.write(letter);
      await setImmediate();
    }
    assert.deepEqual(sent, ["abc", "de"]);
  });

  for (const how of ["end", "destroy"])
    it(`loses none at ${how}()`, () => {
      const { stream, sent } = start();
      stream.write("bye");
      stream[how]();
      assert.deepEqual(sent, ["bye"]);
    });
});
