import assert from "node:assert/strict";
import fc from "fast-check";
import { SourceError } from "../../../src/base/errors.ts";
import { repr } from "../../../src/base/values/repr.ts";
import { loadYaml, YAML_LIMITS } from "../../../src/render/yaml/load.ts";
import type { NearNumber } from "../../../src/render/yaml/load.ts";
import { glued, SEEDED } from "../../base/arbitrary.ts";

describe("loading YAML", () => {
  const readings: Record<string, [text: string, printed: string]> = {
    "keeps communities and MAC addresses as text": [
      "[65000:10, 52:54:00:12:34:56]",
      "['65000:10', '52:54:00:12:34:56']",
    ],
    "keeps versions, leading zeros and hex as written": [
      "[17.10, 65000.10, 0042, 0x2102]",
      "['17.10', '65000.10', '0042', '0x2102']",
    ],
    "types other scalars as YAML 1.1 does": [
      "[Off, y, ~, 1_000, 0b11, 1e3, 1.5e+3, -.inf, 2024-01-15]",
      "[False, 'y', None, 1000, 3, '1e3', 1500, -inf, '2024-01-15']",
    ],
    "keeps integer keys in order, and big integers exact": [
      "20: a\n10: 9007199254740993\n'10': b",
      "{20: 'a', 10: 9007199254740993, '10': 'b'}",
    ],
    "takes __proto__ as an ordinary key": ["__proto__: {a: 1}", "{'__proto__': {'a': 1}}"],
    "reads an empty file as nothing": ["# only this\n", "None"],
    "reads a BOM, CRLF and separating tabs": ["\uFEFFa:\t1\r\nb: x\t# c\r\n", "{'a': 1, 'b': 'x'}"],
    "puts merged keys first, and lets written ones win": [
      "- &b {x: 1, z: 2}\n- {x: 9, <<: *b}",
      "[{'x': 1, 'z': 2}, {'z': 2, 'x': 9}]",
    ],
    "takes an alias as a key": ["a: &k b\n*k: 2", "{'a': 'b', 'b': 2}"],
    "converts on a tag's request": [
      "[!!int 010, !!float 17.10, !!str 1, !!binary aGk=, !!bool 'yes']",
      "[10, 17.1, '1', b'hi', True]",
    ],
    "takes under-indented flow collections and quotes": [
      "a:\n  b: [1,\n2]\n  c: 'x\ny'\nd: 1",
      "{'a': {'b': [1, 2], 'c': 'x y'}, 'd': 1}",
    ],
    "takes a comment that touches a quote": ['a: "x"#c', "{'a': 'x'}"],
    "keeps a # inside a word": ["a: {pw: p#1, t: 'a{#b'}", "{'a': {'pw': 'p#1', 't': 'a{#b'}}"],
    "adds no newline to a block that ends the file": ["a: |\n  x", "{'a': 'x'}"],
    "folds unquoted and quoted lines": [
      "a: p\n  q\n\n  r\nb: 'p \n  q''s\n\n r'\nc: \"p \\\n  q\\\n\n  r\"",
      String.raw`{'a': 'p q\nr', 'b': "p q's\nr", 'c': 'p q\nr'}`,
    ],
    "gives an anchor to the key on its line, and else to the mapping below": [
      "a: &m\n  &k x: 1\nb: [*m, *k]",
      "{'a': {'x': 1}, 'b': [{'x': 1}, 'x']}",
    ],
    "reads ? keys, sets, and pairs in a list": [
      '? a\n: - 1\n? b\nc: !!set {x, ? y}\nd: [k: v, "j":1]',
      "{'a': [1], 'b': None, 'c': ['x', 'y'], 'd': [{'k': 'v'}, {'j': 1}]}",
    ],
    "reads directives and the document's marks": [
      "%YAML 1.1\n%TAG !y! tag:yaml.org,2002:\n--- # c\n- !y!str 1\n- !<tag:yaml.org,2002:int> '2'\n...\n",
      "['1', 2]",
    ],
    "chomps and folds blocks": [
      "a: |+\n  x\n\nb: >-\n  p\n  q\n\n  r\n   s\nc: |2\n    \n",
      "{'a': 'x\\n\\n', 'b': 'p q\\nr\\n s', 'c': '  \\n'}",
    ],
  };
  for (const [name, [text, printed]] of Object.entries(readings)) {
    it(name, () => {
      assert.equal(repr(loadYaml(text, "f")), printed);
    });
  }

  const faults: [secondLine: string, reason: RegExp][] = [
    ["pw: %hunter2", /reserves.*quotes/],
    ["pw: *hunter2", /no earlier anchor/],
    ["pw: &hunter2!", /no anchor name/],
    ["pw: !hunter2", /no tag/],
    ["pw: !!int hunter2", /no tag/],
    ["pw: |hunter2", /no block/],
    ["pw: 'hunter2", /never closed/],
    ["pw: {a: hunter2 #x}", /never closed/],
    ["pw: [a, hunter2", /never closed/],
    ["pw: [a,\n  hunter2", /never closed/],
    ["pw: [hunter2\n  b: 1]", /several lines/],
    ['pw: "\\hunter2"', /backslash/],
    ["pw: hunter2: x", /colon/],
    ["pw: 'a' hunter2", /closing quote/],
    ["pw: {{ hunter2 }}", /no template rendered/],
    ["pw: hunter2\x03", /control character/],
    ["pw: =", /reserves/],
    ["pw: [2001:db8::]", /colon touches/],
    ["pw: &x [*x]", /its own anchor/],
    ["pw: [&x 1, &x 2]", /same name/],
    ["pw: {<<: [{p: 1}, {p: 2}]}", /"p" comes from two merged/],
    ["<<: hunter2", /merges a mapping/],
    [": hunter2", /no key/],
    [" pw: hunter2", /indentation/],
    ["\tpw: hunter2", /tab/],
    ["a: hunter2", /"a" appears twice/],
    ["pw: 'hunter2''", /never closed/],
    ["pw: [a, 'b' hunter2]", /comma/],
    ["pw: [a,, hunter2]", /comma/],
    ["pw: [hunter2, }", /comma/],
    ["pw: 'hunter2\nb: 'x'", /quote opens here/],
    ["pw: - hunter2", /its key's line/],
    ["pw: &a &b hunter2", /two anchors/],
    ["pw: !x!y hunter2", /no tag/],
    ["%hunter2", /directive/],
    ["hunter2", /colon or dash is missing/],
    ["---", /second document/],
  ];
  for (const [line, reason] of faults) {
    it(`refuses ${JSON.stringify(line)} with its line and without its value`, () => {
      assert.throws(
        () => loadYaml(`a: 1\n${line}\nz: 1\n`, "site.sls"),
        (error: SourceError) => {
          assert.match(error.message, /^site.sls, line 2: (?!.*hunter2)/);
          assert.match(error.reason, reason);
          return true;
        },
      );
    });
  }

  it("never ends a block at a line that holds only a tab", () => {
    assert.throws(() => loadYaml("a: |\n  x\n\t\n  # y\n", "f"), /line 3: a tab/);
  });

  it("never drops what follows a ? key", () => {
    assert.throws(() => loadYaml("? x\n- y\n", "f"), /line 2/);
  });

  it("reports each near-number with its line and path", () => {
    const found: NearNumber[] = [];
    loadYaml("bgp:\n  - '017'\n  - 65000:10\n010: 7\n", "f", { onNearNumber: (near) => found.push(near) });
    assert.deepEqual(found, [
      { line: 3, path: "bgp:1", text: "65000:10" },
      { line: 4, path: "010", text: "010" },
    ]);
  });

  it("limits size, depth and alias expansion", () => {
    const chain = (item: (alias: string) => string, length: number): string =>
      Array.from({ length }, (_, at) => `- &a${at} [${at ? item(`*a${at - 1}`) : "x"}]`).join("\n");
    assert.throws(() => loadYaml("x".repeat(YAML_LIMITS.characters + 1), "f"), /split it up/);
    assert.throws(() => loadYaml("[".repeat(100_000), "f"), /nested deeper/);
    for (const opener of ["- ", "? ", "{", "{<<: ", "[a: "])
      assert.throws(() => loadYaml(opener.repeat(100_000), "f"), /nested deeper/);
    assert.throws(() => loadYaml(chain(String, 150), "f"), /nested deeper/);
    assert.throws(
      () =>
        loadYaml(
          chain((alias) => `${alias}, ${alias}`, 40),
          "f",
        ),
      /aliases expand/,
    );
  });

  it("finds the one repeated key among 10,000", () => {
    const text = Array.from({ length: 10_000 }, (_, at) => `k${at}: 1\n`).join("");
    assert.throws(() => loadYaml(`${text}k7: 2`, "f"), /line 10001: the key "k7"/);
  });

  it("reads escapes in double quotes alone", () => {
    const text = String.raw`{a: "\\n\n\t\r\"\f\x16\\x16\_\/\ \u00e9\U0001F600", b: '\n''s'''}`;
    assert.deepEqual(loadYaml(text, "f"), { a: '\\n\n\t\r"\f\x16\\x16\xa0/ é😀', b: "\\n's'" });
    for (const bad of [String.raw`"\xa"`, String.raw`"\UFFFFFFFF"`])
      assert.throws(() => loadYaml(bad, "f"), /backslash/);
  });

  it("reads a line of many megabytes", () => {
    const long = "a b ".repeat(1_000_000) + "c";
    assert.ok(loadYaml(`- ${long}\n- "${long}"`, "f").every((each) => each === long));
  });

  it("fails only with a SourceError, whatever the text", () => {
    const property = fc.property(
      glued([..."a1 \n\t:-?#&*!|>'\"[]{},%", ": ", "- ", "<<", "---"], 12),
      (text) => {
        try {
          loadYaml(text, "f");
        } catch (error) {
          assert.ok(error instanceof SourceError, String(error));
        }
      },
    );
    fc.assert(property, SEEDED);
  });

  it("names a no-break space that stands for a plain one, and keeps one inside a value", () => {
    for (const text of ["a: 1\nx:\n\xa0\xa0y: 1\n", "a: 1\nb: 2\nx:\xa01\nc: 2\n", "a: 1\nx:\n-\xa0y\n"])
      assert.throws(() => loadYaml(text, "f"), /f, line 3: there is a no-break space/);
    assert.deepEqual(loadYaml("a: x\xa0y\nb: |\n  \xa0z\n", "f"), { a: "x\xa0y", b: "\xa0z\n" });
  });

  it("refuses a password that would read as an anchor on nothing", () => {
    assert.throws(() => loadYaml("a: 1\npass: &Hunter2\n", "f"), /line 2: a value starts with &(?!.*Hunter)/);
    assert.throws(() => loadYaml("a: &ab 1\nb: *ab\npass: &a\n", "f"), /line 3: a value starts with &/);
    assert.deepEqual(loadYaml("a: &none\nb: *none\n", "f"), { a: null, b: null });
  });
});
