import assert from "node:assert/strict";
import fc from "fast-check";
import { SourceError } from "../../src/base/errors.ts";
import { matcherOf } from "../../src/base/regex/groups.ts";
import { indexOf, parserOf } from "../../src/network/textfsm/index.ts";

const template = (values, ...rules) =>
  `${values.map((value) => `Value ${value}\n`).join("")}\nStart\n${rules.map((rule) => (rule.startsWith("^") ? `  ${rule}\n` : `\n${rule}\n`)).join("")}`;
const parse = (text, ...templates) => parserOf(templates.map((text, at) => ({ text, file: `t${at}` })))(text);
const AB = ["^a ${A}", "^b ${B} -> Record"];

describe("TextFSM", () => {
  const cases = {
    "fills down, and drops a record without a Required value": [
      template(["Filldown A (\\w+)", "Required B (\\w+)"], ...AB),
      "a x\nb 1\nb 2\na y",
      [
        { a: "x", b: "1" },
        { a: "x", b: "2" },
      ],
    ],
    "fills up as far as the last record that has the value": [
      template(["Fillup A (\\w+)", "Required B (\\w+)"], ...AB),
      "a x\nb 1\nb 2\nb 3\na y",
      [
        { a: "x", b: "1" },
        { a: "y", b: "2" },
        { a: "y", b: "3" },
      ],
    ],
    "makes mappings of a List's named groups": [
      template(["List A ((?P<Name>\\w+)(=(?P<to>\\d))?)", "B (\\w+)"], ...AB),
      "a x=1\na y\nb 1\nb 2",
      [
        {
          a: [
            { Name: "x", to: "1" },
            { Name: "y", to: null },
          ],
          b: "1",
        },
        { a: [], b: "2" },
      ],
    ],
    "keeps Filldown through Clear, and not through Clearall": [
      template(
        ["Filldown A (\\w+)", "B (\\w+)"],
        ...AB,
        "^c ${B} -> Clear",
        "^d -> Clearall",
        "^r -> Record",
      ),
      "a x\nc 1\nr\nd\nr",
      [{ a: "x", b: "" }],
    ],
    "tries the next rules after Continue, and changes state": [
      template(
        ["A (\\w+)"],
        "^a -> Continue.Record",
        "^a ${A}",
        "^- -> Next.Record Other",
        "Other",
        "^${A}$$",
      ),
      "a x\na y\n-\nz\na q",
      [{ a: "x" }, { a: "y" }, { a: "z" }],
    ],
    "makes no last record after End": [template(["A (\\w+)"], "^a ${A} -> End"), "a x\na y", []],
    "stops and records at EOF": [template(["A (\\w+)"], "^a ${A} -> EOF"), "a x\na y", [{ a: "x" }]],
    "makes no last record when EOF is declared": [template(["A (\\w+)"], "^a $A", "EOF"), "a x", []],
    "breaks lines where Python's splitlines does": [
      template(["A (.*)"], "^${A} -> Record"),
      "a\r\n\r\nb\r\r\n\nc\fd\u2028e\n",
      ["a", "", "b", "", "", "c", "d", "e"].map((a) => ({ a })),
    ],
    "anchors every alternative": [template(["A (\\d)"], "^x|y${A}"), " y1", []],
  };
  for (const [name, [source, text, expected]] of Object.entries(cases))
    it(name, async () => assert.deepEqual(await parse(text, source), expected));

  it("names the file and line of a fault in a template", () => {
    for (const [source, pattern] of [
      ["Value Fildown A (x)\n", /t0, line 1: 'Fildown' is not an option/],
      ["Value A x\n", /line 1: write a value as/],
      ["Value A (x)\nValue a (y)\n", /line 2: .*twice/],
      ["Value A (x)\nStart\n", /line 2: a blank line/],
      ["Value A (x)\n\nBegin\n", /t0: there is no state named Start/],
      [template(["A (x)"], "^${B}"), /line 4: no value is named B/],
      [template(["A (x)"], "^x$"), /line 4: .*\$\$/],
      [template(["A (x)"], "^(x"), /line 4: bad regular expression/],
      [template(["A (x)"], "^x -> Recrod"), /line 4: no state is named Recrod/],
      [template(["A (x)"], "^x -> Continue Start"), /line 4: Continue cannot/],
      [template(["A (x)"], "^x", "End", "^y"), /line 7: the state End/],
    ])
      assert.throws(() => parse("", source), pattern);
  });

  it("names the rule and the line that raised Error", () =>
    assert.rejects(
      parse("a x\nodd", template(["A (\\w+)"], "^a ${A}", '^. -> Error "unknown"')),
      /t0, line 5: the template raised Error "unknown", at line 2 of the text: "odd"/,
    ));

  it("stops a runaway pattern", () =>
    assert.rejects(parse(`${"a".repeat(60)}!`, template(["A ((a+)+)"], "^${A}$$")), /line 4: .*was stopped/));

  it("joins several templates by their Key", async () => {
    const first = template(["Key K (\\d)", "A (\\w)"], "^a $K $A -> Record");
    const second = template(["K (\\d)", "B (\\w)"], "^b $K $B -> Record");
    assert.deepEqual(await parse("a 1 x\na 2 y\nb 2 z\nb 3 q", first, second), [
      { k: "1", a: "x", b: "" },
      { k: "2", a: "y", b: "z" },
    ]);
  });

  it("keeps groups as Python does, through repeats and empty matches", () => {
    assert.deepEqual(matcherOf("(?:a(?P<a>\\d)|b(?P<b>\\d))+")("a1b2b3").slice(1), ["1", "3"]);
    assert.deepEqual(matcherOf("x(?P<a>\\d*)?")("x").slice(1), [""]);
  });

  it("finds an index's row by completion, and refuses a ragged one", () => {
    const text =
      "# rows\nTemplate, Hostname, Platform, Command\na:b, core.*, ios, sh[[ow]] v[[er]]$\nc, , ios, sh\n";
    const find = (Command, Hostname, Platform = "ios") =>
      indexOf({ text, file: "index" }).find({
        Command: [Command],
        Hostname: [Hostname],
        Platform: [Platform],
      });
    assert.deepEqual(find("sho ve", "core1"), ["a", "b"]);
    assert.deepEqual(find("sho ve", "edge1"), ["c"]);
    assert.equal(find("sho ve", "core1", "eos"), undefined);
    assert.throws(() => indexOf({ text: `${text}d, ios, sh\n`, file: "index" }), /index, line 5: .*3 fields/);
  });

  it("names a pasted character that would match nothing, and matches it when it is spelt out", async () => {
    const rule = (text) => template(["A (\\w+)"], text);
    for (const [source, reason] of [
      [rule("^a\u00a0${A} -> Record"), /t0, line 4: .*no-break space \(U\+00A0\).*write \\u00a0/],
      [rule("^a\u2013b ${A} -> Record"), /line 4: .*en dash/],
      [rule("^\u201c${A}\u201d -> Record"), /line 4: .*curly quote/],
      [template(["A (up|\u200bdown)"], "^${A}"), /line 1: .*zero-width/],
    ])
      assert.throws(() => parse("", source), reason);
    const meant = `# a \u2013 b\n${template(["A (\\w+)"], "^a\\u00a0${A} -> Record", '^. -> Error "it\u2019s odd"')}`;
    assert.deepEqual(await parse("a\u00a0x", meant), [{ a: "x" }]);
    const index = "Template, Command\na, sh[[ow]]\u00a0clock\nb, sh[[ow]]\n";
    assert.throws(() => indexOf({ text: index, file: "index" }), /index, line 2: .*no-break space/);
  });

  it("reads back any table, whatever its line ends", () => {
    const word = fc.stringMatching(/^[!-~]{1,8}$/);
    const source = template(["A (\\S+)", "List B (\\S+)"], "^a -> Continue.Record", "^a ${A}", "^b ${B}");
    const rows = fc.array(fc.record({ a: word, b: fc.array(word) }, { noNullPrototype: true }));
    return fc.assert(
      fc.asyncProperty(rows, fc.constantFrom("\n", "\r\n"), async (rows, end) => {
        const lines = rows.flatMap(({ a, b }) => [`a ${a}`, ...b.map((item) => `b ${item}`)]);
        assert.deepEqual(await parse(lines.join(end), source.replaceAll("\n", end)), rows);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("either runs a damaged template or says where it is wrong", () => {
    const whole = template(["List,Key A (\\w+)", "Fillup B ((?P<c>\\w)+)"], ...AB, "^c -> Next.Clear End");
    return fc.assert(
      fc.asyncProperty(fc.nat(whole.length), fc.nat(3), fc.string({ maxLength: 3 }), async (at, cut, put) => {
        try {
          assert.ok(
            Array.isArray(await parse("a x\nb y\nc", whole.slice(0, at) + put + whole.slice(at + cut))),
          );
        } catch (error) {
          assert.ok(error instanceof SourceError, error);
        }
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
