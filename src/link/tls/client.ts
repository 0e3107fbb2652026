import { sign } from "node:crypto";
import { join } from "node:path";
import type { TLSSocket } from "node:tls";
import { codeOf, messageOf } from "../../base/errors.ts";
import type { Value } from "../../base/values/value.ts";
import { LinkDownError } from "../../protocol/rpc/peer.ts";
import type { Peer } from "../../protocol/rpc/peer.ts";
import { log, logger } from "../../base/log.ts";
import { after } from "../../base/time.ts";
import { Failover } from "../failover.ts";
import { fingerprint, loadPrivateKey, publicPem, UntrustedMasterError } from "../keys.ts";
import type { Link, MasterAddress, MasterSession, SessionListener } from "../../protocol/link.ts";
import { released } from "../../protocol/job.ts";
import { dial } from "./dial.ts";
import type { MasterTrust } from "./dial.ts";
import type { Identity } from "./identity.ts";
import { JobStarts } from "./job-starts.ts";
import { Permits } from "./permits.ts";
import type { JobNotice } from "./permits.ts";
import { challenge, FAILOVER_HEARTBEAT_SECONDS } from "./protocol.ts";
import type { SignInState } from "./protocol.ts";
import { TlsSession } from "./session.ts";

/** For the first try at each of several masters. Later tries allow for one that is merely busy. */
const SHORT_HANDSHAKE_SECONDS = 4;
const SIGN_IN_AGAIN_SECONDS = 10;
/** How often a minion that was superseded asks whether the other has gone. A large deltaproxy asks less often. */
const STANDBY_SECONDS = 2;

const OBSTACLES: Record<Exclude<SignInState, "accepted">, (id: string, finger?: string) => string> = {
  pending: (id, finger) =>
    `the master has not accepted this key yet (${finger}); there, run: brine-key -a ${id}`,
  rejected: (id) =>
    `the master has rejected this key; to undo that, run: brine-key --include-rejected -a ${id}`,
  denied: (id) => `the master has another key for this id; if this one is right, run: brine-key -d ${id}`,
  deleted: () => "the master has deleted this key; it will be offered again",
  superseded: () =>
    "another process has signed in with this id and key, and this one stands by until that has gone; stop one of the two",
};

/** The link to a Brine master: one WebSocket over mutual TLS, on which each id proves its own key. */
export class TlsLink implements Link {
  private readonly sessions = new Map<string, TlsSession>();
  private connection?: { peer: Peer; socket: TLSSocket };
  private readonly permits = new Permits(
    (question) =>
      this.connection?.peer.call("may-start", question) ?? Promise.reject(new LinkDownError(this.problem)),
  );
  private readonly starts = new JobStarts();
  private problem: string;
  /** What has been logged since the link was last up. */
  private readonly logged = new Set<string>();
  private readonly failover: Failover;
  private closed = false;

  constructor(
    masters: readonly MasterAddress[],
    private readonly trust: MasterTrust,
    private readonly identity: Identity,
  ) {
    this.failover = new Failover(masters);
    this.problem = `${this.name} has not been reached yet`;
    void this.connect();
  }

  join(id: string, listener: SessionListener): MasterSession {
    const session = new TlsSession(id, listener, this.problem, () => {
      if (this.sessions.get(id) === session) this.sessions.delete(id);
      // A call, so that it keeps its place behind those that are waiting to be sent.
      this.connection?.peer.call("leave", { id }).catch(() => {});
    });
    this.sessions.set(id, session);
    void this.signIn(session);
    return session;
  }

  close(): Promise<void> {
    this.closed = true;
    this.failover.cancel();
    this.connection?.peer.close("the proxy is stopping");
    return Promise.resolve();
  }

  private get name(): string {
    const { host, port } = this.failover.address;
    return `the master at ${host}:${port}`;
  }

  private async connect(): Promise<void> {
    try {
      const { address, failures, masters } = this.failover;
      const seconds = failures <= masters.length ? SHORT_HANDSHAKE_SECONDS : undefined;
      const timing = masters.length > 1 ? { beatSeconds: FAILOVER_HEARTBEAT_SECONDS, seconds } : {};
      const target = { ...address, ...this.trust };
      const connection = await dial(target, this.identity, this.notice.bind(this), timing);
      if (this.closed) return connection.peer.close("the proxy is stopping");
      this.connection = connection;
      this.failover.failures = 0;
      this.logged.clear();
      log.info(`Connected to ${this.name}.`);
      connection.peer.gone.addEventListener("abort", () =>
        this.lost(`${this.name} was lost (${messageOf(connection.peer.gone.reason)})`),
      );
      for (const session of this.sessions.values()) void this.signIn(session);
    } catch (error) {
      const why =
        codeOf(error) === "ECONNREFUSED"
          ? "nothing listens there; is brine-master running?"
          : messageOf(error);
      const untrusted = error instanceof UntrustedMasterError;
      this.lost(`${this.name} ${untrusted ? "is not trusted" : "cannot be reached"} (${why})`, untrusted);
    }
  }

  private lost(problem: string, isError = false): void {
    this.connection = undefined;
    for (const session of this.sessions.values()) session.suspend(problem);
    if (this.closed) return;
    if (!this.logged.has(problem))
      log[isError ? "error" : "warning"](`T${problem.slice(1)}, so the proxy keeps trying.`);
    this.logged.add(problem);
    this.problem = problem;
    this.failover.tryNext(() => void this.connect());
  }

  private async signIn(session: TlsSession): Promise<void> {
    const { id } = session;
    const { connection } = this;
    if (!connection) return;
    try {
      const key = await loadPrivateKey(join(this.trust.pkiFolder, id, "minion.pem"));
      if (this.connection !== connection || this.sessions.get(id) !== session) return;
      const publicKey = publicPem(key);
      session.finger = fingerprint(publicKey);
      // The answer is a notice, as every later change is, so that it cannot be overtaken by the first job.
      await connection.peer.call("sign-in", {
        id,
        publicKey,
        standby: session.isStandby,
        proof: sign("sha256", challenge(connection.socket, id), key),
      });
    } catch (error) {
      if (this.connection === connection) this.suspend(session, `signing in failed: ${messageOf(error)}`);
    }
  }

  private notice(notice: string, body: Value): void {
    if (notice === "job") {
      const sent = body as unknown as JobNotice;
      const permitOf = this.permits.issue(sent);
      const job = released(sent.job);
      this.starts.begin(sent.ids, (id) => this.sessions.get(id)?.listener.job(job, permitOf(id)));
    } else if (notice === "key") {
      this.starts.finish();
      const { id, state } = body as { id: string; state: SignInState };
      const session = this.sessions.get(id);
      if (!session || !this.connection) return;
      if (state === "accepted") return session.resume(this.connection.peer);
      const obstacle = OBSTACLES[state](id, session.finger);
      session.isStandby = state === "superseded";
      this.suspend(session, obstacle, state);
      session.listener.revoked(obstacle);
    }
  }

  private suspend(session: TlsSession, obstacle: string, state?: SignInState): void {
    if (session.obstacle !== obstacle)
      logger(() => session.id)[state === "pending" ? "warning" : "error"](obstacle);
    session.suspend(obstacle);
    // The master says so when either of these changes.
    if (state === "pending" || state === "rejected") return;
    const seconds = session.isStandby ? STANDBY_SECONDS + this.sessions.size / 500 : SIGN_IN_AGAIN_SECONDS;
    session.retry = after(seconds, () => void this.signIn(session));
  }
}
