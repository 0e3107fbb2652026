import assert from "node:assert/strict";
import fc from "fast-check";
import { toValue } from "../../src/base/values/convert.ts";
import { overridePillar } from "../../src/base/values/merge.ts";
import { eachEntry, entries, freeze, mapping } from "../../src/base/values/value.ts";
import { SEEDED } from "./arbitrary.ts";

const keys = fc.constantFrom("b", "a", "10", 10, 2, "2", true, null, 1.5, "__proto__", "constructor");
const pairLists = fc.array(fc.tuple(keys, fc.integer()), { maxLength: 8 });

describe("a mapping", () => {
  it("keeps its keys' order and types as a Map does, wherever the first number comes", () => {
    const property = fc.property(pairLists, (pairs) => {
      for (const made of [mapping(pairs), toValue(mapping(pairs)), toValue(new Map(pairs))]) {
        const visited = [];
        eachEntry(made, (value, key) => visited.push([key, value]));
        assert.deepEqual([entries(made), visited], [[...new Map(pairs)], [...new Map(pairs)]]);
      }
    });
    fc.assert(property, SEEDED);
  });

  it("takes a call's override of a number's key from JSON, unless it has that key as text too", () => {
    const overridden = (...pairs) => {
      const pillar = overridePillar(
        { vlans: mapping(pairs) },
        JSON.parse('{"vlans": {"20": {"name": "new"}}}'),
      );
      return entries(pillar.vlans);
    };
    assert.deepEqual(overridden([20, { name: "old", mtu: 1 }]), [[20, { name: "new", mtu: 1 }]]);
    assert.deepEqual(overridden(["20", {}], [20, {}]), [
      ["20", { name: "new" }],
      [20, {}],
    ]);
  });

  it("is frozen under each of two keys that print alike", () => {
    const frozen = freeze(mapping([10, "10"].map((key) => [key, [key]])));
    assert.deepEqual(
      entries(frozen).map(([, list]) => Object.isFrozen(list)),
      [true, true],
    );
  });
});
