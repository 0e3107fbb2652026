import { rm } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { isMapping } from "../base/values/value.ts";
import { isLarge } from "../base/values/size.ts";
import { maskJob, maskOwnReturn } from "../link/job-secrets.ts";
import type { JobReturn } from "../protocol/job.ts";
import type { MasterSession } from "../protocol/link.ts";
import { LinkDownError, TooLargeError } from "../protocol/rpc/peer.ts";
import { namesIn, readRecord, writeRecord } from "../base/files.ts";
import { promised } from "../base/async/awaitable.ts";
import { Limiter } from "../base/async/limiter.ts";
import type { Logger } from "../base/log.ts";
import { Queue } from "../base/async/queue.ts";
import { after } from "../base/time.ts";

const RETRY_SECONDS = 5;
const MAX_WAITING_RETURNS = 10_000;
/** A return goes to disk when the master has confirmed none for the first time, or not this one for the second. */
const [STALLED_SECONDS, UNCONFIRMED_SECONDS] = [0.25, 5];

/** For all the minions of this process. While it rises, a burst of returns is spared a write each. */
let confirmed = 0;
const largeReturns = new Queue();
/** A write holds a copy of its return, and a descriptor. */
const writes = new Limiter(4);

/** A minion's returns. They wait on disk until the master has stored them. */
export class ReturnOutbox {
  /** By job id. The return itself is held only if the disk lacks it, or has it with secrets masked. */
  private readonly waiting = new Map<string, JobReturn | undefined>();
  /** Each with the function that puts it on disk, once. */
  private readonly sending = new Map<JobReturn, () => Promise<JobReturn | undefined>>();
  private readonly flushes = new Queue();
  private retry?: NodeJS.Timeout;
  private closed = false;

  constructor(
    private readonly folder: string,
    private readonly master: () => MasterSession,
    private readonly log: Logger,
    /** The minion whose secrets are masked in what goes to disk. */
    private readonly id: string,
  ) {}

  /** Takes over what an earlier process left unsent. */
  async load(): Promise<void> {
    const names = await namesIn(this.folder);
    for (const jid of names.filter((name) => /^\w+$/.test(name)).sort()) this.waiting.set(jid, undefined);
  }

  /** Resolves once the master has the return, or it is safely waiting. */
  async send(result: JobReturn): Promise<void> {
    let writing: Promise<JobReturn | undefined> | undefined;
    const write = (): Promise<JobReturn | undefined> =>
      (writing ??= writes.run(() => (this.sending.has(result) ? this.write(result) : undefined)));
    let [seen, waited] = [confirmed, 0];
    const timer = after(STALLED_SECONDS, () => {
      if (seen === confirmed || (waited += STALLED_SECONDS) >= UNCONFIRMED_SECONDS) void write();
      else timer.refresh();
      seen = confirmed;
    });
    this.sending.set(result, write);
    try {
      await this.deliver(result);
      clearTimeout(timer);
      confirmed++;
      this.sending.delete(result);
      if (writing) await writing.then(() => this.remove(result.jid));
    } catch (error) {
      clearTimeout(timer);
      if (this.waiting.size < MAX_WAITING_RETURNS || writing) this.waiting.set(result.jid, await write());
      else
        this.log.error(
          `The return of ${result.jid} is lost: ${MAX_WAITING_RETURNS} are waiting for the master already.`,
        );
      this.retryLater(error);
      this.sending.delete(result);
    }
  }

  /** Sends all that waits. Call it when the master is back. */
  flush(): Promise<void> {
    return this.flushes.run(async () => {
      try {
        for (const [jid, held] of this.waiting) {
          const result = held ?? (await readRecord<JobReturn>(join(this.folder, jid), isMapping));
          if (result) await this.deliver(result);
          this.waiting.delete(jid);
          await this.remove(jid);
        }
      } catch (error) {
        this.retryLater(error);
      }
    });
  }

  /** Puts on disk whatever the master has not confirmed. */
  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.retry);
    await Promise.all([...this.sending.values()].map((write) => write()));
  }

  private deliver(result: JobReturn): Promise<void> {
    const sayTooLarge = (error: unknown): Promise<void> => {
      if (!(error instanceof TooLargeError)) throw error;
      const text = `ERROR: the function ran, but its result cannot be sent: ${error.message}`;
      return this.master().returnJob({ ...result, out: undefined, return: text, retcode: 1, success: false });
    };
    const send = (): Promise<void> => this.master().returnJob(result);
    return (isLarge(result) ? waitToMask().then(send) : promised(send)).catch(sayTooLarge);
  }

  /** Gives the return if it must be held in memory too. */
  private async write(result: JobReturn): Promise<JobReturn | undefined> {
    if (isLarge(result)) await waitToMask();
    try {
      const masked = withoutSecrets(result, this.id);
      await writeRecord(join(this.folder, result.jid), masked);
      // A copy, so that the masked one is not kept in memory beside it for the whole outage.
      return masked.return === result.return ? undefined : { ...result };
    } catch (error) {
      this.log.error(`The return of ${result.jid} waits in memory only: ${messageOf(error)}`);
      return result;
    }
  }

  private remove(jid: string): Promise<void> {
    return rm(join(this.folder, jid), { force: true });
  }

  private retryLater(cause: unknown): void {
    clearTimeout(this.retry);
    if (this.closed) return;
    if (!(cause instanceof LinkDownError))
      this.log.warning(`A return could not be stored, and will be sent again: ${messageOf(cause)}`);
    this.retry = after(RETRY_SECONDS, () => void this.flush());
  }
}

/** Masking many large returns in one pass of the event loop would make the process look dead to its master. */
function waitToMask(): Promise<void> {
  return largeReturns.run(() => new Promise((resolve) => setImmediate(() => setImmediate(resolve))));
}

function withoutSecrets(result: JobReturn, id: string): JobReturn {
  const masked = maskOwnReturn(result, id);
  return {
    ...masked,
    ...(masked.return !== result.return && { notice: masked.notice ?? "Secrets in this result are masked." }),
    ...(result.about && { about: maskJob(result.about, [id]) }),
  };
}
