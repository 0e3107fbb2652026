import { promised } from "../base/async/awaitable.ts";
import { Queue } from "../base/async/queue.ts";
import { CommandError } from "../base/errors.ts";
import type { Endpoint } from "../runtime/endpoint.ts";
import type { DeviceQueue, JobScope } from "../runtime/runtime.ts";
import { scopeIfAny } from "../runtime/scope.ts";
import { checkNotTerminated, unlessTerminated } from "../runtime/termination.ts";
import { Connector } from "./connector.ts";
import type { ConnectionOwner } from "./connector.ts";
import { DeviceSession } from "./session.ts";

const MAX_QUEUED_CALLS = 1000;

/** Queues the calls to one endpoint, and stays open for the jobs that began on it. Its connector logs in. */
export class Connection implements DeviceQueue {
  readonly connector: Connector;
  private readonly queue = new Queue();
  /** A session that a job has moved stays that job's until it ends. All others get a new login. */
  private readonly moved = new Map<JobScope, DeviceSession>();
  private jobs = 0;
  /** Why its minion may not act, once that is so. */
  revoked?: string;

  constructor(
    private readonly owner: ConnectionOwner,
    readonly endpoint: Endpoint,
  ) {
    this.connector = new Connector(owner, endpoint, this.queue);
  }

  use<T>(work: (session: unknown) => T | Promise<T>): Promise<T> {
    return promised(() => this.enqueue(work));
  }

  private enqueue<T>(work: (session: unknown) => T | Promise<T>): Promise<T> {
    checkNotTerminated();
    const { connector } = this;
    const held = DeviceSession.heldLock(connector);
    if (held) return held.queue.run(() => held.session.take(work));
    if (this.revoked !== undefined) throw new CommandError(this.revoked);
    if (connector.session?.isOpeningHere)
      throw new CommandError("init() cannot call __proxy__: there is no connection yet");
    if (this.queue.length >= MAX_QUEUED_CALLS) {
      throw new CommandError(
        `${MAX_QUEUED_CALLS} calls are waiting for this device already; this one was not sent`,
      );
    }
    const job: JobScope = scopeIfAny()?.job ?? { view: undefined };
    const { obstacle } = connector;
    if (obstacle !== undefined && !this.moved.has(job)) throw new CommandError(obstacle);
    return this.queue.run(async () => {
      if (this.moved.size > 0) await this.closeMoved();
      checkNotTerminated();
      const session =
        this.moved.get(job) ?? connector.sessionIfUp() ?? (await unlessTerminated(() => connector.ready()));
      // The master may have given up on the job while it waited in the queue.
      if (job.permit) {
        checkNotTerminated();
        const asking = job.permit();
        if (asking) await unlessTerminated(() => asking);
        job.permit = undefined;
      }
      if (this.revoked !== undefined) throw new CommandError(this.revoked);
      try {
        return await session.hold(work, this.owner.config.job_timeout);
      } catch (error) {
        await session.check();
        throw error;
      } finally {
        if (session.hasMoved) this.moved.set(job, session);
      }
    });
  }

  async reconnect(): Promise<void> {
    if (DeviceSession.heldLock(this.connector))
      throw new CommandError("a reconnect cannot be made in the middle of a call to the device");
    if (this.endpoint.problem !== undefined) return;
    const job = scopeIfAny()?.job;
    await this.queue.run(async () => {
      await this.closeMoved((each) => each === job);
      await this.connector.reconnect();
    });
  }

  /** Keeps the connection open for a job, until the result is called. */
  retain(): () => void {
    this.jobs++;
    return () => {
      const { retired } = this.connector;
      if (this.moved.size > 0) void this.queue.run(() => this.replaceMoved());
      if (--this.jobs === 0 && retired !== undefined) void this.closeWhenIdle(retired);
    };
  }

  /** Takes no new login, and closes once the jobs that began on it are done. */
  retire(reason: string): void {
    this.connector.retire(reason);
    if (this.jobs === 0) void this.closeWhenIdle(reason);
  }

  /** Refuses every call but those inside the one that has the session, and closes after that one. */
  revoke(reason: string): Promise<void> {
    this.revoked = reason;
    if (this.connector.retired === undefined) this.retire(reason);
    return this.closeWhenIdle(reason);
  }

  async close(reason: string): Promise<void> {
    if (this.connector.retired === undefined) this.connector.retire(reason);
    await this.connector.session?.close(reason);
    await this.closeMoved(() => true);
  }

  /** By default, those whose jobs have ended. */
  private async closeMoved(isOver = (job: JobScope): boolean => !job.view): Promise<void> {
    for (const [job, session] of this.moved) {
      if (!isOver(job)) continue;
      this.moved.delete(job);
      await session.close("the job that had moved it is done with it");
    }
  }

  private async replaceMoved(): Promise<void> {
    await this.closeMoved();
    const { session } = this.connector;
    if (session?.hasMoved && session.ended !== undefined) await this.connector.ready().catch(() => {});
  }

  private async closeWhenIdle(reason: string): Promise<void> {
    await this.queue.drained();
    await this.close(reason);
  }
}
