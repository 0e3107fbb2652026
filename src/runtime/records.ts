import { existsSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { ArgumentError, CommandError } from "../base/errors.ts";
import { isMapping } from "../base/values/value.ts";
import { readRecord, writeRecord } from "../base/files.ts";
import { contextOf, currentScope } from "./scope.ts";

/** A mapping that outlasts a restart. It is written whole or not at all, and only the proxy's user can read it. */
export interface MinionRecord<T> {
  read(): Promise<T | undefined>;
  /** Plain data. A field that is undefined is left out. */
  write(value: T): Promise<void>;
  remove(): Promise<void>;
  /** Whether a file of this record was ever set aside because it could not be read. */
  wasDamaged(): Promise<boolean>;
}

export const recordsFolder = (rootDir: string, id: string): string => join(rootDir, "records", id);

/** The current minion's record of that name. */
export function minionRecord<T extends object>(name: string): MinionRecord<T> {
  const scope = currentScope("minionRecord()");
  const { root_dir } = contextOf(scope).opts;
  if (typeof root_dir !== "string") throw new CommandError("a record can be kept only on a proxy");
  if (!/^\w[\w-]{0,99}$/.test(name)) throw new ArgumentError("a record's name is letters, digits, _ and -");
  const folder = recordsFolder(root_dir, scope.runtime.id);
  const file = `${folder}/${name}`;
  return {
    read: () => readRecord<T>(file, isMapping),
    write: (value) => writeRecord(file, value),
    remove: () => rm(file, { force: true }),
    wasDamaged: async () =>
      existsSync(folder) && readdirSync(folder).some((each) => each.startsWith(`${name}.damaged-`)),
  };
}
