/** So many minions start a job in one turn of the event loop. */
const SLICE = 32;

/**
 * Starts a job on a process's minions a few at a time. The first devices then answer, and the master stores their
 * returns, while the rest are still being asked; and little is alive at once for the garbage collector to move.
 */
export class JobStarts {
  private rest?: { ids: readonly string[]; at: number; start(id: string): void };
  private next?: NodeJS.Immediate;

  /** It first finishes the job before, so that each minion gets its jobs in order. */
  begin(ids: readonly string[], start: (id: string) => void): void {
    this.finish();
    this.rest = { ids, at: 0, start };
    this.startSome(SLICE);
  }

  /** Starts all that are left. Call it before anything that must not pass the job. */
  finish(): void {
    this.startSome(Infinity);
  }

  private startSome(count: number): void {
    const { rest } = this;
    if (!rest) return;
    clearImmediate(this.next);
    const some = rest.ids.slice(rest.at, (rest.at += count));
    if (rest.at < rest.ids.length) this.next = setImmediate(() => this.startSome(SLICE));
    else this.rest = this.next = undefined;
    for (const id of some) rest.start(id);
  }
}
