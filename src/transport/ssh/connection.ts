import { connect, Socket } from "node:net";
import type { Duplex } from "node:stream";
import ssh2 from "ssh2";
import type { AuthHandlerMiddleware, Client, ClientChannel, NegotiatedAlgorithms, SFTPWrapper } from "ssh2";
import { AuthError, codeOf, CommandError, ConfigError, messageOf } from "../../base/errors.ts";
import { gatherWrites } from "../../base/gather-writes.ts";
import { log } from "../../base/log.ts";
import { getOrCreate } from "../../base/maps.ts";
import { chooseAlgorithms, explainMismatch, faultIn, forSsh2, unaskedFor } from "./algorithms.ts";
import { skipPrimeTest } from "./group-exchange.ts";
import { addressOf, describeKey } from "./host-keys.ts";
import type { HostKey } from "./host-keys.ts";
import type { NextMethod } from "./login.ts";
import { DEFAULT_CONNECT_TIMEOUT, DEFAULT_KEEPALIVE } from "./options.ts";
import type { SshTarget } from "./options.ts";

const CLOSE_MS = 1000;
const GREETING_PACKETS = 1000;
const NO_MORE_AUTH_METHODS = "14";

const MAX_OFFERS = 32;
const offers = new Map<string, unknown>();

/** The servers whose old algorithms have been logged. */
const reportedAsOld = new Set<string>();

/** An agent declined to sign. ssh2 reports that, and goes on to the next key or method. */
const isAgentRefusal = (error: Error & { level?: string }): boolean => error.level === "agent";

export function dialTcp({ host, port }: SshTarget): Duplex {
  const socket = connect({ host, port, noDelay: true });
  gatherWrites(socket);
  return socket;
}

export type SshRequest<T> = (done: (error?: Error | null, answer?: T) => void) => void;

/** `prefix` comes before the server's reason for a refusal. */
export function answerTo<T = void>(prefix: string, request: SshRequest<T>): Promise<T> {
  return new Promise((resolve, reject) =>
    request((error, answer) => (error ? reject(new CommandError(prefix + error.message)) : resolve(answer!))),
  );
}

/** A connection that is logged in. */
export class SshConnection {
  readonly client: Client = new ssh2.Client();
  /** Resolves, with the reason, when the connection has ended for whatever cause. */
  readonly ended: Promise<string>;
  /** Set as soon as it is known that the connection is over. */
  endReason: string | undefined;
  /** The same, if it was SSH that failed, as when keepalives go unanswered. */
  failure: string | undefined;

  constructor(private readonly socket: Duplex) {
    this.ended = new Promise((resolve) => {
      // ssh2 may report several errors, even after closing, so this listener is never removed.
      this.client.on("error", (error) => {
        if (isAgentRefusal(error)) return;
        this.failure = this.endReason ??= messageOf(error);
        socket.destroy();
      });
      socket.on("error", (error) => resolve((this.endReason ??= messageOf(error))));
      socket.on("close", () => resolve((this.endReason ??= "the device closed the connection")));
    });
  }

  get address(): string | undefined {
    return this.socket instanceof Socket ? this.socket.remoteAddress : undefined;
  }

  /** A shell on a terminal as wide as devices allow, so that little is wrapped. */
  shell(): Promise<ClientChannel> {
    const terminal = { term: "vt100", cols: 511, rows: 1000 };
    return answerTo("the device gave no shell: ", (done) => this.client.shell(terminal, done));
  }

  /** One command, with no terminal, as the account's login shell reads it. */
  exec(command: string): Promise<ClientChannel> {
    return answerTo("the host runs no commands: ", (done) => this.client.exec(command, done));
  }

  subsystem(name: string): Promise<ClientChannel> {
    return answerTo("", (done) => this.client.subsys(name, done));
  }

  /** Nothing, if the server offers no SFTP. */
  sftp(): Promise<SFTPWrapper | undefined> {
    return new Promise((resolve) => {
      this.client.sftp((error, sftp) => resolve(error ? undefined : sftp.on("error", () => {})));
    });
  }

  /** Disconnects, and does not wait long for a device that is gone. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.socket.destroy(), CLOSE_MS);
    this.client.end();
    await this.ended;
    clearTimeout(timer);
  }
}

export interface ConnectSettings {
  username: string;
  keyTypes: string[];
  /** Throws to refuse the key, which the server has by now proved that it holds. */
  verify(key: HostKey): Promise<void>;
  /** Left out, nobody logs in. */
  nextMethod?: NextMethod;
}

/** ssh2 keeps its encoded offer, of 4 KB, for later key exchanges, and never changes it. So equal offers are one. */
function shareOffer(client: Client, algorithms: object): void {
  const { _protocol: protocol } = client as unknown as { _protocol: { _offer: unknown } };
  if (offers.size >= MAX_OFFERS) offers.clear();
  protocol._offer = getOrCreate(offers, JSON.stringify(algorithms), () => protocol._offer);
}

function reportOld(target: SshTarget, agreed: NegotiatedAlgorithms): void {
  const [address, names] = [addressOf(target), unaskedFor(agreed, target)];
  if (names.length === 0 || reportedAsOld.has(address)) return;
  reportedAsOld.add(address);
  log.warning(
    `${address} offers nothing better than ${names.join(", ")}, which is weak. ` +
      "Upgrade its SSH settings, or name that under algorithms in the proxy block to accept it.",
  );
}

/** Logs in over `socket`, which is destroyed if that fails. */
export async function negotiate(
  target: SshTarget,
  socket: Duplex,
  settings: ConnectSettings,
): Promise<SshConnection> {
  const algorithms = chooseAlgorithms(target, settings.keyTypes);
  const address = addressOf(target);
  const seconds = target.connectTimeout ?? DEFAULT_CONNECT_TIMEOUT;
  const connection = new SshConnection(socket);
  const { client } = connection;
  const greeting: Buffer[] = [];
  const record = (bytes: Buffer): void => void (greeting.length < GREETING_PACKETS && greeting.push(bytes));
  let key: HostKey | undefined;
  let trusted: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;

  function explain(error: Error): Error {
    const mismatch =
      /no matching/.test(error.message) && explainMismatch(Buffer.concat(greeting), algorithms);
    if (mismatch) return new ConfigError(`${address} and Brine have ${mismatch}`);
    if (codeOf(error) === NO_MORE_AUTH_METHODS || /authentication fail/i.test(error.message))
      return new AuthError(`${address} refused the login of user ${settings.username}: ${error.message}`);
    return new CommandError(`cannot connect to ${address}: ${messageOf(error)}`);
  }

  function logIn(succeed: () => void, fail: (error: Error) => void): void {
    const late = `${address} did not complete an SSH login within ${seconds} s`;
    timer = setTimeout(() => fail(new CommandError(late)), seconds * 1000);
    const authHandler: AuthHandlerMiddleware = (allowed, _partial, attempt) => {
      (trusted ??= settings.verify(key!))
        .then(() => (settings.nextMethod ? attempt(settings.nextMethod(allowed, fail)) : succeed()))
        .catch(fail);
    };
    client.on("error", (error) => isAgentRefusal(error) || fail(explain(error))).once("ready", succeed);
    if (target.oldAlgorithms) client.once("handshake", (agreed) => reportOld(target, agreed));
    client.once("change password", () =>
      fail(new AuthError(`the password of user ${settings.username} on ${address} has expired`)),
    );
    void connection.ended.then((reason) => fail(new CommandError(`cannot connect to ${address}: ${reason}`)));
    const fault = faultIn(algorithms);
    if (fault) return fail(new ConfigError(fault));
    try {
      client.connect({
        sock: socket,
        username: settings.username,
        algorithms: forSsh2(algorithms),
        readyTimeout: 0,
        keepaliveInterval: (target.keepalive ?? DEFAULT_KEEPALIVE) * 1000,
        authHandler,
        // The first key is verified once its signature has been checked. A later exchange must show the same one.
        hostVerifier: (blob: Buffer) =>
          (key ??= describeKey(blob)).fingerprint === describeKey(blob).fingerprint,
      });
      skipPrimeTest(client);
      shareOffer(client, algorithms);
      socket.on("data", record);
      // As in OpenSSH, only silence calls for a keepalive. ssh2 has no public way to be told so.
      socket.on("data", () => (client as { _resetKA?: () => void })._resetKA?.());
    } catch (error) {
      fail(new ConfigError(`cannot connect to ${address}: ${messageOf(error)}`));
    }
  }

  try {
    await new Promise<void>(logIn);
    return connection;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
    socket.off("data", record);
    greeting.length = 0;
  }
}
