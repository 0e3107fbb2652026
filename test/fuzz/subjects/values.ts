import assert from "node:assert/strict";
import { dumpJson, loadJson } from "../../../src/base/values/json.ts";
import { equal, mapping } from "../../../src/base/values/value.ts";
import type { Scalar, Value } from "../../../src/base/values/value.ts";
import { parseXml } from "../../../src/transport/xml.ts";
import { readArgument } from "../../../src/render/arguments.ts";
import { dumpYaml } from "../../../src/render/yaml/dump.ts";
import { loadYaml } from "../../../src/render/yaml/load.ts";
import type { Random } from "../../support/random.ts";
import { mutate } from "../mutate.ts";
import { outcomeOf } from "../subject.ts";
import type { Subject } from "../subject.ts";

const SCALARS = [
  null,
  true,
  0,
  -1,
  20,
  10,
  1.5,
  1e21,
  2 ** 40,
  1n << 70n,
  "",
  "a",
  "a b",
  "10",
  "é\n😀",
  "__proto__",
  "toString",
];

export function anyValue(random: Random, depth = 3): Value {
  const scalar = (): Scalar => random.pick(SCALARS);
  if (depth === 0 || random.chance(0.25)) return scalar();
  const items = random.many(0, 3, () => anyValue(random, depth - 1));
  return random.chance(0.4) ? items : mapping(items.map((item) => [scalar(), item]));
}

const PLAIN =
  String.raw`a b k yes No ~ null 1 -1 +1 1_0 0b11 0x1f 0o7 017 1.5 17.10 1e3 1.5e+3 .inf .NaN 1:30 ::1
  2024-01-15 2024-13-45T25:00:00Z 99999999999999999999 << = 'a''b' "a\n\x41\u00e9" "\UFFFFFFFF" *x *y a#b a:b -a ?a`.split(
    /\s+/,
  );
const TAGS = "str int float bool null binary map seq set omap pairs timestamp merge".split(" ");
const YAML_MARKS = [
  ..."-?:,[]{}#&*!|>'\"%@` \n\t",
  ": ",
  "- ",
  " #",
  "\n  ",
  "---\n",
  "...\n",
  "<<: ",
  "%YAML 1.1\n",
];

function yamlNode(random: Random, depth: number, indent: string, isPlain: boolean): string {
  const scalar = (): string => random.pick(PLAIN);
  const inner = (): string => yamlNode(random, depth - 1, indent + random.pick(["  ", "  ", " "]), isPlain);
  const lead = isPlain ? "" : random.pick(["", "", "", " &x", " &y", ` !!${random.pick(TAGS)}`]);
  if (depth === 0)
    return `${lead} ${scalar()}${random.pick(["", "", "", " # note", ` ${scalar()}`, `\n${indent}a`])}`;
  const block = (line: () => string): string => random.many(1, 3, () => `\n${indent}${line()}`).join("");
  const shapes = [
    () => block(() => `${scalar()}:${inner()}`),
    () => block(() => `${scalar()}:${inner()}`),
    () => block(() => `-${inner()}`),
    () => block(() => `- ${scalar()}: ${scalar()}`),
    () => ` [${random.many(0, 3, scalar).join(", ")}]`,
    () => ` {${random.many(0, 3, () => `${scalar()}: [${scalar()}]`).join(", ")}}`,
    () => ` ${random.pick(["|", ">", "|-", ">+", "|2"])}${block(() => random.pick(["", " a", "b", "\tc"]))}`,
    () => block(() => `?${inner()}\n${indent}:${inner()}`),
  ];
  return lead + random.oneOf(...(isPlain ? shapes.slice(0, 6) : shapes));
}

export const yaml: Subject = {
  make: (random) => [
    mutate(yamlNode(random, random.below(4), "", random.chance(0.5)).trimStart(), random, YAML_MARKS),
  ],

  async run(text) {
    await (async () => readArgument(text))().catch((error) => outcomeOf(() => assert.fail(error)));
    const value = loadYaml(text, "f");
    const written = dumpYaml(value);
    assert.ok(
      equal(outcomeOf(() => loadYaml(written, "f")) as Value, value),
      "what is written reads back changed",
    );
  },
};

export const json: Subject = {
  make: (random) => [
    mutate(dumpJson(anyValue(random)), random, [...'[]{}",:\\-+.e0 ', "\\u", "\\ud800", "null"]),
  ],

  run(text) {
    let expected: unknown;
    try {
      expected = JSON.parse(text);
    } catch {
      return loadJson(text, "f");
    }
    const value = loadJson(text, "f");
    if (/\d{15}|e\+?\d{3}|-0/i.test(text)) return;
    assert.deepEqual(JSON.parse(dumpJson(value)), expected, "it differs from JSON.parse");
  },
};

const XML_PARTS = ["a", " ", "&amp;", "&#x41;", "<![CDATA[]]>]]>", "<!-- c -->", "<?p i?>", "<b/>", "<n:b/>"];
const ATTRIBUTES = [
  "",
  "",
  ' xmlns="u"',
  ' xmlns:n="v"',
  ' n:k="1"',
  ' __proto__="x"',
  ' xmlns:__proto__="w"',
];

function element(random: Random, depth: number): string {
  const name = random.pick(["a", "rpc-reply", "n:a", "constructor:a"]);
  const content = random.many(0, 3, () =>
    depth > 0 && random.chance(0.5) ? element(random, depth - 1) : random.pick(XML_PARTS),
  );
  return `<${name}${random.pick(ATTRIBUTES)}>${content.join("")}</${name}>`;
}

export const xml: Subject = {
  make: (random) => [mutate(element(random, 3), random, [...XML_PARTS, ...'<>/&="', "<a>", "<!DOCTYPE a>"])],
  run: (text) => parseXml(text, new Map()),
};
