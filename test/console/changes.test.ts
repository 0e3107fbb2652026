import assert from "node:assert/strict";
import fc from "fast-check";
import { EMPTY_DRAFT, planKeywords, problemIn } from "../../src/console/changes/draft.ts";
import { groupsOf, removalsFirst, removedLines } from "../../src/console/changes/groups.ts";
import { guardOf } from "../../src/console/changes/states.ts";
import { diffLines, splitAtUnseen } from "../../src/console/ui/diff-lines.ts";

const kinds = (...lines) => diffLines(lines.join("\n")).map(({ kind }) => kind);

describe("a diff in the console", () => {
  it("tells a file header from a removed line that begins with dashes", () => {
    assert.deepEqual(kinds("--- a", "+++ b", "@@ -1 +1 @@", "-x"), ["place", "place", "place", "removed"]);
    assert.deepEqual(kinds(" banner motd", "--- old", "+++ new"), ["same", "removed", "added"]);
  });

  it("reads sections and moved statements", () => {
    assert.deepEqual(kinds("[edit system]", "!  inactive: ntp", "  x"), ["place", "moved", "same"]);
  });

  it("loses no text", () => {
    const lines = fc.array(fc.string({ minLength: 1 }), { minLength: 1 });
    const isKept = (all) =>
      assert.deepEqual(
        diffLines(all.join("\n")).map(({ sign, text }) => sign + text),
        all,
      );
    fc.assert(fc.property(lines, isKept), { seed: 1 });
  });

  it("names the characters that would not be seen, or would reorder a line", () => {
    const parts = splitAtUnseen("é a\u202eb\x1b\r\u00a0\u200b");
    assert.equal(parts.join("|"), "é a|U+202E|b|U+001B||U+000D||U+00A0||U+200B|");
  });
});

describe("a plan in the console", () => {
  it("groups equal diffs, with those that remove something first", () => {
    const diffs = { a: "+x", b: "+x", c: "+x", d: " s\n- y", e: " s\n- y", f: "-y\n-z", g: "" };
    const devices = Object.fromEntries(Object.entries(diffs).map(([id, diff]) => [id, { diff }]));
    const groups = removalsFirst(groupsOf(devices, ({ diff }) => diff));
    assert.deepEqual(
      groups.map(({ ids }) => ids.join("")),
      ["de", "f", "abc"],
    );
    assert.deepEqual(removedLines(groups), [
      ["z", 1],
      ["y", 3],
    ]);
  });

  it("shows a guard as lost, and no other as passed, if the proxy told only the loss", () => {
    const device = { status: "reverted", comment: "", lost: ["bgp:192.0.2.1"] };
    assert.deepEqual([guardOf(device, "bgp").result, guardOf(device, "lldp")], ["lost", undefined]);
  });

  it("lets no further argument change the devices or the guards", () => {
    assert.equal(problemIn("exclude=a\n\n pillar={a: 1}"), false);
    for (const line of ["tgt=*", "guards=False", "ntp"]) assert.ok(problemIn(line), line);
    assert.equal(planKeywords(["r1"], { ...EMPTY_DRAFT, guards: [] }).guards, false);
  });
});
