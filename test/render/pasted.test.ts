import assert from "node:assert/strict";
import fc from "fast-check";
import { merge } from "../../src/base/values/merge.ts";
import { fn, TypedWord } from "../../src/runtime/fn.ts";
import { readArgument, refuseConfusables } from "../../src/render/arguments.ts";
import { dumpYaml } from "../../src/render/yaml/dump.ts";
import { loadYaml } from "../../src/render/yaml/load.ts";
import { failure, render } from "./jinja/support.ts";

describe("pasted text", () => {
  for (const [text, code] of [
    ["shut: off\u00a0", "00A0"],
    ["shut: off\u202f# why", "202F"],
    ["shut: off\u200b", "200B"],
    ["shut\u00a0: off", "00A0"],
    ["sh\u00adut: off", "00AD"],
    ["shut:\u2009off", "2009"],
    ["\ufeffshut: off", "FEFF"],
    ["host: 192.0.2\u2060.1", "2060"],
    ["key: “two words”", "201C"],
    ["key: ‘x’", "2018"],
    ["key: „a #1“", "201E"],
    ['key: "x”', "201D"],
    ["key: “a: b”", "201C"],
    ["“key”: x", "201C"],
    ["keys: [a, “b, c”]", "201C"],
    ["keys: [a,\u00a0b]", "00A0"],
    ["  – a\n  – b", "2013"],
    ["  — a: 1", "2014"],
    ["  • a", "2022"],
    ["– a", "2013"],
    ["  -\u00a0a", "00A0"],
    ["offset: −3", "2212"],
  ]) {
    it(`is refused in YAML by its character and line: ${JSON.stringify(text)}`, () => {
      assert.throws(() => loadYaml(`a: 1\nb:\n${text}\n`, "f"), new RegExp(`f, line 3: .*U\\+${code}`));
    });
  }

  it("is found in a list that began well", () => {
    assert.throws(() => loadYaml("a:\n  - x\n  – y\n  - z\n", "f"), /line 3: there is an en dash/);
  });

  it("is ordinary in prose, comments, quotes and blocks", () => {
    const prose = [
      "Zürich – Genève",
      "“A” to “B”",
      "Bob’s",
      "’t Hoekje",
      "– spare",
      "10\u00a0Gb",
      "Note\u00a0: a",
      "שלום\u200f",
      "東京\u3000DC",
    ];
    for (const text of prose.filter((each) => !each.includes(": ")))
      assert.deepEqual(loadYaml(`a: ${text} # “x”\u00a0\n`, "f"), { a: text });
    assert.deepEqual(loadYaml("a: \"“x”\"\nb: 'no\u00a0'\nc: |\n  – x\u00a0\n", "f"), {
      a: "“x”",
      b: "no\u00a0",
      c: "– x\u00a0\n",
    });
  });

  it("is read back as it was where Brine wrote the YAML", () => {
    const text = fc
      .array(fc.constantFrom(..."“”‘’–\u00a0\u200b\u2009 a1:#"), { maxLength: 5 })
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(text, fc.boolean(), (each, flow) => {
        const data = { [each]: [each], k: each };
        assert.deepEqual(loadYaml(dumpYaml(data, { flow }), "f"), data);
      }),
      { seed: 9, numRuns: 500 },
    );
  });

  it("is refused in a word of the command line", async () => {
    for (const word of [
      "off\u00a0",
      "“x”",
      "“show",
      "vlan 7\u00a0test=True",
      "–async",
      "[“a”, “b”]",
      "{a: off\u00a0}",
      "\u200btest=True",
    ])
      await assert.rejects(refuseConfusables(word, "p"), /in 'p', there is .*\(U\+/, word);
    for (const word of ["name Zürich – “core”", "name 10\u00a0Gb", '["“a”"]', "{{ x }} – y", "[Zürich"])
      await refuseConfusables(word, "p");
  });

  it("is refused before a function gets it, even as text", async () => {
    const echo = fn({ doc: "Echoes.", params: { text: "text" } }, ({ text }) => text);
    await assert.rejects(echo(new TypedWord("‘x’")), /in 'text', there is a curly quote/);
  });

  it("is named in a Jinja tag, and left alone in its strings and text", async () => {
    for (const [text, name] of [
      ["{{ x[‘a’] }}", "curly quote"],
      ["{%– if x %}", "en dash"],
      ["{{ x\u200b }}", "zero-width"],
      ["{{ 'a’ }}", "curly quote"],
    ])
      assert.match((await failure(`\n${text}`)).message, new RegExp(`line 2: .*${name}`));
    assert.equal(await render("“{{ '–' }}”"), "“–”");
  });
});

describe("a number with a plus", () => {
  it("stays as typed, and converts on request", async () => {
    assert.deepEqual(loadYaml("[+15550100, +10, +1.5, !!int +7, -7]", "f"), [
      "+15550100",
      "+10",
      "+1.5",
      7,
      -7,
    ]);
    assert.equal(await readArgument("+4930123"), "+4930123");
    assert.equal(await render("{{ v | int + 1 }} {{ v | float }}", { variables: { v: "+10" } }), "11 10.0");
  });
});

describe("a key with nothing under it", () => {
  const merged = (...texts) =>
    texts
      .map((text) => loadYaml(text, "f"))
      .reduceRight((later, earlier) => merge(earlier, later, { skipEmptyKeys: true }));

  it("keeps what an earlier file gave, where a written null erases it", () => {
    assert.deepEqual(merged("a: {x: 1}\nb: [1]\nc: {d: 1}", "a:\nb:\nc:\n  d:\ne:"), {
      a: { x: 1 },
      b: [1],
      c: { d: 1 },
      e: null,
    });
    assert.deepEqual(merged("a: {x: 1}\nb: 1", "a: ~\nb: null"), { a: null, b: null });
    assert.deepEqual(merged("a: 1\nb: 1", "a:\nb: ~", "a:\nb:"), { a: 1, b: null });
  });
});
