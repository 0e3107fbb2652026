import { AuthError, CommandError, ConfigError } from "../base/errors.ts";
import { maskSecrets } from "../base/secrets/masker.ts";
import type { DeviceStatus } from "../runtime/control.ts";
import { unscoped } from "../base/async/unscoped.ts";
import { runInScope } from "../runtime/scope.ts";
import { checkNotTerminated } from "../runtime/termination.ts";
import { explain } from "../runtime/trace.ts";
import { BlockedError } from "../logins/credential-chain.ts";
import type { LockoutListener, CredentialChain } from "../logins/credential-chain.ts";
import type { Queue } from "../base/async/queue.ts";
import { after, backoff, onTheSecond } from "../base/time.ts";
import type { LoadedModule } from "../runtime/module.ts";
import type { Mapping } from "../base/values/value.ts";
import type { Endpoint } from "../runtime/endpoint.ts";
import { DeviceSession } from "./session.ts";
import type { PartOwner } from "./owner.ts";

type State = DeviceStatus["state"];

export interface ConnectionOwner extends PartOwner {
  /** Successful logins, over all the owner's connections. */
  connects: number;
  readonly credentials: CredentialChain;
  /** Told when the code now in effect is about to open a session. */
  readonly packages: { beforeLogin(): void };
  /** `afterLogin` runs with the new session, before any waiting call gets it. */
  readonly updates: { afterLogin(): Promise<void> };
  statusChanged(): void;
}

const RETRY_FIRST_SECONDS = 1;
/** A session that ends sooner counts as a failed login, so that a device that disconnects at once is retried with back-off. */
const STEADY_SECONDS = 30;
/** The waits after the first and second refusal. After the third, only a change or an operator tries again. */
const REFUSAL_WAITS_SECONDS = [300, 1800];
const GRAINS_SECONDS = 600;
/** `init()` cannot say when it is about to send the password, and a device that hangs before that must delay no other. */
const LOCKOUT_WAIT_SECONDS = 1;
const AFTER_RELEASE_SECONDS = 2;

const PHRASES: Record<State, string> = {
  connecting: "is not connected",
  up: "is up",
  down: "is down",
  auth_failed: "refused the login",
  misconfigured: "cannot be used as configured",
};

/** Keeps one endpoint connected: logs in, notices a loss, and retries with back-off. */
export class Connector implements LockoutListener {
  private state: State = "connecting";
  private reason: string | null = null;
  private since = Date.now();
  session?: DeviceSession;
  private attempt?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private nextRetry?: number;
  private failures = 0;
  private refusals = 0;
  /** The next call may log in at once: the last login worked, or there has been none. */
  private onDemand = true;
  private changedMeanwhile = false;
  /** Why it takes no new login, once that is so. */
  retired?: string;

  constructor(
    private readonly owner: ConnectionOwner,
    private readonly endpoint: Endpoint,
    /** The calls to the device. A keepalive takes its place among them. */
    private readonly queue: Queue,
  ) {
    if (endpoint.problem !== undefined)
      [this.state, this.reason, this.onDemand] = ["misconfigured", endpoint.problem, false];
  }

  status(): DeviceStatus {
    const { state, reason, nextRetry } = this;
    return {
      state,
      reason: reason && maskSecrets(reason, [this.owner.id]),
      since: new Date(this.since).toISOString(),
      connects: this.owner.connects,
      next_retry: nextRetry === undefined ? null : new Date(nextRetry).toISOString(),
    };
  }

  /** Resolves when the first login has worked or failed. */
  start(): Promise<void> {
    return this.endpoint.problem === undefined ? this.connect() : Promise.resolve();
  }

  /** Whether a call would now wait for a login. */
  get isLoggingIn(): boolean {
    return this.retired === undefined && this.state !== "up" && this.isUsable;
  }

  /** Resolves when that login has worked, with its grains and their pillar, or has failed. */
  async loggedIn(): Promise<void> {
    if (this.isLoggingIn) await this.ready().catch(() => {});
  }

  /** Why calls fail at present, if they do. */
  get obstacle(): string | undefined {
    return this.isUsable ? undefined : this.whyUnusable();
  }

  /** Call it with the device's queue held. */
  async reconnect(): Promise<void> {
    this.setMovedAside();
    await this.attempt;
    checkNotTerminated();
    clearTimeout(this.timer);
    this.enter("connecting", null);
    await this.session?.close("it was closed to reconnect");
    this.failures = 0;
    await this.connect();
  }

  /** The context or code was swapped. `loginChanged` if that may have changed how the next login goes. */
  swapped(loginChanged: boolean, keepaliveChanged: boolean): void {
    if (this.state === "up" && keepaliveChanged) this.armKeepalive();
    if (this.state === "up" || this.endpoint.problem !== undefined) return;
    if (!loginChanged && this.state !== "misconfigured") return;
    this.failures = this.refusals = 0;
    if (this.attempt) this.changedMeanwhile = true;
    if (this.attempt || !this.onDemand) this.enter("connecting", null);
    if (!this.attempt && this.state === "connecting" && !this.onDemand) void this.connect();
  }

  blocked(reason: string): void {
    if (this.state !== "auth_failed" || this.attempt) return;
    this.retryAfter(undefined);
    this.enter("auth_failed", reason);
  }

  released(wasRefused: boolean): void {
    if (this.state !== "auth_failed" || this.attempt) return;
    this.refusals = 0;
    this.enter("connecting", null);
    // Those that refused it go last: if the fault is their own, the others will have shown that by then.
    if (wasRefused) this.retryAfter(AFTER_RELEASE_SECONDS);
    else void this.connect();
  }

  /** No login begins after this. */
  retire(reason: string): void {
    this.retired = reason;
    this.owner.credentials.stopWatching();
    clearTimeout(this.timer);
  }

  /** A session that a job has moved to another context or host serves no other job. */
  private setMovedAside(): void {
    if (!this.session?.hasMoved) return;
    this.session = undefined;
    if (this.state === "up") this.enter("connecting", null);
  }

  private get isUsable(): boolean {
    return this.state === "up" || this.state === "connecting" || this.onDemand;
  }

  private whyUnusable(): string {
    const { retired, nextRetry, state, reason } = this;
    if (retired !== undefined) return `this job's session is gone (${retired}); run it again`;
    const wait = nextRetry
      ? `; next try in ${Math.max(0, Math.ceil((nextRetry - Date.now()) / 1000))} s`
      : "";
    return `the device ${PHRASES[state]} (${state}${wait}): ${reason}`;
  }

  /** The session that a call may use now, if there is one. */
  sessionIfUp(): DeviceSession | undefined {
    this.setMovedAside();
    return this.upSession;
  }

  private get upSession(): DeviceSession | undefined {
    return this.state === "up" && this.session?.ended === undefined ? this.session : undefined;
  }

  /** The open session, after a login if one is due. It throws if there is none. */
  async ready(): Promise<DeviceSession> {
    this.setMovedAside();
    if (this.state !== "up" && (this.onDemand || this.state === "connecting")) void this.connect();
    while (this.state === "connecting" && this.attempt) await this.attempt;
    if (!this.upSession) throw new CommandError(this.whyUnusable());
    return this.upSession;
  }

  private connect(): Promise<void> {
    if (this.retired !== undefined) return Promise.resolve();
    this.attempt ??= runInScope({ runtime: this.owner }, async () => {
      do {
        this.changedMeanwhile = false;
        await this.login();
      } while (this.changedMeanwhile && this.state !== "up" && this.retired === undefined);
      this.attempt = undefined;
    });
    return this.attempt;
  }

  private async login(): Promise<void> {
    this.retryAfter(undefined);
    // A retry of a device that is down leaves it down, so that calls keep failing fast meanwhile.
    if (this.onDemand) this.enter("connecting", this.reason);
    this.onDemand = false;
    const { owner } = this;
    const before = owner.view.functions.proxyModule;
    if (before && before.exports.__login__ !== "none")
      await owner.services.loginQueue?.wait(this.state !== "connecting");
    // While it waited, pillar may have come to name another device, which this connection must not reach.
    if (this.retired !== undefined) return this.enter("down", this.retired);
    this.changedMeanwhile = false;
    owner.credentials.stopWatching();
    const module = owner.view.functions.proxyModule;
    if (!module) return this.fail(new ConfigError("the proxy module is no longer available"));
    owner.packages.beforeLogin();
    const session = new DeviceSession(this, owner, module);
    this.session = session;
    try {
      await session.open((init) =>
        withLockout(owner, module, () =>
          this.retired === undefined ? init() : Promise.reject(new CommandError(this.retired)),
        ),
      );
    } catch (error) {
      return this.fail(error);
    }
    owner.connects++;
    this.refusals = 0;
    if (session.ended !== undefined) await session.shutDown();
    else if (this.retired === undefined) {
      this.enter("connecting", this.reason);
      await session
        .hold(() => owner.updates.afterLogin(), GRAINS_SECONDS, "reading the grains")
        .catch((error: unknown) => owner.log.warning(explain(error)));
    }
    if (session.ended !== undefined)
      return this.fail(new CommandError(`the session ended right after login: ${session.ended}`));
    this.enter("up", null);
    this.armKeepalive();
  }

  private fail(error: unknown): void {
    const state =
      error instanceof AuthError ? "auth_failed" : error instanceof ConfigError ? "misconfigured" : "down";
    if (this.changedMeanwhile) return;
    if (state === "down") this.retryAfter(this.nextBackoff());
    if (state === "auth_failed" && !(error instanceof BlockedError))
      this.retryAfter(REFUSAL_WAITS_SECONDS[this.refusals++]);
    this.enter(state, explain(error));
  }

  lost(session: DeviceSession, reason: string): void {
    if (session !== this.session || this.state !== "up") return;
    if (performance.now() - session.began > STEADY_SECONDS * 1000) this.failures = 0;
    this.onDemand = true;
    this.retryAfter(this.nextBackoff());
    this.enter("down", reason);
  }

  private nextBackoff(): number {
    return backoff(++this.failures, RETRY_FIRST_SECONDS, this.owner.config.proxy_retry_max_seconds);
  }

  private retryAfter(seconds: number | undefined): void {
    clearTimeout(this.timer);
    this.nextRetry = undefined;
    if (seconds === undefined || this.retired !== undefined) return;
    this.nextRetry = Date.now() + seconds * 1000;
    this.timer = unscoped(() => after(seconds, () => void this.connect()));
  }

  private armKeepalive(): void {
    const { proxy_keep_alive, proxy_keep_alive_interval } = this.owner.config;
    clearTimeout(this.timer);
    if (!proxy_keep_alive || this.retired !== undefined) return;
    const poll = async (): Promise<void> => {
      const { session } = this;
      if (this.queue.length === 0) await this.queue.run(() => session?.check());
      if (this.state === "up" && this.session === session) this.armKeepalive();
    };
    // Jitter keeps a fleet that started together from polling together.
    const seconds = proxy_keep_alive_interval * 60 * (1 - Math.random() / 10);
    this.timer = unscoped(() => after(onTheSecond(seconds), () => void poll()));
  }

  private enter(state: State, reason: string | null): void {
    if (state === this.state && reason === this.reason) return;
    if (state !== this.state) this.since = Date.now();
    [this.state, this.reason] = [state, reason];
    if (this.retired === undefined) this.owner.statusChanged();
  }
}

export function describeStatus({ state, reason }: DeviceStatus): string {
  return `The device ${PHRASES[state]}${reason ? `: ${reason}` : "."}`;
}

/** Runs `init`. Unless the module goes through `withCredentials` itself, the block's password is its credential. */
function withLockout<T>(
  { view, credentials }: ConnectionOwner,
  module: LoadedModule,
  init: () => Promise<T>,
): Promise<T> {
  const proxy = view.context.opts.proxy as Mapping;
  const password = proxy.passwd ?? proxy.password ?? proxy.pass ?? null;
  if (module.exports.__login__ !== undefined || password === null) return init();
  const username = String(proxy.username ?? proxy.user ?? "");
  const secret = JSON.stringify([module.name, username, String(password)]);
  return credentials.logIn([{ username, secret }], async (_, steps) => {
    await steps.beforeAuth(LOCKOUT_WAIT_SECONDS);
    return init();
  });
}
