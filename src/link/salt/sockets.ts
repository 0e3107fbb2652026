// The ZeroMQ sockets to one master.
import { Request, Subscriber } from "zeromq";
import { codeOf, messageOf } from "../../data/errors.ts";
import type { Value } from "../../data/value.ts";
import { LinkDownError, MAX_MESSAGE_BYTES, TooLargeError } from "../../rpc/peer.ts";
import { Limiter } from "../../support/limiter.ts";
import { log } from "../../support/log.ts";
import type { MasterAddress } from "../link.ts";
import { pack, unpack } from "./msgpack.ts";

const CONNECT_MS = 3000;
/** Salt has no heartbeat. These are ZeroMQ's own, which the master's library answers. */
const HEARTBEAT = { heartbeatInterval: 15_000, heartbeatTimeout: 45_000 };
/** A master has five workers unless it is told otherwise. Pillar must leave some free for returns. */
const WIDTHS = { slow: 3, quick: 8 };

export type Lane = keyof typeof WIDTHS;

function endpoint(host: string, port: number): string {
  return `tcp://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

const common = (host: string): object => ({
  linger: 0,
  ipv6: host.includes(":"),
  maxMessageSize: 2 * MAX_MESSAGE_BYTES,
  tcpKeepalive: 1,
});

/** One request a socket at a time, over a few sockets. */
export class Requests {
  private readonly lanes = { slow: new Limiter(WIDTHS.slow), quick: new Limiter(WIDTHS.quick) };
  private readonly idle: Request[] = [];
  private readonly all = new Set<Request>();
  private closedFor?: string;

  constructor(
    readonly address: MasterAddress,
    private readonly timeoutSeconds: number,
  ) {}

  /** `message` is made when its turn comes, since it carries the time. */
  ask(lane: Lane, message: () => unknown): Promise<Value> {
    return this.lanes[lane].run(async () => {
      if (this.closedFor !== undefined) throw new LinkDownError(this.closedFor);
      const frame = pack(message());
      if (frame.length > MAX_MESSAGE_BYTES)
        throw new TooLargeError(`a message may have at most ${MAX_MESSAGE_BYTES / 2 ** 20} MiB`);
      return unpack(await this.exchange(frame));
    });
  }

  close(reason: string): void {
    this.closedFor ??= reason;
    for (const socket of this.all) socket.close();
    this.all.clear();
  }

  private async exchange(frame: Buffer): Promise<Buffer> {
    const socket = this.idle.pop() ?? this.open();
    let trouble = "nothing answers there; is salt-master running?";
    try {
      await socket.send(frame);
      trouble = `it gave no reply within ${this.timeoutSeconds} s`;
      const [reply = Buffer.alloc(0)] = await socket.receive();
      this.idle.push(socket);
      return reply;
    } catch (error) {
      // A socket that has missed a reply cannot send again.
      if (this.all.delete(socket)) socket.close();
      throw new LinkDownError(this.closedFor ?? (codeOf(error) === "EAGAIN" ? trouble : messageOf(error)));
    }
  }

  private open(): Request {
    const { host, port } = this.address;
    const socket = new Request({
      ...common(host),
      immediate: true,
      sendTimeout: CONNECT_MS,
      receiveTimeout: this.timeoutSeconds * 1000,
    });
    this.all.add(socket);
    socket.connect(endpoint(host, port));
    return socket;
  }
}

export interface Listener {
  /** The next frame waits for it. It must not reject. */
  frame(bytes: Buffer): Promise<void>;
  lost(): void;
}

/** The jobs of one master. It reconnects by itself, so a job that is sent just after a restart is not missed. */
export class Subscription {
  private readonly socket: Subscriber;
  private isUp = false;
  private readonly waiting = new Set<() => void>();

  constructor(
    readonly address: MasterAddress,
    listener: Listener,
  ) {
    this.socket = new Subscriber({
      ...common(address.host),
      ...HEARTBEAT,
      reconnectInterval: 100,
      receiveHighWaterMark: 10_000,
    });
    this.socket.events.on("handshake", () => {
      this.isUp = true;
      for (const resume of this.waiting) resume();
    });
    this.socket.events.on("disconnect", () => {
      const wasUp = this.isUp;
      this.isUp = false;
      if (wasUp && !this.socket.closed) listener.lost();
    });
    this.socket.subscribe();
    this.socket.connect(endpoint(address.host, address.port));
    void this.read(listener);
  }

  connected(): Promise<void> {
    if (this.isUp) return Promise.resolve();
    return new Promise((resolve, reject) => {
      const settle = (): void => {
        clearTimeout(timer);
        this.waiting.delete(settle);
        if (this.isUp) resolve();
        else reject(new LinkDownError(`its publish port, ${this.address.port}, does not answer`));
      };
      const timer = setTimeout(settle, CONNECT_MS);
      this.waiting.add(settle);
    });
  }

  close(): void {
    this.socket.close();
  }

  private async read(listener: Listener): Promise<void> {
    while (!this.socket.closed) {
      try {
        // With zmq_filtering, a topic comes first.
        await listener.frame((await this.socket.receive()).at(-1) as Buffer);
      } catch (error) {
        if (!this.socket.closed) log.warning(`A job could not be received: ${messageOf(error)}`);
      }
    }
  }
}
