import { CommandError } from "../../base/errors.ts";

const STORE_FORMAT = 1;
const MAX_KEY_BYTES = 1978;

/** `value` is undefined for a key that was removed. */
export type ChangeListener<T> = (key: string, value: T | undefined) => void;

/** One kind of record, by key. A write resolves once it would survive the loss of a machine's power. */
export interface StoreTable<T> {
  get(key: string): Promise<T | undefined>;
  /** Writes to one key take effect in the order of the calls. */
  put(key: string, value: T): Promise<void>;
  /** Writes only if the key is free, and says whether it was. */
  create(key: string, value: T): Promise<boolean>;
  /**
   * Replaces a value by what `change` makes of it, with no other `update` or `create` in between, and gives the
   * result. `change` may run more than once. It returns undefined to remove the key, or its argument to write nothing.
   * Like `follow`, it is not for jobs, returns or the texts of backups.
   */
  update(key: string, change: (value: T | undefined) => T | undefined): Promise<T | undefined>;
  remove(key: string): Promise<void>;
  /** In key order. */
  scan(prefix?: string): AsyncIterable<[key: string, value: T]>;
  keys(prefix?: string): AsyncIterable<string>;
  /**
   * From the last key below `before` to the first, on a store that can do that without listing them all. A value that
   * does not hold each of the texts is not decoded, and comes as undefined.
   */
  scanBack?(before: string, texts: string[]): Iterable<[key: string, value: T | undefined]>;
  /**
   * Keeps a copy in memory right: tells of every entry before it resolves, and then of each change that was not made
   * through this very object, such as another master's or an import's.
   */
  follow(listener: ChangeListener<T>): Promise<void>;
}

/** All that a master keeps over a restart. */
export interface Store {
  table<T>(name: string): StoreTable<T>;
  /** The names of at least those that hold anything. */
  tables(): Promise<string[]>;
  /** Only on a store that can drop old jobs and returns by itself. 0 keeps them. */
  keepJobsFor?(seconds: number): Promise<void>;
  close(): Promise<void>;
}

export function keyBytes(key: string): Buffer {
  const bytes = Buffer.from(key);
  if (bytes.length > 0 && bytes.length <= MAX_KEY_BYTES) return bytes;
  throw new CommandError(`a name in the store must have 1 to ${MAX_KEY_BYTES} bytes, not ${bytes.length}`);
}

export async function checkFormat(store: Store, place: string): Promise<void> {
  const meta = store.table<number>("meta");
  await meta.create("format", STORE_FORMAT);
  const format = await meta.get("format");
  if (format === STORE_FORMAT) return;
  await store.close();
  throw new CommandError(`${place} ${hasLaterFormat(format, STORE_FORMAT)}.`);
}

export function hasLaterFormat(format: number | undefined, known: number): string {
  return `has format ${format}, from a later Brine; this one reads format ${known}`;
}
