import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { writeAtomically } from "../../src/base/files.ts";

describe("writing a file in one step", () => {
  let folder: string;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), "brine-files-"))));
  afterEach(() => rmSync(folder, { recursive: true }));

  it("keeps the old file, and leaves no draft, if the data fails half way", async () => {
    const path = join(folder, "a");
    await writeAtomically(path, "old");
    async function* failing() {
      yield await Promise.resolve(Buffer.from("new"));
      throw new Error("cut off");
    }
    await assert.rejects(writeAtomically(path, failing()), /cut off/);
    assert.deepEqual([readdirSync(folder), readFileSync(path, "utf8")], [["a"], "old"]);
  });

  it("writes small and large pieces in their order", async () => {
    const pieces = [1, 200_000, 3, 70_000].map((size, at) => Buffer.alloc(size, at));
    await writeAtomically(join(folder, "a"), Readable.from(pieces));
    assert.deepEqual(readFileSync(join(folder, "a")), Buffer.concat(pieces));
  });

  it("is private unless given a mode, and takes the longest name", async () => {
    const path = join(folder, "new", "n".repeat(255));
    await writeAtomically(path, "x");
    assert.equal(statSync(path).mode & 0o777, 0o600);
    await writeAtomically(path, "x", { mode: 0o666, times: { atime: 5, mtime: 7 } });
    assert.deepEqual([statSync(path).mode & 0o777, statSync(path).mtimeMs], [0o666, 7000]);
  });

  it("lets the first writer win, and makes no folder, if told to", async () => {
    for (const text of ["first", "second"])
      await writeAtomically(join(folder, "a"), text, { keepExisting: true });
    await assert.rejects(writeAtomically(join(folder, "b", "c"), "x", { makeFolder: false }), /ENOENT/);
    assert.deepEqual([readdirSync(folder), readFileSync(join(folder, "a"), "utf8")], [["a"], "first"]);
  });
});
