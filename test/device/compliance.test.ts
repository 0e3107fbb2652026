import assert from "node:assert/strict";
import fc from "fast-check";
import { compare } from "../../modules/_net/compare.ts";
import { pythonRegex } from "../../src/data/regex.ts";

const report = (expected, actual) => compare(expected, actual, pythonRegex);

describe("the validation language", () => {
  it("compares numbers, patterns and text", () => {
    for (const [expected, passes, fails] of [
      ["<15.0", [14, "3"], [15, "", "n/a", null, false]],
      [">=5", [5, 6], [4]],
      ["!=0", [1], [0, "n/a"]],
      ["10<->20", [10, 20], [9, 21]],
      ["10%200", [180, 220], [179, 221]],
      ["1000.0", [1000], [10000]],
      [4.17, ["4.17"], ["4.170"]],
      [true, [true], [1, "true"]],
      ["^Gi\\d$", ["Gi1"], ["Gi10", ["Gi1"]]],
      ["7.0(3)I2", ["7.0(3)I2"], ["7.0(3)I3"]],
      ["9.3", ["9.3(5)", "Version 9.3"], ["17.9.3", "19.3"]],
      ["10.0.0.1", ["10.0.0.1", "10.0.0.1/24"], ["10.0.0.12", "110.0.0.1"]],
      ["", [""], ["uplink"]],
      [{ list: [] }, [[]], [{}]],
      [{ a: 1 }, [{ a: 1, b: 2 }], [{}, [], 1]],
      [{ list: [{ a: 1, _mode: "strict" }] }, [[{ a: 1 }]], [[{ a: 1, b: 2 }]]],
    ]) {
      for (const actual of [...passes, ...fails])
        assert.equal(
          report(expected, actual).complies,
          passes.includes(actual),
          JSON.stringify([expected, actual]),
        );
    }
  });

  it("reports what is present, missing and extra at each level", () => {
    const expected = { a: 1, b: 2, ports: { _mode: "strict", list: ["Gi", "Gi1", "Te"] } };
    const diff = { complies: false, present: ["Gi", "Gi1"], missing: ["Te"], extra: ["Lo0"] };
    assert.deepEqual(report(expected, { a: 3, c: 4, ports: ["Gi1", "Gi2", "Lo0"] }), {
      complies: false,
      present: {
        a: { complies: false, nested: false, expected_value: 1, actual_value: 3 },
        ports: { complies: false, nested: true, diff },
      },
      missing: ["b"],
      extra: [],
    });
  });

  it("accepts a strict list in any order, and not with an item more", () =>
    fc.assert(
      fc.property(fc.array(fc.stringMatching(/^[ab]{1,3}$/)), (items) => {
        const expected = { _mode: "strict", list: items };
        assert.ok(report(expected, items.toReversed()).complies);
        assert.ok(!report(expected, [...items, "a"]).complies);
      }),
      { seed: 1 },
    ));
});
