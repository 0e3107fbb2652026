// Random texts, and ntc-templates' files, against Debian's python3-yaml on libyaml, which is what Salt reads with.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadYaml } from "../../src/render/yaml/load.ts";
import { yamlText } from "../render/yaml/texts.ts";
import { Random } from "../support/random.ts";

const PYTHON = "/usr/bin/python3";
/** Leaves every scalar as text. */
const REFERENCE = `
import json, sys, yaml
def read(text):
    try:
        return yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError:
        return None
json.dump([read(text) for text in json.load(sys.stdin)], sys.stdout)
`;
/** Valid syntax that Brine refuses on purpose. */
const REFUSED = /appears twice|anchor on nothing|no anchor name|same name|has no key/;

/** Gives how many of the texts both read. */
function compare(texts: string[]): number {
  const python = spawnSync(PYTHON, ["-c", REFERENCE], {
    input: JSON.stringify(texts),
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  assert.equal(python.status, 0, python.stderr);
  const expected = JSON.parse(python.stdout);
  return texts.filter((text, at) => {
    // In brackets, libyaml takes a ? or : that begins a word for a mark, where YAML 1.2 and Brine take it for text.
    if (expected[at] === null || /[\s[{,][?:][^\s]/.test(text.replace(/".*"/g, '""'))) return false;
    let value;
    try {
      value = loadYaml(text, "f", { plain: (scalar) => scalar });
    } catch (error) {
      assert.match(error.message, REFUSED, `${error.message}: ${JSON.stringify(text)}`);
      return false;
    }
    assert.deepEqual({ text, value }, { text, value: expected[at] });
    return true;
  }).length;
}

describe("YAML beside PyYAML", () => {
  if (spawnSync(PYTHON, ["-c", "from yaml import CBaseLoader"]).status !== 0) {
    console.log("Skipping the comparison with PyYAML: install python3-yaml.");
    it.skip("needs python3-yaml");
    return;
  }
  it("reads what it reads of 10,000 random texts", () => {
    const random = new Random(1);
    assert.ok(compare(Array.from({ length: 10_000 }, () => yamlText(random))) > 4000);
  }).timeout(120_000);

  const folder = process.env.NTC_TEMPLATES;
  (folder ? it : it.skip)("reads ntc-templates' files, given NTC_TEMPLATES", function () {
    this.timeout(120_000);
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
      /\.ya?ml$/.test(file),
    );
    assert.ok(compare(files.map((file) => readFileSync(join(folder, file), "utf8"))) > 1000);
  });
});
