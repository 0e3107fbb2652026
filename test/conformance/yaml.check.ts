import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SourceError } from "../../src/base/errors.ts";
import { dumpJson, loadJson } from "../../src/base/values/json.ts";
import { loadYaml } from "../../src/render/yaml/load.ts";

interface Case {
  name: string;
  text: string;
  expected_json_text?: string;
  error?: string;
}

/** Where Brine differs on purpose, because near-numbers stay text. */
const OURS: Record<string, string> = {
  "octal-0644": '["0644"]',
  "octal-010": '["010", "-010", "+010"]',
  plus: '["+12"]',
  zeros: '[0, "00", "000"]',
  "zero-underscore": '["0_10"]',
  hex: '["0x1F", "-0x1f"]',
  "float-1.10": '["1.10"]',
  "float-whole": '["15.0"]',
  "sexagesimal-12:30": '["12:30"]',
  "community-65000:10": '["65000:10"]',
  "sexagesimal-float": '["1:30.5"]',
  "mac-digits-52": '["52:54:00:12:34:56"]',
  "mac-bare": '["001122334455"]',
  "ipv6-digits": '["2001:0:0:0:0:0:0:1"]',
  "duplicate-nested": '{"t": {"10": "a", "010": "b"}}',
};

/** A JSON reader would fold this case's keys, 10 and "10", into one, so its text is compared. */
const REPEATS_A_NAME = "int-and-string-key";

const folder = process.env.BRINE_SHARED;

describe("YAML as Salt's loader reads it", () => {
  if (!folder) {
    console.log(
      "Skipping the recorded YAML cases: set BRINE_SHARED to the folder that holds salt/yaml-cases.json.",
    );
    it.skip("needs BRINE_SHARED");
    return;
  }
  for (const recorded of JSON.parse(readFileSync(join(folder, "salt/yaml-cases.json"), "utf8")) as Case[]) {
    it(recorded.name, () => {
      const expected = OURS[recorded.name] ?? recorded.expected_json_text;
      const read = (): string => dumpJson(loadYaml(recorded.text, "case"));
      if (expected === undefined) assert.throws(read, SourceError);
      else if (recorded.name === REPEATS_A_NAME) assert.equal(read().replaceAll(" ", ""), expected);
      else assert.equal(read(), dumpJson(loadJson(expected, "expected")));
    });
  }
});
