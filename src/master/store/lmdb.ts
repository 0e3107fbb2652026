import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { open } from "lmdb";
import type { Database, RangeOptions } from "lmdb";
import { decode, encode } from "../../base/values/wire.ts";
import { privateFolder } from "../../base/files.ts";
import { getOrCreate } from "../../base/maps.ts";
import { KeyedQueue } from "../../base/async/queue.ts";
import { withReturnFiles } from "./return-files.ts";
import { Commits } from "./commits.ts";
import { checkDataFile } from "./lmdb-check.ts";
import { checkFormat, keyBytes } from "./store.ts";
import type { Store, StoreTable } from "./store.ts";

/** What all the objects that stand for one table have in common. */
interface Shared {
  /** By the object that each follows it through. */
  listeners: Map<object, (key: string) => void>;
  /** One process has the store, so a queue here is enough to keep updates apart. */
  updates: KeyedQueue;
}

export function storeFolder({ root_dir }: { root_dir: string }): string {
  return join(root_dir, "store");
}

export async function openLmdbStore(folder: string): Promise<Store> {
  await privateFolder(folder);
  await chmod(folder, 0o700);
  await checkDataFile(folder);
  // With overlapping sync a write would resolve before it is on the disk.
  // A batch for each event turn has a promise that lmdb keeps to itself, and lets fail unhandled on a full disk.
  const root = open({
    path: folder,
    noSubdir: false,
    maxDbs: 64,
    overlappingSync: false,
    eventTurnBatching: false,
    keyEncoding: "binary",
  });
  const commits = new Commits(root);
  const tables = new Map<string, Shared>();
  const store: Store = {
    table<T>(name: string) {
      const shared = getOrCreate(tables, name, () => ({ listeners: new Map(), updates: new KeyedQueue() }));
      const db = root.openDB<Buffer, Buffer>({ name, encoding: "binary", keyEncoding: "binary" });
      const table = lmdbTable<T>(db, commits, shared);
      return name === "returns" ? withReturnFiles(table, join(folder, "returns")) : table;
    },
    tables: async () => [...root.getKeys()].map((name) => String(name).replace(/\0$/, "")),
    close: () => commits.drained().then(() => root.close()),
  };
  await checkFormat(store, folder);
  return store;
}

function lmdbTable<T>(
  db: Database<Buffer, Buffer>,
  commits: Commits,
  { listeners, updates }: Shared,
): StoreTable<T> {
  // No UTF-8 text holds the byte 0xff, so it sorts after every key with the prefix.
  const range = (prefix: string): RangeOptions =>
    prefix ? { start: Buffer.from(prefix), end: Buffer.concat([Buffer.from(prefix), Buffer.of(0xff)]) } : {};
  const read = (key: string): T | undefined => {
    const bytes = db.getBinary(keyBytes(key));
    return bytes && (decode(bytes) as T);
  };
  const changed = (key: string): void => {
    for (const [through, tell] of listeners) if (through !== table) tell(key);
  };
  const replace: StoreTable<T>["update"] = async (key, change) => {
    const before = read(key);
    const after = change(before);
    if (after === before) return after;
    if (after === undefined) await table.remove(key);
    else if (before !== undefined) await table.put(key, after);
    else if (!(await table.create(key, after))) return replace(key, change);
    return after;
  };
  const table: StoreTable<T> = {
    get: async (key) => read(key),
    async put(key, value) {
      const [name, bytes] = [keyBytes(key), encode(value)];
      await commits.write(() => db.put(name, bytes));
      changed(key);
    },
    async create(key, value) {
      const [name, bytes] = [keyBytes(key), encode(value)];
      const wasFree = await commits.write(() => db.ifNoExists(name, () => void db.put(name, bytes)));
      if (wasFree) changed(key);
      return wasFree;
    },
    update: (key, change) => updates.run(key, () => replace(key, change)),
    async remove(key) {
      await commits.write(() => db.remove(keyBytes(key)));
      changed(key);
    },
    async *scan(prefix = "") {
      for (const { key, value } of db.getRange(range(prefix))) yield [key.toString(), decode(value) as T];
    },
    async *keys(prefix = "") {
      for (const key of db.getKeys(range(prefix))) yield key.toString();
    },
    *scanBack(before, texts) {
      const wanted = texts.map((text) => Buffer.from(text));
      for (const { key, value } of db.getRange({
        start: keyBytes(before),
        exclusiveStart: true,
        reverse: true,
      }))
        yield [
          key.toString(),
          wanted.every((text) => value.includes(text)) ? (decode(value) as T) : undefined,
        ];
    },
    async follow(listener) {
      listeners.set(table, (key) => listener(key, read(key)));
      for (const { key, value } of db.getRange()) listener(key.toString(), decode(value) as T);
    },
  };
  return table;
}
