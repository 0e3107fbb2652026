import {
  closeSync,
  fstatSync,
  openSync,
  read,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import type { Stats } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { promisify } from "node:util";
import type { Roots } from "../../../settings/common.ts";
import { codeOf, CommandError } from "../../../base/errors.ts";
import { FILE_CHUNK_BYTES } from "../../../link/tls/protocol.ts";
import type { FileChunk } from "../../../link/tls/protocol.ts";
import { MAX_WHOLE_BYTES, saltUrl } from "../../../protocol/file-source.ts";
import type { FileEntry, FileSource } from "../../../protocol/file-source.ts";
import { ifPresent, isMissing } from "../../../base/files.ts";
import { emptied, filledUnder, lostPillar, wasFilled, checkRoot, hasBecomeEmpty } from "./seen.ts";
import { versionOf, hashOf } from "./hashes.ts";

/** For one that goes a piece at a time, as a device's image does. */
const MAX_FILE_BYTES = 16 * 2 ** 30;
/** A trip through the thread pool costs more than reading this much does. */
const SMALL_BYTES = 2 ** 18;
const readAt = promisify(read);

interface Found {
  file: string;
  stats: Stats;
}

/** With it, a listing goes on past a folder that cannot be read. */
type OnUnreadable = (folder: string, error: Error) => [];

/** What a master serves: its roots as they are, or as they were when a rollout began. */
export interface ServedFiles extends FileSource {
  readChunk(env: string, path: string, offset: number): Promise<FileChunk | undefined>;
}

/** Folders on the master's disk, by environment. Of an environment's folders, the first that has a path wins. */
export class FileRoots implements ServedFiles {
  private readonly checked = new Set<string>();

  constructor(
    private readonly roots: Roots,
    private readonly options: {
      setting: "file_roots" | "pillar_roots" | "reactor";
      followLinksOut: boolean;
    },
  ) {}

  environments(): Promise<string[]> {
    return Promise.resolve(Object.keys(this.roots));
  }

  describe(env: string, path: string): string {
    return (this.options.setting !== "file_roots" && this.find(env, path)?.file) || saltUrl(env, path);
  }

  async read(env: string, path: string): Promise<Uint8Array | undefined> {
    const found = this.readable(env, path, MAX_WHOLE_BYTES);
    if (!found) return void this.checkPresent(env, path);
    const whole = async (): Promise<Buffer> =>
      found.stats.size < SMALL_BYTES ? readFileSync(found.file) : readFile(found.file);
    const bytes = await ifPresent(whole()).catch((error: unknown) => this.unreadable(env, path, error));
    if (!bytes) throw new CommandError(`${found.file} vanished while it was being read; try again`);
    this.checkFilled(env, path, found.file, bytes);
    this.checkPresent(env, path, { file: found.file, bytes });
    return bytes;
  }

  async mode(env: string, path: string): Promise<number | undefined> {
    return this.readable(env, path)?.stats.mode;
  }

  /** Its size, and a text that changes whenever the file does. */
  measure(env: string, path: string): { size: number; version: string; mode: number } | undefined {
    const found = this.readable(env, path);
    return found && { size: found.stats.size, version: versionOf(found.stats), mode: found.stats.mode };
  }

  async readChunk(env: string, path: string, offset: number): Promise<FileChunk | undefined> {
    const found = this.readable(env, path);
    if (!found) return undefined;
    const opening = async (): Promise<number> => openSync(found.file, "r");
    const file = await ifPresent(opening()).catch((error: unknown) => this.unreadable(env, path, error));
    if (file === undefined) return undefined;
    try {
      const stats = fstatSync(file);
      const buffer = Buffer.alloc(Math.max(0, Math.min(FILE_CHUNK_BYTES, stats.size - offset)));
      const length =
        stats.size < SMALL_BYTES
          ? readSync(file, buffer, 0, buffer.length, offset)
          : (await readAt(file, buffer, 0, buffer.length, offset)).bytesRead;
      const data = buffer.subarray(0, length);
      if (offset === 0) this.checkFilled(env, path, found.file, data);
      return { data, size: stats.size, version: versionOf(stats), mode: stats.mode };
    } finally {
      closeSync(file);
    }
  }

  async list(
    env: string,
    prefixes: readonly string[],
    options?: { hashes?: boolean; onUnreadable?: OnUnreadable },
  ): Promise<FileEntry[]> {
    prefixes.forEach(checkPath);
    const files = new Map<string, string>();
    const add = (root: string, path: string): void => {
      if (!files.has(path) && prefixes.some((prefix) => path.startsWith(prefix)))
        files.set(path, join(root, path));
    };
    const walk = async (root: string, folder: string, above: number[]): Promise<void> => {
      const here = this.statOf(env, folder, join(root, folder));
      if (!here || above.includes(here.ino)) return;
      const listing = await readdir(join(root, folder), { withFileTypes: true })
        .catch((error: unknown) => this.unreadable(env, folder, error))
        .catch(options?.onUnreadable?.bind(undefined, folder));
      for (const entry of listing) {
        const path = folder + entry.name;
        const isWanted = prefixes.some((prefix) => path.startsWith(prefix) || prefix.startsWith(`${path}/`));
        if (entry.name === ".git" || !isWanted) continue;
        const file = join(root, path);
        const kind = entry.isSymbolicLink() ? this.statOf(env, path, file) : entry;
        if (!kind || (entry.isSymbolicLink() && !this.isInside(env, file))) continue;
        if (kind.isDirectory()) await walk(root, `${path}/`, [...above, here.ino]);
        else if (kind.isFile()) add(root, path);
      }
    };
    for (const root of this.folders(env)) await walk(root, "", []);
    // A pillar file that is gone is listed, so that a glob meets its outage.
    for (const root of this.options.setting === "pillar_roots" ? this.folders(env) : [])
      for (const path of filledUnder(join(root, sep))) add(root, path);
    const entries: FileEntry[] = [];
    for (const [path, file] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
      entries.push(options?.hashes ? { path, hash: await ifPresent(hashOf(file)) } : { path });
    }
    return entries;
  }

  private folders(env: string): readonly string[] {
    const { setting } = this.options;
    const folders = Object.hasOwn(this.roots, env) ? this.roots[env] : undefined;
    if (folders && !this.checked.has(env)) {
      if (setting !== "reactor") for (const root of folders) checkRoot(root, setting);
      this.checked.add(env);
    }
    if (folders) return folders;
    throw new CommandError(
      `there is no environment '${env}'; ${setting} has ${Object.keys(this.roots).join(", ")}`,
    );
  }

  private checkFilled(env: string, path: string, file: string, bytes: Buffer): void {
    const isPillar = this.options.setting === "pillar_roots";
    if (hasBecomeEmpty(file, bytes, isPillar)) throw emptied(this.describe(env, path), bytes, isPillar);
  }

  /** Under a glob, `ignore_missing` or a later root's file, the loss of a pillar file would go unseen. */
  private checkPresent(env: string, path: string, found?: { file: string; bytes: Uint8Array }): void {
    if (this.options.setting !== "pillar_roots") return;
    const files = this.folders(env).map((root) => join(root, path));
    const gone = files.slice(0, found && files.indexOf(found.file)).filter((file) => wasFilled(file));
    if (gone.length > 0) throw lostPillar(path, gone, found?.bytes);
  }

  private find(env: string, path: string): Found | undefined {
    checkPath(path);
    for (const root of this.folders(env)) {
      const file = join(root, path);
      const stats = this.statOf(env, path, file);
      if (stats?.isFile()) return { file, stats };
    }
    return undefined;
  }

  private readable(env: string, path: string, maxBytes = MAX_FILE_BYTES): Found | undefined {
    const found = this.find(env, path);
    if (found && !this.isInside(env, found.file)) {
      throw new CommandError(
        `${saltUrl(env, path)} is a link that leaves the file roots; set fileserver_followsymlinks on the master to serve it`,
      );
    }
    if (found && found.stats.size > maxBytes) {
      throw new CommandError(`${this.describe(env, path)} is over the limit of ${maxBytes / 2 ** 20} MiB`);
    }
    return found;
  }

  private isInside(env: string, file: string): boolean {
    if (this.options.followLinksOut) return true;
    const real = realpathSync.native(file) + sep;
    return this.folders(env).some(
      (root) => this.statOf(env, "", root) && real.startsWith(join(realpathSync.native(root), sep)),
    );
  }

  private statOf(env: string, path: string, file: string): Stats | undefined {
    try {
      return statSync(file, { throwIfNoEntry: false });
    } catch (error) {
      if (isMissing(error) || ["ELOOP", "ENAMETOOLONG"].includes(codeOf(error) ?? "")) return undefined;
      return this.unreadable(env, path, error);
    }
  }

  private unreadable(env: string, path: string, error: unknown): never {
    throw new CommandError(
      `the master cannot read '${path}' in the ${this.options.setting} of '${env}' (${codeOf(error)})`,
    );
  }
}

export function checkPath(path: string): void {
  if (
    path.startsWith("/") ||
    path.includes("\0") ||
    path.split(/[/\\]/).some((part) => part === ".." || part === ".git")
  ) {
    throw new CommandError(
      `the path ${JSON.stringify(path)} is refused: it must stay inside the root, and outside .git`,
    );
  }
}

export function fileRootsOf(config: { file_roots: Roots; fileserver_followsymlinks: boolean }): FileRoots {
  return new FileRoots(config.file_roots, {
    setting: "file_roots",
    followLinksOut: config.fileserver_followsymlinks,
  });
}

export function pillarRootsOf(config: { pillar_roots: Roots }): FileRoots {
  return new FileRoots(config.pillar_roots, { setting: "pillar_roots", followLinksOut: true });
}
