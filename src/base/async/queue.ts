import { getOrCreate } from "../maps.ts";

const IDLE = Promise.resolve();

/** Runs one task at a time, in order. Each keeps the async context of whoever queued it. */
export class Queue {
  private tail = IDLE;
  /** Tasks that are running or waiting. */
  length = 0;

  async run<T>(work: () => T | Promise<T>): Promise<T> {
    const before = this.tail;
    let release = (): void => {};
    this.tail = new Promise<void>((resolve) => (release = resolve));
    this.length++;
    try {
      await before;
      return await work();
    } finally {
      // A promise holds its async context, and so the job that made it.
      if (--this.length === 0) this.tail = IDLE;
      release();
    }
  }

  /** Resolves once all that is queued, and all that it queues in turn, has run. */
  async drained(): Promise<void> {
    while (this.length > 0) await this.tail;
  }
}

/** Runs the work for each key in order, and for different keys at once. */
export class KeyedQueue {
  private readonly queues = new Map<string, Queue>();

  run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const queue = getOrCreate(this.queues, key, () => new Queue());
    return queue.run(work).finally(() => queue.length === 0 && this.queues.delete(key));
  }
}

/** Gives a function that queues `work`. All who call it before `work` has begun share that one run. */
export function coalesced<T>(work: () => Promise<T>, queue = new Queue()): () => Promise<T> {
  let next: Promise<T> | undefined;
  return () => (next ??= queue.run(() => ((next = undefined), work())));
}
