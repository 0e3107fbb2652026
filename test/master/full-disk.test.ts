import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Site } from "../support/site.ts";
import { NO_SMALL_DISK, SmallDisk } from "../support/small-disk.ts";

describe("a master whose disk is full", () => {
  const cleanups: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  });

  async function mount(test: Mocha.Context, folder: string): Promise<SmallDisk> {
    const disk = await SmallDisk.mount(folder, 24);
    if (!disk) {
      console.log(`\nSkipped: ${NO_SMALL_DISK}.`);
      test.skip();
    }
    cleanups.push(() => disk.close());
    return disk;
  }

  it("confirms exactly the writes that are stored, and leaves no failure unhandled", async function () {
    const folder = mkdtempSync(join(tmpdir(), "brine-store-"));
    cleanups.push(() => rmSync(folder, { recursive: true }));
    const [program, ...words] = (await mount(this, folder)).prefix;
    const script = [`--import=${import.meta.resolve("tsx")}`, join(import.meta.dirname, "store-filler.ts")];
    const { stdout } = await promisify(execFile)(program, [...words, process.execPath, ...script, folder]);
    assert.deepEqual(JSON.parse(stdout), [
      "absent: the master's store cannot be written; see whether the disk of its root_dir is full",
      "stored: confirmed",
    ]);
  });

  it("refuses a job before sending it, and never after", async function () {
    const site = await Site.create();
    cleanups.push(() => site.close());
    const disk = await mount(this, join(site.root, "store"));
    await site.spawn("brine-master", [], { prefix: disk.prefix }).logged(/is listening/);
    await (await site.startProxy("r1")).stop();
    disk.fill();

    const send = async (bytes: number): Promise<string> => {
      const request = { tgt: "r1", tgt_type: "glob", user: "test", timeout: 5 };
      const calls = [{ fun: "test.echo", typed: ["x".repeat(bytes)] }];
      const told: object[] = [];
      const error = await site
        .request("publish", { ...request, calls }, (item) => told.push(item))
        .then(() => undefined, String);
      assert.deepEqual(told.slice(1), error ? [] : [{ id: "r1", silence: "away" }]);
      assert.equal(told.length > 0, !error, error);
      return error ?? "sent";
    };
    assert.match(await send(1_000_000), /store cannot be written/);
    // Who was away is noted in a second write of the job, for which this leaves no room.
    disk.free(1_500_000);
    assert.equal(await send(1_000_000), "sent");
  });
});
