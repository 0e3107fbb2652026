// Writes to a store while its disk fills and empties, and prints how the answers compare with what is then there.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { openLmdbStore } from "../../src/master/store/lmdb.ts";

const folder = process.argv[2]!;
const table = (await openLmdbStore(folder)).table<string>("t");
const writes: Promise<unknown>[] = [];
for (let round = 0; round < 300; round++) {
  if (round % 20 === 15) rmSync(join(folder, "ballast"));
  try {
    if (round % 20 === 5) writeFileSync(join(folder, "ballast"), Buffer.alloc(2 ** 25));
  } catch (error) {
    if (error.code !== "ENOSPC") throw error;
  }
  for (let left = (round * 7) % 13; left >= 0; left--) {
    const at = writes.length;
    const write = table[at % 2 ? "put" : "create"](String(at), "x".repeat(at % 9 ? 100 : 30_000));
    writes.push(
      write.then(
        () => "confirmed",
        (error) => error.message,
      ),
    );
    if (at % 3 === 0) await setImmediate();
  }
  await (round % 3 ? setImmediate() : setTimeout(2));
}
const seen = new Set<string>();
for (const [at, answer] of (await Promise.all(writes)).entries())
  seen.add(`${(await table.get(String(at))) ? "stored" : "absent"}: ${answer}`);
console.log(JSON.stringify([...seen].sort()));
