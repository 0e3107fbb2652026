import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openLmdbStore } from "../../src/master/store/lmdb.ts";
import { storeContract } from "./store-contract.ts";

describe("the lmdb store", () => {
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), "brine-store-"))));

  storeContract(() => openLmdbStore(folder));

  it("refuses a format from a later release", async () => {
    const store = await openLmdbStore(folder);
    await store.table("meta").put("format", 99);
    await store.close();
    await assert.rejects(openLmdbStore(folder), /format 99, from a later Brine/);
  });

  afterEach(() => rmSync(folder, { recursive: true }));
});
