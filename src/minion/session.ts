import { CommandError, SessionLostError } from "../base/errors.ts";
import { onSessionMove } from "../network/session-moves.ts";
import { optsOf } from "../runtime/dunders.ts";
import type { LoadedModule } from "../runtime/module.ts";
import { currentScope, runInScope, scopeIfAny } from "../runtime/scope.ts";
import { unlessTerminated } from "../runtime/termination.ts";
import { explain } from "../runtime/trace.ts";
import { Queue } from "../base/async/queue.ts";
import { after, within } from "../base/time.ts";
import type { PartOwner } from "./owner.ts";

const INIT_SECONDS = 600;
const ALIVE_SECONDS = 60;
const SHUTDOWN_SECONDS = 5;

/** The right to use a session. Calls made while it is held queue up inside it, and so cannot be interrupted. */
class SessionLock {
  readonly queue = new Queue();
  ended = false;

  constructor(
    readonly session: DeviceSession,
    readonly outer: SessionLock | undefined,
  ) {}
}

onSessionMove(() => {
  const lock = scopeIfAny()?.sessionLock as SessionLock | undefined;
  if (lock) lock.session.hasMoved = true;
});

/** One login: what `init()` returned, with the code that made it. */
export class DeviceSession {
  readonly began = performance.now();
  /** Why it is over, once it is. */
  ended?: string;
  /** A call has left it somewhere else than the login did: in another context or shell, or on another host. */
  hasMoved = false;
  private value: unknown;
  private opening = true;
  private failOpening?: (error: Error) => void;

  constructor(
    private readonly connector: { lost(session: DeviceSession, reason: string): void },
    private readonly runtime: PartOwner,
    private readonly module: LoadedModule,
  ) {}

  /** The lock on `connector`'s session that the running code holds, if any. */
  static heldLock(connector: object): SessionLock | undefined {
    let lock = scopeIfAny()?.sessionLock as SessionLock | undefined;
    while (lock && (lock.ended || lock.session.connector !== connector)) lock = lock.outer;
    return lock;
  }

  /** True inside this session's own `init()`, where a call to the device would wait for itself. */
  get isOpeningHere(): boolean {
    return this.opening && scopeIfAny()?.sessionLost === this.lose;
  }

  /** Runs `init()` outside any job, so that what it starts follows the minion's current context. */
  async open(guard: (init: () => Promise<unknown>) => Promise<unknown>): Promise<void> {
    const { runtime } = this;
    const init = runInScope({ runtime, sessionLost: this.lose, sessionFault: this.fault }, async () =>
      guard(async () => this.module.functions.get("init")?.(optsOf(runtime))),
    );
    const opened = init.then((value) => void (this.value = value));
    const lost = new Promise<never>((_, reject) => (this.failOpening = reject));
    try {
      await within(INIT_SECONDS, `init() of ${this.module.file}`, Promise.race([opened, lost]));
    } catch (error) {
      this.ended ??= "it did not open";
      opened.then(() => this.shutDown()).catch(() => {});
      throw error;
    } finally {
      this.opening = false;
      this.failOpening = undefined;
    }
  }

  /** Runs `work` under a lock of its own. The caller has seen to it that nothing else is using the session. */
  async take<T>(work: (value: unknown) => T | Promise<T>): Promise<T> {
    if (this.ended !== undefined) {
      throw new SessionLostError(`the session ended (${this.ended}) before this call, which was not sent`);
    }
    const scope = currentScope();
    const sessionLock = new SessionLock(this, scope.sessionLock as SessionLock | undefined);
    try {
      return await runInScope({ ...scope, sessionLock }, () => work(this.value));
    } catch (error) {
      if (error instanceof SessionLostError) this.lose(error.message);
      throw error;
    } finally {
      if (sessionLock.queue.length > 0) await sessionLock.queue.drained();
      sessionLock.ended = true;
    }
  }

  /**
   * As `take`, for work that may have to be left behind: when its job is terminated, or if it is no job's, after
   * `seconds`. The session is then given up, so that nothing more is written and no stale reply is read.
   */
  hold<T>(work: (value: unknown) => T | Promise<T>, seconds: number, what = "a call"): Promise<T> {
    const { job } = currentScope();
    if (job?.jid !== undefined && job.view) {
      const abandon = (): void => this.lose(`the job ${job.jid} was ended while it had the session`);
      return unlessTerminated(() => this.take(work), abandon);
    }
    return new Promise((resolve, reject) => {
      const expire = (): void => {
        const reason = `${what} held the session for more than ${seconds} s`;
        this.lose(reason);
        reject(new SessionLostError(reason));
      };
      const timer = seconds > 0 ? after(seconds, expire) : undefined;
      this.take(work)
        .finally(() => clearTimeout(timer))
        .then(resolve, reject);
    });
  }

  /** Asks the proxy module's `alive`, or else its `ping`, and gives the session up on anything but a yes. */
  async check(): Promise<void> {
    const { proxyModule } = this.runtime.view.functions;
    const { functions } = proxyModule?.name === this.module.name ? proxyModule : this.module;
    const ask = functions.get("alive") ?? functions.get("ping");
    if (!ask || this.ended !== undefined) return;
    try {
      const answer = runInScope({ runtime: this.runtime }, () => this.take((value) => ask(value)));
      if (!(await within(ALIVE_SECONDS, "alive()", answer)))
        throw new CommandError("the device no longer answers");
    } catch (error) {
      this.lose(explain(error));
    }
  }

  /** Ends the session on purpose. */
  async close(reason: string): Promise<void> {
    if (this.ended !== undefined) return;
    this.ended = reason;
    if (!this.opening) await this.shutDown();
  }

  /** For a session that opened after it was given up. */
  async shutDown(): Promise<void> {
    try {
      const shutdown = this.module.functions.get("shutdown");
      const closing = runInScope({ runtime: this.runtime }, () => shutdown?.(this.value));
      await within(SHUTDOWN_SECONDS, "it", closing);
    } catch (error) {
      this.runtime.log.warning(`The proxy module's shutdown() failed: ${explain(error)}`);
    }
  }

  private readonly lose = (reason: string): void => {
    if (this.ended !== undefined) return;
    void this.close(reason);
    this.connector.lost(this, reason);
  };

  /** An uncaught error came from what `init()` started. If `init()` still runs, it might otherwise wait for ever. */
  private readonly fault = (reason: string): void => {
    this.failOpening?.(new CommandError(reason));
    this.lose(reason);
  };
}
