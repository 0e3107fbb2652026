// A disk that can really fill: a tmpfs in a mount namespace of its own, which ends with this process.
import { spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, statSync, truncateSync, writeSync } from "node:fs";
import { join } from "node:path";

export const NO_SMALL_DISK = "a tmpfs cannot be mounted here (it needs Linux, and root or user namespaces)";

export class SmallDisk {
  private constructor(
    private readonly holder: ChildProcess,
    private readonly folder: string,
    /** Run a command under this, and it finds the disk at the folder. */
    readonly prefix: string[],
  ) {}

  /** Nothing, where namespaces cannot be made. */
  static async mount(folder: string, mebibytes: number): Promise<SmallDisk | undefined> {
    mkdirSync(folder, { recursive: true });
    const isRoot = process.getuid?.() === 0;
    const script = `mount -t tmpfs -o size=${mebibytes}m tmpfs "$0" && echo mounted && read -r _`;
    const holder = spawn("unshare", [isRoot ? "-m" : "-Urm", "sh", "-c", script, folder], {
      stdio: ["pipe", "pipe", "ignore"],
    });
    const isMounted = await new Promise((resolve) => {
      holder.stdout.once("data", () => resolve(true));
      holder.on("error", () => resolve(false)).on("exit", () => resolve(false));
    });
    const user = isRoot ? [] : ["--user", "--preserve-credentials"];
    const prefix = ["nsenter", "--target", String(holder.pid), ...user, "--mount", "--"];
    return isMounted ? new SmallDisk(holder, folder, prefix) : undefined;
  }

  fill(): void {
    const file = openSync(this.#ballast, "a");
    const block = Buffer.alloc(2 ** 20);
    try {
      for (;;) writeSync(file, block);
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    } finally {
      closeSync(file);
    }
  }

  free(bytes = Infinity): void {
    truncateSync(this.#ballast, Math.max(0, statSync(this.#ballast).size - bytes));
  }

  async close(): Promise<void> {
    const ended = once(this.holder, "exit");
    this.holder.stdin!.end();
    await ended;
  }

  get #ballast(): string {
    return join(`/proc/${this.holder.pid}/root`, this.folder, "ballast");
  }
}
