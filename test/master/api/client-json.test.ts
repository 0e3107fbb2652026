import assert from "node:assert/strict";
import { dumpJson, loadJson } from "../../../src/base/values/json.ts";
import { readJson } from "../../../src/client/transport.ts";

describe("the client's reading of JSON", () => {
  it("keeps long integers and the order of keys, as the full reader does", () => {
    const texts = [
      "9007199254740993",
      '{"a": [-9007199254740993, "20270102030405060708"]}',
      '{"20": 1, "10": 2}',
      '{"b": null, "__proto__": {"a": 1.5}}',
      "[NaN]",
      "null",
    ];
    for (const text of texts) assert.equal(dumpJson(readJson(text, "it")), dumpJson(loadJson(text, "it")));
    assert.throws(() => readJson("{", "it"), /not valid JSON/);
  });
});
