import assert from "node:assert/strict";
import fc from "fast-check";
import { SourceError } from "../../../src/base/errors.ts";
import { filterNames, testNames } from "../../../src/render/jinja/index.ts";
import { failure, render } from "./support.ts";

const SEEDED = { seed: 7, numRuns: 400 };

async function refuses(template: string, reason: RegExp, setting = {}): Promise<void> {
  assert.match((await failure(template, setting)).reason, reason, template);
}

describe("near-numbers in a template", () => {
  const variables = { version: "17.10", pin: "0042", register: "0x2102", community: "65000:10" };

  it("print as typed, and convert on request", async () => {
    const template = "{{ version }} {{ version|float }} {{ pin|int }} {{ register|int }} {{ community|int }}";
    assert.equal(await render(template, { variables }), "17.10 17.1 42 8450 3900010");
  });

  it("are an error when used as numbers", async () => {
    const uses = [
      "version + 1",
      "2 * pin",
      "pin * 2",
      "pin % 2",
      "version > 17",
      "-pin",
      "[pin]|sum",
      "'%d' % pin",
    ];
    for (const use of uses) await refuses(`{{ ${use} }}`, /\|int or \|float/, { variables });
  });
});

describe("what a template may not do", () => {
  it("is refused by name", async () => {
    await refuses("{{ 'a'|http_query }}", /'http_query' is not supported/);
    await refuses("{% trans %}{% endtrans %}", /'trans'/);
    await refuses("{% autoescape true %}{% endautoescape %}", /'autoescape'/);
    await refuses('#jinja2: {"line_statement_prefix": "%"}\n', /'line_statement_prefix'/);
    await refuses("{{ '10.0.0.1/8'|ipaddr('netmsk') }}", /'netmsk'/);
    await refuses("{{ [1]|random_shuffle(seed=1) }}", /'seed'/);
    await refuses("{{ 'a'|method_call('nope') }}", /no such method/);
  });

  it("includes writing out something that is not data", async () => {
    for (const use of ["nope|yaml", "[nope]", "{'a': nope}|json"]) await refuses(`{{ ${use} }}`, /undefined/);
    await refuses("{{ {'values': 1}.values }}", /cannot be printed/);
  });

  it("includes reaching JavaScript", async () => {
    const subjects = [
      "''",
      "[]",
      "{}",
      "d",
      "1",
      "1.0",
      "()",
      "range",
      "m",
      "loop",
      "namespace()",
      "''.upper",
      "self",
    ];
    for (const subject of subjects) {
      for (const name of [
        "constructor",
        "__proto__",
        "prototype",
        "__class__",
        "toString",
        "invoke",
        "kind",
      ]) {
        const reads = `[(${subject}).${name}, (${subject})['${name}'], (${subject})|attr('${name}'), ${name}]`;
        const template = `{% macro m() %}{% endmacro %}{% for _ in [1] %}{{ ${reads}|select('defined')|list }}{% endfor %}`;
        assert.equal(await render(template, { variables: { d: {} } }), "[]", reads);
      }
    }
    assert.equal(
      await render("{{ {}|set_dict_key_value('__proto__:x', 1)|json }}"),
      '{"__proto__": {"x": 1}}',
    );
    assert.equal("x" in {}, false);
  });
});

describe("a runaway template", () => {
  const doubled =
    "{% set n = namespace(v=['ab' * 500]) %}{% for _ in range(60) %}{% set n.v = [n.v, n.v] %}{% endfor %}";
  const endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";

  it("is stopped by steps, time, calls and memory", async () => {
    await refuses(endless, /1000 steps/, { options: { limits: { steps: 1000 } } });
    const brief = { options: { limits: { milliseconds: 20 } } };
    await refuses(endless, /seconds/, brief);
    await refuses(`${doubled}{% set m = n.v %}${doubled}{{ m == n.v }}`, /seconds/, brief);
    const calls = { functions: { "a.b": () => 1 }, options: { limits: { hostCalls: 5 } } };
    await refuses("{% for _ in range(9) %}{{ salt.a.b() }}{% endfor %}", /5 function calls/, calls);
    const hoard =
      "{% set l = [] %}{% for i in range(9999) %}{% do l.append(('a' * 999999)|upper) %}{% endfor %}";
    await refuses(hoard, /memory/, { options: { limits: { megabytes: 16 } } });
  });

  it("is stopped when it recurses", async () => {
    const files = {
      again: "{% include 'again' %}",
      parent: "{% extends 'parent' %}",
      me: "{% import 'me' as m %}",
    };
    await refuses("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", /recursion/);
    await refuses("{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}", /recursion/);
    for (const name of Object.keys(files)) await refuses(`{% include '${name}' %}`, /recursion/, { files });
    await refuses("{% set l = [] %}{% do l.append(l) %}{{ l }}", /holds itself/);
    await refuses(`{{ ${"(".repeat(5000)}1${")".repeat(5000)} }}`, /nesting/);
  });

  it("is stopped before it builds something huge", async () => {
    const builds = [
      "'a' * 10 ** 10",
      "[1] * 10 ** 10",
      "range(10 ** 10)",
      "9 ** 999999",
      "'a'.ljust(10 ** 9)",
      "'%999999999d' % 1",
      "'{:.999999999f}'.format(1)",
      "('a' * 9999)|replace('a', 'b' * 9999)",
      "range(9999)|join('a' * 9999)",
      "'2001:db8::/64'|network_hosts",
    ];
    for (const build of builds) await refuses(`{{ ${build} }}`, /limit/);
    for (const use of ["n.v", "n.v|json"]) await refuses(`${doubled}{{ ${use} }}`, /limit/);
    await refuses("{% for _ in range(99) %}{{ 'a' * 999999 }}{% endfor %}", /output grew/);
  });

  it("is stopped inside a regular expression", async () => {
    await refuses("{{ ('a' * 50 ~ '!') is match('(a+)+$') }}", /regular expression was stopped/);
  });
});

describe("a long render", () => {
  it("writes 50,000 lines, and lets other work run meanwhile", async () => {
    let othersRan = false;
    setImmediate(() => (othersRan = true));
    const text = await render(
      "{% set seen = {} %}{% for i in range(50000) if i not in seen.keys() %}{% do seen.update({i: 1}) %}" +
        "vlan {{ '%05d' % i }}\n{% endfor %}",
    );
    assert.equal(text.length, 50_000 * "vlan 00000\n".length);
    assert.ok(othersRan);
  });

  it("looks into a long range, and at a large dict's first key, within its limits", async () => {
    const template =
      "{% set d = {true: 0} %}{% for i in range(2, 30000) %}{% do d.update({i: 1}) %}" +
      "{% if i not in range(3, 900000) %}{{ i }} {% endif %}{% if d|first is not true %}!{% endif %}{% endfor %}";
    assert.equal(await render(template), "2 ");
  });

  it("finds in a range just what it finds in the list of its numbers", async () => {
    const bound = fc.integer({ min: -9, max: 9 });
    const item = fc.oneof(bound, fc.constantFrom("true", "false", "2.0", "2.5", "'2'", "none", "[2]"));
    const base = fc.constantFrom("0", "0", "10 ** 20", "2 ** 53 - 3");
    const property = fc.asyncProperty(
      bound,
      bound,
      bound.filter(Boolean),
      item,
      base,
      async (a, b, step, x, at) => {
        const template =
          `{% set r = range(${at} + ${a}, ${at} + ${b}, ${step}) %}{% set x = ${typeof x === "number" ? `${at} + ` : ""}${x} %}` +
          "{{ (x in r, r|length) == (x in r|list, r|list|length) }}";
        assert.equal(await render(template), "True");
      },
    );
    await fc.assert(property, SEEDED);
  });
});

describe("any input", () => {
  const outcome = (template: string): Promise<unknown> =>
    render(template, { variables: { s: "hunter2(", d: { "hunter2(": ["hunter2("] } } }).catch(
      (error) => error,
    );

  function assertForeseen(result: unknown): void {
    if (typeof result === "string") return;
    assert.ok(result instanceof SourceError && result.cause === undefined && result.line, String(result));
    assert.doesNotMatch(result.message, /hunter2/);
  }

  it("renders or fails with a line", () => {
    const words =
      "{{ }} {% %} {# #} - ( ) [ ] { } , : . | = ' 1 s d if else endif for in endfor set is not raw \n";
    const soup = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 12 });
    return fc.assert(
      fc.asyncProperty(fc.constantFrom("{{", "{%", ""), soup, async (start, parts) =>
        assertForeseen(await outcome(start + parts.join(" "))),
      ),
      SEEDED,
    );
  });

  it("to a filter or test gives a value, or an error that quotes no value", () => {
    const value = fc.constantFrom(
      "s",
      "d",
      "[s]",
      "(s, 1)",
      "none",
      "0",
      "-1",
      "2",
      "1.5",
      "true",
      "nope",
      "range",
    );
    const uses = [...filterNames().map((name) => `|${name}`), ...testNames().map((name) => ` is ${name}`)];
    return fc.assert(
      fc.asyncProperty(
        value,
        fc.constantFrom(...uses),
        fc.array(value, { maxLength: 2 }),
        async (subject, use, args) =>
          assertForeseen(await outcome(`{{ (${subject})${use}(${args.join(", ")}) }}`)),
      ),
      { ...SEEDED, numRuns: 3000 },
    );
  });

  it("without tags is its own output", () => {
    const text = fc.string({ unit: "binary" }).filter((written) => !/\{[{%#]|\r/.test(written));
    return fc.assert(
      fc.asyncProperty(text, async (written) => assert.equal(await render(written), written)),
      SEEDED,
    );
  });

  it("survives being quoted for YAML", () => {
    const template = "{{ (s|yaml_encode|load_yaml) == s and ([s]|yaml|load_yaml) == [s] }}";
    return fc.assert(
      fc.asyncProperty(fc.string({ unit: "binary-ascii" }), async (s) =>
        assert.equal(await render(template, { variables: { s } }), "True"),
      ),
      SEEDED,
    );
  });
});
