import { createPublicKey, verify } from "node:crypto";
import type { TLSSocket } from "node:tls";
import type { WebSocket } from "ws";
import { custom, listOf } from "../../../base/schema/index.ts";
import { CommandError, messageOf, resultOrUndefined } from "../../../base/errors.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import { checkMinionId } from "../../../protocol/minion-id.ts";
import { publicPem } from "../../../link/keys.ts";
import { peerClock } from "../../../link/tls/peer-clock.ts";
import type { JobNotice, SentJob } from "../../../link/tls/permits.ts";
import { challenge, NOT_READING, peerOn } from "../../../link/tls/protocol.ts";
import type { SignInState } from "../../../link/tls/protocol.ts";
import type { FlowControlledCaller, Peer } from "../../../protocol/rpc/peer.ts";
import type { ByteSemaphore } from "../../../base/async/byte-semaphore.ts";
import { optimizeForMany } from "../../../base/heap.ts";
import { log } from "../../../base/log.ts";
import { RequestThrottle } from "./request-throttle.ts";
import type { MinionRequests } from "./minion-requests.ts";
import type { ProxyLink } from "../../services/minions/minions.ts";
import { operation, pick } from "../requests.ts";
import { Reservations } from "./reservations.ts";
import { watchSilence } from "./silence.ts";
import type { WorkScheduler } from "./work-scheduler.ts";
import type { JobServices } from "../../services/jobs/jobs.ts";

const LONG_LIST = 100;
const MANY_IDS = 32;

/** What a link with no accepted id may send: enough to offer the keys of a large packed proxy. */
const UNTRUSTED_BYTES = 16 * 2 ** 20;
/** And in one message, since a byte of it can decode to an object of hundreds. */
const UNTRUSTED_FRAME_BYTES = 2 ** 14;

/** One proxy process's connection, and the ids whose keys it has proved. */
export class ProxyConnection implements ProxyLink {
  private readonly peer: Peer;
  private readonly claims = new Map<string, { publicKey: string; state?: SignInState }>();
  private readonly throttle: RequestThrottle;
  private readonly reservations: Reservations;
  private readonly proxyClock: () => number | undefined;
  /** The latest sign-in of each id that is still being served. */
  private readonly signingIn = new Map<string, object>();
  private trusted = false;

  private readonly signIn = operation(
    {
      id: "text",
      publicKey: { type: "text", maxLength: 2048 },
      proof: custom("bytes", (value) => value instanceof Uint8Array),
      standby: "boolean?",
    },
    async ({ id, publicKey: offered, proof, standby }, isWanted: () => boolean) => {
      const publicKey = provedKey(offered, challenge(this.socket, checkMinionId(id)), proof);
      await this.services.keys.offer(id, publicKey, this.services.config().auto_accept);
      this.services.peers.detectPause();
      if (this.peer.gone.aborted || !isWanted()) return;
      const mustWait = standby && this.services.keys.stateOf(id, publicKey) === "accepted";
      if (mustWait && !this.services.minions.isVacant(id)) return this.supersede(id);
      this.claims.set(id, { publicKey });
      if (this.claims.size === MANY_IDS) optimizeForMany();
      this.review(id);
    },
  );

  private readonly room = operation({ bytes: { type: "integer", min: 0 }, jid: "text?" }, ({ bytes, jid }) =>
    this.reservations.issue(bytes, {
      room: () => this.services.jobs.waits.readerRoom(jid),
      isBehindElsewhere: () => this.services.jobs.waits.isReaderBehindElsewhere(jid),
    }),
  );

  private readonly mayStart = operation(
    { jid: "text", ids: listOf("text"), wasOnTime: "boolean" },
    (question) => {
      const ids = question.ids.filter((id) => this.claims.get(id)?.state === "accepted");
      return ids.length === 0 ? [] : this.services.jobs.waits.permits.answer({ ...question, ids });
    },
  );

  constructor(
    private readonly services: JobServices,
    private readonly requests: MinionRequests,
    { scheduler, arriving }: { scheduler: WorkScheduler; arriving: ByteSemaphore },
    webSocket: WebSocket,
    private readonly socket: TLSSocket,
  ) {
    this.peer = peerOn(webSocket, socket, (name, body, caller) => this.handle(name, body, caller));
    this.reservations = new Reservations(arriving, this.peer.gone);
    this.proxyClock = peerClock(webSocket);
    this.throttle = new RequestThrottle(webSocket, this.peer, scheduler, () => this.claims.size);
    watchSilence(webSocket, socket, this.peer.gone, (isSilent) => {
      for (const [id, { state }] of this.claims)
        if (state === "accepted") services.minions.announceLink(id, isSilent ? "silent" : "connected");
    });
    const address = socket.remoteAddress;
    this.peer.gone.addEventListener("abort", () => {
      if (this.trusted && messageOf(this.peer.gone.reason) === NOT_READING)
        log.warning(`The link from ${address} was dropped, since it has stopped reading.`);
      for (const id of [...this.claims.keys()]) this.leave(id);
    });
    webSocket.prependListener("message", ({ length }: Buffer) => {
      if (!this.trusted && length > UNTRUSTED_FRAME_BYTES) this.peer.close("too much before signing in");
    });
    let untrustedBytes = 0;
    socket.on("data", (chunk: Buffer) => {
      if (!this.trusted && (untrustedBytes += chunk.length) > UNTRUSTED_BYTES)
        this.peer.close("too much before signing in");
    });
  }

  sendJob(ids: string[], { patience, ...job }: SentJob): void {
    // Else a job for a list of ids would cost the square of their number.
    if (job.tgt_type === "list" && Array.isArray(job.tgt) && job.tgt.length > LONG_LIST) job.tgt = ids;
    this.peer.notify("job", { ids, job, sent: this.proxyClock(), patience } satisfies JobNotice);
  }

  close(): void {
    this.peer.close("the master hung up");
  }

  supersede(id: string): void {
    this.claims.delete(id);
    this.peer.notify("key", { id, state: "superseded" satisfies SignInState });
  }

  /** Brings one id's standing on this link into agreement with its key, and tells the proxy. */
  review(id: string): void {
    const claim = this.claims.get(id);
    if (!claim) return;
    const state = this.services.keys.stateOf(id, claim.publicKey) ?? "deleted";
    if (state === claim.state) return;
    claim.state = state;
    this.peer.notify("key", { id, state });
    if (state === "accepted") {
      this.trusted = true;
      this.services.minions.attach(id, this);
    } else this.services.minions.detach(id, this);
    if (state === "pending") log.info(`The key of ${id} is waiting to be accepted.`);
    if (state === "denied")
      log.warning(`${id} signed in with a key other than the one on record, and was denied.`);
  }

  private leave(id: string): void {
    this.signingIn.delete(id);
    this.claims.delete(id);
    this.services.minions.detach(id, this);
  }

  private handle(name: string, body: Value, caller: FlowControlledCaller): unknown {
    // The id in a message only chooses among those that this link has proved.
    const id = isMapping(body) && typeof body.id === "string" ? body.id : "";
    this.services.peers.detectPause();
    this.peer.gone.throwIfAborted();
    if (name === "sign-in") return this.admit(id, body);
    if (name === "leave") return this.leave(id);
    if (name === "may-start") return this.throttle.serve(name, () => this.mayStart(body));
    const served = this.throttle.serve(name, () => {
      if (this.claims.get(id)?.state !== "accepted")
        throw new CommandError("this link has no accepted key for that id");
      return name === "room" ? this.room(body) : pick(this.requests, name)(body, id, caller);
    });
    const ticket = isMapping(body) ? body.ticket : undefined;
    return typeof ticket === "number" ? served.finally(this.reservations.redeem(ticket)) : served;
  }

  /** An id may leave while its sign-in waits, and must then stay away. */
  private async admit(id: string, body: Value): Promise<void> {
    const attempt = {};
    const isWanted = (): boolean => this.signingIn.get(id) === attempt;
    this.signingIn.set(id, attempt);
    try {
      await this.throttle.serve("sign-in", () => this.signIn(body, isWanted));
    } finally {
      if (isWanted()) this.signingIn.delete(id);
    }
  }
}

/** The key in its one canonical form, if `proof` is its signature. */
function provedKey(offered: string, signed: Buffer, proof: Uint8Array): string {
  const key = resultOrUndefined(() => createPublicKey(offered));
  const isP256 = key?.asymmetricKeyDetails?.namedCurve === "prime256v1";
  if (isP256 && resultOrUndefined(() => verify("sha256", signed, key, proof))) return publicPem(key);
  throw new CommandError("the proof does not match a P-256 key");
}
