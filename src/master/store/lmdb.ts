import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { open } from "lmdb";
import type { Database, RangeOptions } from "lmdb";
import { decode, encode } from "../../data/wire.ts";
import { privateFolder } from "../../support/files.ts";
import { checkFormat, keyBytes } from "./store.ts";
import type { Store, Table } from "./store.ts";

/** Those who follow one table, by the object that each follows it through. */
type Followers = Map<object, (key: string) => void>;

export function storeFolder({ root_dir }: { root_dir: string }): string {
  return join(root_dir, "store");
}

export async function openLmdbStore(folder: string): Promise<Store> {
  await privateFolder(folder);
  await chmod(folder, 0o700);
  // With overlapping sync a write would resolve before it is on the disk.
  const root = open({
    path: folder,
    noSubdir: false,
    maxDbs: 32,
    overlappingSync: false,
    keyEncoding: "binary",
  });
  const followers = new Map<string, Followers>();
  const store: Store = {
    table(name) {
      const ofTable: Followers = followers.get(name) ?? new Map<object, (key: string) => void>();
      followers.set(name, ofTable);
      const db = root.openDB<Buffer, Buffer>({ name, encoding: "binary", keyEncoding: "binary" });
      return lmdbTable(db, ofTable);
    },
    tables: async () => [...root.getKeys()].map((name) => String(name).replace(/\0$/, "")),
    close: () => root.close(),
  };
  await checkFormat(store, folder);
  return store;
}

function lmdbTable<T>(db: Database<Buffer, Buffer>, followers: Followers): Table<T> {
  // No UTF-8 text holds the byte 0xff, so it sorts after every key with the prefix.
  const range = (prefix: string): RangeOptions =>
    prefix ? { start: Buffer.from(prefix), end: Buffer.concat([Buffer.from(prefix), Buffer.of(0xff)]) } : {};
  const read = (key: string): T | undefined => {
    const bytes = db.getBinary(keyBytes(key));
    return bytes && (decode(bytes) as T);
  };
  const changed = (key: string): void => {
    for (const [through, tell] of followers) if (through !== table) tell(key);
  };
  const table: Table<T> = {
    get: async (key) => read(key),
    async put(key, value) {
      await db.put(keyBytes(key), encode(value));
      changed(key);
    },
    async create(key, value) {
      const [name, bytes] = [keyBytes(key), encode(value)];
      const wasFree = await db.ifNoExists(name, () => void db.put(name, bytes));
      if (wasFree) changed(key);
      return wasFree;
    },
    async update(key, change) {
      const [before, after] = await db.transaction(() => {
        const before = read(key);
        const after = change(before);
        if (after !== before)
          void (after === undefined ? db.remove(keyBytes(key)) : db.put(keyBytes(key), encode(after)));
        return [before, after];
      });
      if (after !== before) changed(key);
      return after;
    },
    async remove(key) {
      await db.remove(keyBytes(key));
      changed(key);
    },
    async *scan(prefix = "") {
      for (const { key, value } of db.getRange(range(prefix))) yield [key.toString(), decode(value) as T];
    },
    async *keys(prefix = "") {
      for (const key of db.getKeys(range(prefix))) yield key.toString();
    },
    async follow(follower) {
      followers.set(table, (key) => follower(key, read(key)));
      for (const { key, value } of db.getRange()) follower(key.toString(), decode(value) as T);
    },
  };
  return table;
}
