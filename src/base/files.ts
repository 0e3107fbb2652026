import { createHash, randomUUID } from "node:crypto";
import {
  closeSync,
  fchmodSync,
  fdatasync,
  futimesSync,
  open,
  readFileSync,
  statSync,
  writeFile,
  writeFileSync,
} from "node:fs";
import { link, mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { codeOf, CommandError, messageOf } from "./errors.ts";
import { isMapping } from "./values/value.ts";
import type { Value } from "./values/value.ts";
import { decode, encode } from "./values/wire.ts";
import { log } from "./log.ts";

export function sha256(data: Uint8Array | string): string {
  return createHash("sha256").update(data).digest("hex");
}

export function isMissing(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "");
}

/** Turns "no such file" into `undefined`, and lets every other failure through. */
export async function ifPresent<T>(access: Promise<T>): Promise<T | undefined> {
  try {
    return await access;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** A trip through the thread pool costs more than reading or writing this much does. */
const SMALL_BYTES = 2 ** 16;
const [openFile, writeTo, flush] = [promisify(open), promisify(writeFile), promisify(fdatasync)];

/** Nothing if it is not there. */
export function readIfPresent(path: string): Promise<Buffer | undefined> {
  const read = async (): Promise<Buffer | undefined> => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && (stats.isFile() && stats.size < SMALL_BYTES ? readFileSync(path) : readFile(path));
  };
  return ifPresent(read());
}

/** The names in a folder, or none if it is not there, which takes no trip through the thread pool. */
export async function namesIn(folder: string): Promise<string[]> {
  const list = async (): Promise<string[] | undefined> =>
    statSync(folder, { throwIfNoEntry: false }) && readdir(folder);
  return (await ifPresent(list())) ?? [];
}

export async function privateFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 });
}

export interface WriteOptions {
  /** False for a cache, which may be lost in a power cut. */
  durable?: boolean;
  /** Leave a file that exists as it is: of several racing writers, the first wins. */
  keepExisting?: boolean;
  /** False where a missing folder is a mistake. */
  makeFolder?: boolean;
  /** Left out, only the owner can read the file. The umask does not narrow it. */
  mode?: number;
  /** In seconds since 1970. */
  times?: { atime: number; mtime: number };
  /** Takes the place of the rename. */
  place?: (draft: string, path: string) => Promise<void>;
}

/** A reader sees the old file or the new one, never a part. No draft is left, also if `data` fails half way. */
export async function writeAtomically(
  path: string,
  data: Uint8Array | string | AsyncIterable<Uint8Array>,
  { durable = true, keepExisting, makeFolder = true, mode, times, place = rename }: WriteOptions = {},
): Promise<void> {
  // Not named after the file, whose name may be as long as a name can be.
  const draft = join(dirname(path), `.brine-${randomUUID().slice(-12)}.tmp`);
  // Making a file can wait for the disk, as a rename and a sync do.
  const create = (): Promise<number> => openFile(draft, "wx", 0o600);
  const file = await create().catch((error: unknown) => {
    if (!makeFolder || !isMissing(error)) throw error;
    return privateFolder(dirname(path)).then(create);
  });
  try {
    try {
      for await (const piece of typeof data === "string" || data instanceof Uint8Array ? [data] : data)
        await (piece.length < SMALL_BYTES ? writeFileSync : writeTo)(file, piece);
      if (mode !== undefined) fchmodSync(file, mode);
      if (times) futimesSync(file, times.atime, times.mtime);
      if (durable) await flush(file);
    } finally {
      closeSync(file);
    }
    if (!keepExisting) return await place(draft, path);
    await link(draft, path);
  } catch (error) {
    if (!keepExisting || codeOf(error) !== "EEXIST") {
      await rm(draft, { force: true }).catch(() => {});
      throw error;
    }
  }
  await rm(draft, { force: true });
}

const RECORD_FORMAT = 1;

export function writeRecord(path: string, data: unknown, options?: WriteOptions): Promise<void> {
  return writeAtomically(path, encode({ format: RECORD_FORMAT, data }), options);
}

/** What `writeRecord` stored. A file that cannot be read is set aside with an error, so nothing overwrites it. */
export async function readRecord<T>(
  path: string,
  isValid: (data: Value | undefined) => boolean,
): Promise<T | undefined> {
  const bytes = await readIfPresent(path);
  if (!bytes) return undefined;
  try {
    const record = decode(bytes);
    if (isMapping(record) && typeof record.format === "number" && record.format > RECORD_FORMAT) {
      throw new CommandError(`its format ${record.format} comes from a later Brine`);
    }
    if (!isMapping(record) || !isValid(record.data)) throw new CommandError("it is damaged");
    return record.data as T;
  } catch (error) {
    const aside = `${path}.damaged-${Date.now()}`;
    await rename(path, aside);
    const reason = error instanceof CommandError ? messageOf(error) : "it is damaged";
    log.error(`${path} cannot be read: ${reason}. It was set aside as ${aside}.`);
    return undefined;
  }
}
