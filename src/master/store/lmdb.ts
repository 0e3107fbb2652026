import { chmod } from "node:fs/promises";
import { join } from "node:path";
import { open } from "lmdb";
import type { Database, RangeOptions } from "lmdb";
import { CommandError } from "../../data/errors.ts";
import { decode, encode } from "../../data/wire.ts";
import { privateFolder } from "../../support/files.ts";
import { Commits } from "./commits.ts";
import type { Store, Table } from "./store.ts";

const STORE_FORMAT = 1;

export function storeFolder({ root_dir }: { root_dir: string }): string {
  return join(root_dir, "store");
}

export async function openLmdbStore(folder: string): Promise<Store> {
  await privateFolder(folder);
  await chmod(folder, 0o700);
  // With overlapping sync a write would resolve before it is on the disk.
  // A batch for each event turn has a promise that lmdb keeps to itself, and lets fail unhandled on a full disk.
  const root = open({
    path: folder,
    noSubdir: false,
    maxDbs: 32,
    overlappingSync: false,
    eventTurnBatching: false,
  });
  const commits = new Commits(root);
  const store: Store = {
    table: (name) =>
      lmdbTable(root.openDB<Buffer, Buffer>({ name, encoding: "binary", keyEncoding: "binary" }), commits),
    close: () => commits.drained().then(() => root.close()),
  };
  const meta = store.table<number>("meta");
  await meta.create("format", STORE_FORMAT);
  const format = await meta.get("format");
  if (format !== STORE_FORMAT) {
    await store.close();
    throw new CommandError(
      `${folder} has format ${format}, from a later Brine; this one reads format ${STORE_FORMAT}.`,
    );
  }
  return store;
}

function lmdbTable<T>(db: Database<Buffer, Buffer>, commits: Commits): Table<T> {
  // No UTF-8 text holds the byte 0xff, so it sorts after every key with the prefix.
  const range = (prefix: string): RangeOptions =>
    prefix ? { start: Buffer.from(prefix), end: Buffer.concat([Buffer.from(prefix), Buffer.of(0xff)]) } : {};
  return {
    async get(key) {
      const bytes = db.getBinary(Buffer.from(key));
      return bytes && (decode(bytes) as T);
    },
    async put(key, value) {
      const bytes = encode(value);
      await commits.write(() => db.put(Buffer.from(key), bytes));
    },
    create(key, value) {
      const [name, bytes] = [Buffer.from(key), encode(value)];
      return commits.write(() => db.ifNoExists(name, () => void db.put(name, bytes)));
    },
    async remove(key) {
      await commits.write(() => db.remove(Buffer.from(key)));
    },
    async *scan(prefix = "") {
      for (const { key, value } of db.getRange(range(prefix))) yield [key.toString(), decode(value) as T];
    },
    async *keys(prefix = "") {
      for (const key of db.getKeys(range(prefix))) yield key.toString();
    },
  };
}
