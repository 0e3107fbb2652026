import assert from "node:assert/strict";
import { freeze } from "../../../src/base/values/value.ts";
import { failure, render, renderFully } from "./support.ts";

const functions = { echo: async ([value]) => value };

describe("a compiled template", () => {
  it("keeps the variables of renders apart, when they share it and take turns", async () => {
    const template =
      "{% macro m(x) %}{{ salt.echo(x) }}{{ x }}{% endmacro %}" +
      "{% for n in [1, 2] %}{% if own %}{% set id = own %}{% endif %}{{ m(n) }}{{ id }} {% endfor %}";
    const all = [
      { id: "r1", own: "a" },
      { id: "r2", own: "" },
      { id: "r3", own: "c" },
    ].map((variables) => render(template, { variables, functions }));
    assert.deepEqual(await Promise.all(all), ["11a 22a ", "11r2 22r2 ", "11c 22c "]);
  });

  it("forgets what one iteration set before the next", async () => {
    const template = "{% for n in [1, 2] %}{% if n == 1 %}{% set x = none %}{% endif %}{{ x }} {% endfor %}";
    assert.equal(await render(template, { variables: { x: "outer" } }), "None outer ");
  });

  it("makes a new list from a literal each time", async () => {
    const template = "{% for n in [1, 2] %}{% set l = [0] %}{% do l.append(n) %}{{ l }}{% endfor %}";
    for (let run = 0; run < 2; run++) assert.equal(await render(template), "[0, 1][0, 2]");
  });

  it("gives the same result and the same error, whichever operand has to wait", async () => {
    const cases = [
      ["{{ <{'a': 1}>.a }}{{ <[5, 6]>[<1>] }}{{ <'ab'>[<1>:] }}", "16b"],
      ["{{ <'a'>|replace(<'a'>, new=<'b'>) }}{{ <4> is divisibleby(<2>) }}", "bTrue"],
      ["{{ <1> != <2> != <3> }}{{ <1> + <2> }}{{ <0> or <7> }}{{ <1> ~ <2> }}", "True3712"],
      ["{% set x = <1> %}{% if <x> %}{{ <2> if <x> }}{% endif %}", "2"],
      ["{% for n in <[1, 2, 3]> if <n> != 3 %}{{ loop.last }}{% endfor %}", "FalseTrue"],
      ["{% macro m(a=<1>) %}{{ <a> }}{% endmacro %}{{ m() }}{{ m(<2>) }}", "12"],
    ];
    const waiting = (text: string): string => text.replace(/<(.*?)>/g, "salt.echo($1)");
    for (const [template, wanted] of cases) {
      assert.equal(await render(template.replace(/[<>]/g, "")), wanted);
      assert.equal(await render(waiting(template), { functions }), wanted);
    }
    assert.equal((await failure(waiting("\n{{ <1> //\n<0> }}"), { functions })).line, 2);
  });

  it("keeps its changes to each part of a caller's mapping, and leaves the mapping alone", async () => {
    const variables = freeze({ d: { a: [1], b: [2], c: { x: 3 }, n: 4 } });
    const template = "{% do d.b.append(5) %}{% do d.a.append(6) %}{% do d.c.clear() %}{{ d.b }} {{ d }}";
    assert.equal(await render(template, { variables }), "[2, 5] {'a': [1, 6], 'b': [2, 5], 'c': {}, 'n': 4}");
  });

  it("knows the file and line of each line of a long output", async () => {
    const files = { part: "\n{{ n }}" };
    const template = "{% for n in range(3000) %}a\nb{% include 'part' %}\n{% endfor %}";
    const { origin } = await renderFully(template, { files });
    assert.deepEqual([8999, 9000].map(origin), [
      { file: "salt://main.sls", line: 2 },
      { file: "salt://part", line: 2 },
    ]);
  });

  it("uses a format again with other values, and steps over whole characters", async () => {
    const template = "{% for w in [3, -3] %}{{ '%*d|%%%02x|' % (w, 7, w) }}{% endfor %}";
    assert.equal(await render(template), "  7|%03|7  |%-3|");
    assert.equal(await render("{{ 'a😀'|regex_replace('x*', '-') }}"), "-a-😀-");
  });
});
