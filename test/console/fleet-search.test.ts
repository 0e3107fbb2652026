import assert from "node:assert/strict";
import { readSearch } from "../../src/console/fleet/search-text.ts";

describe("the fleet's search text", () => {
  it("reads a MAC address in any usual spelling", () => {
    for (const text of [
      "00:1c:73:0a:bb:cc",
      "00-1C-73-0A-BB-CC",
      "001c.730a.bbcc",
      "001c730abbcc",
      "001c-730a-bbcc",
      "0:1c:73:a:bb:cc",
    ])
      assert.equal(readSearch(text).address, "00:1C:73:0A:BB:CC", text);
    assert.equal(readSearch("0a:bb:cc").as, "a part of a MAC address");
  });

  it("reads addresses and prefixes", () => {
    for (const text of [
      "192.0.2.1",
      "192.0.2.0/24",
      "192.0.2.0/255.255.255.0",
      "2001:DB8::1",
      "2001:db8::/32",
      "2001:db8:0:0:0:0:0:1",
    ])
      assert.deepEqual(readSearch(` ${text} `).target, { tgt: text, tgt_type: "ipcidr" });
  });

  it("leaves versions, parts of addresses, sentences and quoted text as text", () => {
    for (const text of ["17.3.4a", "17.9.4", "192.0.2", "cafe", "is not connected", "admin@r1", '"a, b*"'])
      assert.deepEqual(readSearch(text), { as: "text", words: text.replaceAll('"', "") });
    assert.equal(readSearch("  "), undefined);
  });

  it("tells the kinds of target apart", () => {
    const types = {
      "r[12]": "glob",
      "r1, r2,": "list",
      "N@core": "nodegroup",
      "not r1": "compound",
      "r1 or r2": "compound",
      "L@r1,r2": "compound",
      "G|@a|b": "compound",
    };
    for (const [text, type] of Object.entries(types))
      assert.equal(readSearch(text).target.tgt_type, type, text);
  });
});
