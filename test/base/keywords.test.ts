import assert from "node:assert/strict";
import fc from "fast-check";
import { KeywordSearch } from "../../src/base/secrets/keywords.ts";

describe("the search for the masker's keywords", () => {
  it("finds what `includes` does, in any case", () => {
    // "!" has the same five lowest bits as "a".
    const word = fc.string({ unit: fc.constantFrom(..."ab! "), minLength: 3, maxLength: 5 });
    const text = fc.string({ unit: fc.constantFrom(..."abAB! á"), maxLength: 60, size: "max" });
    const property = fc.property(fc.uniqueArray(word), text, fc.nat(20), (words, line, from) => {
      const [search, lower] = [new KeywordSearch(words), line.toLowerCase()];
      const starts = words.map((each) => lower.indexOf(each, from)).filter((start) => start >= 0);
      assert.equal(search.first(line, from), starts.length > 0 ? Math.min(...starts) : -1);
      assert.deepEqual(
        new Set(search.all(line).map((place) => words[place])),
        new Set(words.filter((each) => lower.includes(each))),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("takes a word that it cannot look up to be in every text", () => {
    const search = new KeywordSearch(["pw", "key", "clé"]);
    assert.deepEqual([search.first("nothing"), search.all("nothing")], [0, [0, 2]]);
  });
});
