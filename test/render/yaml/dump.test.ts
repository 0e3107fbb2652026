import assert from "node:assert/strict";
import fc from "fast-check";
import { WholeFloat } from "../../../src/base/values/repr.ts";
import { equal, mapping } from "../../../src/base/values/value.ts";
import { dumpYaml } from "../../../src/render/yaml/dump.ts";
import { loadYaml } from "../../../src/render/yaml/load.ts";
import { awkwardText, SEEDED, values } from "../../base/arbitrary.ts";

describe("dumping YAML", () => {
  const value = { b: [{ y: 1, x: [] }, [2]], a: { c: null } };

  it("lays out blocks, flow and the mix as PyYAML does", () => {
    assert.equal(dumpYaml(value), "a:\n  c: null\nb:\n- x: []\n  y: 1\n- - 2\n");
    assert.equal(dumpYaml(value, { flow: null }), "a: {c: null}\nb:\n- x: []\n  y: 1\n- [2]\n");
    assert.equal(dumpYaml(value, { flow: true }), "{a: {c: null}, b: [{x: [], y: 1}, [2]]}\n");
    assert.equal(dumpYaml([{ a: { b: 1 } }], { indent: 4 }), "-   a:\n        b: 1\n");
  });

  it("quotes text that Salt or Brine would read as something else", () => {
    for (const text of [
      "17.10",
      "65000:10",
      "0644",
      "0x2102",
      "0_",
      "10",
      "yes",
      "~",
      "",
      "%x9",
      "a #b",
      "2024-01-15",
      "=",
      "<<",
    ]) {
      assert.equal(dumpYaml(text), `'${text}'\n`);
    }
    assert.equal(dumpYaml(["65000:100", "a{#b", "é"]), "- 65000:100\n- a{#b\n- é\n");
  });

  it("writes numbers so that they stay numbers", () => {
    const numbers = [
      new WholeFloat(2),
      1e17,
      1e-7,
      -Infinity,
      mapping([
        [10, 2n ** 64n],
        [9, 0],
      ]),
    ];
    assert.equal(
      dumpYaml(numbers, { flow: true }),
      "[2.0, 1.0e+17, 1.0e-07, -.inf, {9: 0, 10: 18446744073709551616}]\n",
    );
  });

  it("writes a key of very many digits so that it reads back", () => {
    const data = mapping([
      [10n ** 2000n, 1],
      ["7".repeat(2000), 2],
    ]);
    for (const flow of [true, false]) assert.ok(equal(loadYaml(dumpYaml(data, { flow }), "f"), data));
  });

  it("folds long lines and writes line breaks, escapes and bytes", () => {
    const key = "a".repeat(73);
    assert.equal(dumpYaml({ [key]: "one two three four" }), `${key}: one two\n  three four\n`);
    assert.equal(
      dumpYaml({ a: "x\ny\n", b: "\x1b\t", c: Buffer.from("hi") }),
      "a: 'x\n\n  y\n\n  '\nb: \"\\e\\t\"\nc: !!binary |\n  aGk=\n",
    );
  });

  it("writes only what reads back the same", () => {
    const options = fc.record({
      flow: fc.constantFrom(true, false, null),
      indent: fc.constantFrom(2, 4),
      // Deep in lists, little of a line is left, so short text is folded too.
      depth: fc.constantFrom(0, 18, 35),
    });
    const property = fc.property(values(fc.oneof(awkwardText, fc.nat())), options, (data, layout) => {
      for (let level = 0; level < layout.depth; level++) data = [data];
      return equal(loadYaml(dumpYaml(data, layout), "f"), data);
    });
    fc.assert(property, SEEDED);
  });
});
