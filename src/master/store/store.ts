/** One kind of record, by key. A write resolves once it would survive a power cut. */
export interface Table<T> {
  get(key: string): Promise<T | undefined>;
  put(key: string, value: T): Promise<void>;
  /** Writes only if the key is free, and says whether it was. */
  create(key: string, value: T): Promise<boolean>;
  remove(key: string): Promise<void>;
  /** In key order. */
  scan(prefix?: string): AsyncIterable<[key: string, value: T]>;
  keys(prefix?: string): AsyncIterable<string>;
}

/** All that a master keeps over a restart. */
export interface Store {
  table<T>(name: string): Table<T>;
  close(): Promise<void>;
}
