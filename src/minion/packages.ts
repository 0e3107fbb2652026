import { join } from "node:path";
import { PackageStore } from "../runtime/packages/store.ts";
import type { PackageChanges, PackageRequest } from "../runtime/control.ts";
import type { Awaitable } from "../base/async/awaitable.ts";
import { unscoped } from "../base/async/unscoped.ts";
import { Queue } from "../base/async/queue.ts";
import type { PartOwner } from "./owner.ts";

/** One minion's npm packages: changes them, and knows which of the older sets it still needs. */
export class Packages {
  readonly store: PackageStore;
  private readonly changes = new Queue();
  /** A session keeps the code that opened it, and that code may load more of its packages at any time. */
  private ofSession?: string;

  constructor(private readonly owner: PartOwner) {
    this.store = new PackageStore(join(owner.config.root_dir, "packages", owner.id));
  }

  async list(): Promise<Record<string, string>> {
    const installed = [...((await this.store.current())?.packages ?? [])];
    installed.sort(([a], [b]) => (a < b ? -1 : 1));
    return Object.fromEntries(installed.map(([name, { version }]) => [name, version]));
  }

  async change(request: PackageRequest): Promise<PackageChanges> {
    const { changePackages } = await import("../runtime/packages/change.ts");
    return this.changes.run(() => changePackages(request, this.store));
  }

  beforeLogin(): void {
    this.ofSession = this.inEffect;
  }

  /** Call it when a job has ended. It never rejects. */
  sweep(): Awaitable<void> {
    const inUse = (): (string | undefined)[] => [this.inEffect, this.ofSession];
    if (!this.store.needsSweep(inUse())) return;
    const jobs = (): string[] => this.owner.minion.runningJobs().map(({ jid }) => String(jid));
    // Outside any job, since the list leaves out the job that asks.
    return unscoped(() => this.store.sweep(() => ({ inUse: inUse(), jobs: jobs() })));
  }

  private get inEffect(): string | undefined {
    return this.owner.view.functions.code.packages?.folder;
  }
}
