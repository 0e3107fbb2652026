import assert from "node:assert/strict";
import { entries, mapping } from "../../src/data/value.ts";

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

/** What every store must do. Within one test, `open` gives the same data each time. */
export function storeContract(open) {
  let store;
  beforeEach(async () => (store = await open()));
  afterEach(() => store.close());

  it("keeps values whole over a restart", async () => {
    const acl = mapping([
      [30, 2n ** 64n],
      [10, Buffer.of(0xff)],
    ]);
    await store.table("a").put("r1:é/x", { acl });
    await store.close();
    store = await open();
    assert.deepEqual(entries((await store.table("a").get("r1:é/x")).acl), entries(acl));
    assert.equal(await store.table("b").get("r1:é/x"), undefined);
  });

  it("lets exactly one of several racing writers create a key", async () => {
    const table = store.table("a");
    const won = await Promise.all([0, 1, 2].map((value) => table.create("key", value)));
    assert.deepEqual(won.filter(Boolean), [true]);
    assert.equal(await table.get("key"), won.indexOf(true));
    await table.remove("key");
    assert.equal(await table.create("key", 9), true);
  });

  it("scans a prefix in key order", async () => {
    const table = store.table("a");
    await Promise.all(["2/b", "1/z", "2/a", "20/a"].map((key) => table.put(key, key)));
    assert.deepEqual(await all(table.scan("2/")), [
      ["2/a", "2/a"],
      ["2/b", "2/b"],
    ]);
    assert.deepEqual(await all(table.keys()), ["1/z", "2/a", "2/b", "20/a"]);
  });
}
