import assert from "node:assert/strict";
import fc from "fast-check";
import { editsBetween } from "../../src/base/line-edits.ts";
import { alignedRows, changedWords } from "../../src/console/history/aligned.ts";

async function rowsFor(old, lines, options = {}) {
  const edits = (await editsBetween(old, lines)).map(({ from, removed, ...edit }) => ({
    ...edit,
    removed: old.slice(from, from + removed),
  }));
  return alignedRows({ lines, edits }, { isOpen: () => true, isNarrow: false, ...options });
}
const numbered = (lines) => lines.map((text, at) => `${at + 1} ${text}`);
const sideOf = (rows, side) =>
  rows.flatMap((row) => (row[side] ? `${row[side].number} ${row[side].text}` : []));

describe("configs side by side", () => {
  it("have every line of each, in order and with its number", async () => {
    const text = fc.array(fc.constantFrom("a 1", "a 2", "b 1", " b", "!", ""), { maxLength: 30 });
    await fc.assert(
      fc.asyncProperty(text, text, fc.boolean(), async (old, now, isNarrow) => {
        const rows = await rowsFor(old, now, { isNarrow });
        assert.deepEqual([sideOf(rows, "old"), sideOf(rows, "new")], [numbered(old), numbered(now)]);
        const folded = await rowsFor(old, now, { isNarrow, isOpen: () => false });
        const changed = (all) => all.filter(({ isSame }) => isSame === false);
        assert.deepEqual(changed(folded), changed(rows));
        assert.equal(
          folded.reduce((sum, { hidden = 1 }) => sum + hidden, 0),
          rows.length,
        );
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it("line up when thousands of lines differ, or all", async () => {
    const ports = (name) =>
      Array.from({ length: 2000 }, (_, at) => [`interface ${at}`, ` description ${name}${at}`, "!"]).flat();
    const [old, now] = [ports("a"), ports("b")];
    const rows = await rowsFor(old, now);
    assert.deepEqual([rows.length, rows.filter(({ isSame }) => !isSame).length], [6000, 2000]);
    for (const other of [now, [...old].reverse(), old.map((line) => `x${line}`)]) {
      const all = await rowsFor(old, other);
      assert.deepEqual([sideOf(all, "old"), sideOf(all, "new")], [numbered(old), numbered(other)]);
    }
  });

  it("put a line beside the one that it became, and mark the words that differ", async () => {
    const rows = await rowsFor(["mtu 1500"], ["shutdown", "mtu 9000"]);
    assert.deepEqual(
      rows.map((row) => row.old?.other),
      [undefined, "mtu 9000"],
    );
    const marked = (text, other) => changedWords(text, other).map((span) => text.slice(...span));
    assert.deepEqual(marked("permit tcp a eq 22", "permit udp a eq 53"), ["tcp", "22"]);
    assert.deepEqual(marked("route a b", "route b a"), ["a b"]);
    assert.deepEqual(marked("key ******** x", "key ******** x"), ["********"]);
  });
});
