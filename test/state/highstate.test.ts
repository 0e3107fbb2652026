import assert from "node:assert/strict";
import { format } from "../../src/cli/output/index.ts";

const state = (id, result, changes, at) => [
  `test_|-${id}_|-name of ${id}_|-nop`,
  { result, changes, comment: "one\ntwo", __run_num__: at, start_time: "10:00:00.000000", duration: 2 },
];
const RUN = Object.fromEntries([
  state("failed", false, {}, 3),
  state("clean", true, {}, 0),
  state("changed", true, { a: 1 }, 1),
  state("pending", null, {}, 2),
]);
const print = (data, states) => format("highstate", { r1: data }, { color: false, states });

/** The states in full by ID, and the terse ones in lower case with a `~`. */
const shown = (mode, more) =>
  [...print(RUN, { mode, verbose: true, ...more }).matchAll(/ ID: (\w+)|Name: name of (\w+) - /g)]
    .map(([, full, terse]) => full ?? `~${terse}`)
    .join(" ");

describe("the highstate outputter", () => {
  it("prints as much of each state as the mode says, in the order of the run", () => {
    assert.equal(shown("full"), "clean changed pending failed");
    assert.equal(shown("terse"), "~clean ~changed ~pending ~failed");
    assert.equal(shown("mixed"), "~clean ~changed ~pending failed");
    assert.equal(shown("changes"), "~clean changed pending failed");
    assert.equal(shown("filter", { terse: ["None"], exclude: ["True"] }), "~pending failed");
    assert.equal(shown("full", { verbose: false }), "changed pending failed");
    assert.match(print(RUN, { mode: "terse_id" }), /Name: pending - Function: test.nop - Result: Differs/);
  });

  it("counts the states that it does not show", () => {
    const text = print(RUN, { mode: "full", verbose: false });
    assert.match(text, /Succeeded: 3 \(unchanged=1, changed=1\)\nFailed: {4}1\n/);
    assert.match(text, /Total states run: {5}4\nTotal run time: {3}8.000 ms\n$/);
  });

  it("loses nothing of a result that is not a state run", () => {
    assert.equal(print("Minion did not return"), "r1:\n    Minion did not return\n");
    assert.match(print({ result: false, comment: "no" }), /comment:\n +no/);
  });

  it("defuses escape codes from a device", () => {
    const [tag, entry] = state("x", true, { diff: "\x1b[2J" }, 0);
    assert.doesNotMatch(print({ [tag]: { ...entry, comment: "\x1b[2J" } }), /\x1b/);
  });
});
