import { messageOf } from "../base/errors.ts";
import { Limiter } from "../base/async/limiter.ts";
import { timeSlicer } from "../base/async/time-slicer.ts";
import { optimizeForMany } from "../base/heap.ts";
import { log } from "../base/log.ts";
import type { Minion } from "./minion.ts";

/** Making a minion reads a few small files. It then signs in and logs in by itself, and does not count here. */
const MADE_AT_ONCE = 32;

/** The minions that one process runs for a deltaproxy. Each starts and stops on its own, so none waits for another. */
export class SubProxies {
  /** Each resolves to nothing if its minion could not be made. */
  private readonly members = new Map<string, Promise<Minion | undefined>>();
  private readonly leaving = new Map<string, Promise<void>>();
  private readonly making = new Limiter(MADE_AT_ONCE);
  /** So that the first minions get their pillar while the last are made. */
  private readonly yieldIfDue = timeSlicer();
  private closed = false;

  constructor(private readonly make: (id: string) => Promise<Minion>) {}

  get ids(): string[] {
    return [...this.members.keys()];
  }

  async find(id: string): Promise<Minion | undefined> {
    return this.members.get(id);
  }

  /** Starts and stops minions until they are `ids`. Resolves when that is so. */
  async keep(ids: readonly string[]): Promise<void> {
    const wanted = new Set(this.closed ? [] : ids);
    if (wanted.size > MADE_AT_ONCE) optimizeForMany();
    for (const [id, member] of this.members) if (!wanted.has(id)) this.remove(id, member);
    for (const id of wanted) if (!this.members.has(id)) this.add(id);
    await Promise.all([...this.leaving.values(), ...this.members.values()]);
  }

  close(): Promise<void> {
    this.closed = true;
    return this.keep([]);
  }

  private add(id: string): void {
    const start = async (): Promise<Minion | undefined> => {
      // An id that comes back while it is still stopping must not hold two sessions.
      await this.leaving.get(id);
      try {
        return await this.making.run(async () => {
          await this.yieldIfDue();
          return this.members.get(id) === member ? this.make(id) : undefined;
        });
      } catch (error) {
        log.error(`${id}: It cannot be started: ${messageOf(error)}`);
        if (this.members.get(id) === member) this.members.delete(id);
        return undefined;
      }
    };
    const member: Promise<Minion | undefined> = start();
    this.members.set(id, member);
  }

  private remove(id: string, member: Promise<Minion | undefined>): void {
    this.members.delete(id);
    const gone: Promise<void> = member
      .then((minion) => minion?.stop())
      .catch((error: unknown) => log.error(`${id}: It did not stop cleanly: ${messageOf(error)}`))
      .then(() => void (this.leaving.get(id) === gone && this.leaving.delete(id)));
    this.leaving.set(id, gone);
  }
}
