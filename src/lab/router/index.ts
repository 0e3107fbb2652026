import { once } from "node:events";
import { createServer } from "node:net";
import type { AddressInfo, Server, Socket } from "node:net";
import ssh2 from "ssh2";
import type { AuthContext, Connection, KeyboardAuthContext, PublicKeyAuthContext } from "ssh2";
import { routerPorts, serveForwarding } from "./forwarding.ts";
import { gatherWrites } from "../../base/gather-writes.ts";
import { MAX_TIMER_MS } from "../../base/time.ts";
import { sharedHostKey } from "./host-key.ts";
import { IosCli } from "./ios/cli.ts";
import { serveScp } from "./scp.ts";
import { RouterTerminal } from "./terminal.ts";
import { RouterState } from "./state.ts";
import type { RouterCli, RouterFaults, RouterOptions } from "./types.ts";

export { generateKey } from "./host-key.ts";
export type { RouterFaults, RouterOptions } from "./types.ts";

/** Starts a simulated router, by default an IOS one: a real SSH server, on 127.0.0.1 only. */
export async function startRouter(
  options: RouterOptions,
  newCli = (device: RouterState): RouterCli => new IosCli(device),
): Promise<Router> {
  const router = new Router(options, newCli);
  await router.listen(options.port ?? 0);
  return router;
}

const ignore = (): void => {};

export class Router extends RouterState {
  readonly #authorizedKey: string | undefined;
  readonly #sockets = new Set<Socket>();
  readonly #listener: Server;

  constructor(
    { hostKey, authorizedKey, algorithms, ...options }: RouterOptions,
    private readonly newCli: (device: RouterState) => RouterCli,
  ) {
    super(options);
    this.#authorizedKey = authorizedKey;
    let ssh: InstanceType<typeof ssh2.Server> | undefined;
    this.#listener = createServer({ noDelay: true }, (socket) => {
      this.#sockets.add(socket);
      socket.on("error", ignore).on("close", () => this.#sockets.delete(socket));
      if (Date.now() < this.system.downUntil) return void socket.resetAndDestroy();
      if (this.faults.handshake === "silent") return void socket.resume();
      if (this.faults.handshake === "reset") return void socket.once("data", () => socket.resetAndDestroy());
      // Left alone, ssh2 polls each client every 15 s, as no router does. It cannot be told never to.
      const settings = {
        hostKeys: [hostKey ?? sharedHostKey()],
        algorithms,
        keepaliveInterval: MAX_TIMER_MS,
      };
      ssh ??= new ssh2.Server(settings, (client, { port }) => this.#serve(client, port));
      gatherWrites(socket);
      ssh.injectSocket(socket);
    });
  }

  async listen(port: number): Promise<void> {
    await once(this.#listener.listen(port, "127.0.0.1"), "listening");
    this.port = (this.#listener.address() as AddressInfo).port;
    routerPorts.add(this.port);
  }

  /** Types config at the console, where no fault, hook, count or lock applies. Gives what the router says. */
  console(...lines: string[]): string[] {
    return this.newCli(this).configureAtConsole(lines.flatMap((text) => text.split("\n")));
  }

  /** Cuts every connection, and goes on listening. */
  override dropSessions(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#listener.close(resolve));
    routerPorts.delete(this.port);
    this.dropSessions();
    this.config.confirm();
    await closed;
  }

  #serve(client: Connection, clientPort: number): void {
    const cut = (): void => {
      for (const socket of this.#sockets) if (socket.remotePort === clientPort) socket.destroy();
    };
    client.on("error", ignore);
    client.on("authentication", (attempt) => this.#authenticate(attempt));
    serveForwarding(client);
    client.on("session", (acceptSession) => {
      const session = acceptSession();
      serveScp(this, session);
      session.on("pty", (accept) => accept?.());
      session.on("shell", (accept) => {
        const channel = accept();
        const wire = {
          write: (bytes: Buffer) => void (channel.writable && channel.write(bytes)),
          logOut: () => void client.end(),
          cut,
        };
        const shell = new RouterTerminal(this, wire, this.newCli(this));
        this.sessions++;
        channel.on("error", ignore).on("close", () => {
          this.sessions--;
          shell.close();
        });
        channel.on("data", (bytes: Buffer) => shell.receive(bytes));
      });
    });
  }

  #authenticate(attempt: AuthContext): void {
    if (
      attempt.method === "none" ||
      attempt.method === "hostbased" ||
      !this.#methods().includes(attempt.method)
    ) {
      attempt.reject(this.#methods());
    } else if (attempt.method === "password") this.#decide(attempt, attempt.password === this.password);
    else if (attempt.method === "publickey") this.#checkKey(attempt);
    else this.#ask(attempt, this.faults.questions ?? ["Password: "], []);
  }

  #methods(): NonNullable<RouterFaults["methods"]> {
    return this.faults.methods ?? ["publickey", "keyboard-interactive", "password"];
  }

  #ask(attempt: KeyboardAuthContext, [question, ...later]: string[], answers: string[]): void {
    if (question === undefined) return this.#decide(attempt, answers[0] === this.password);
    attempt.prompt([{ prompt: question, echo: false }], (given) => {
      if (!Array.isArray(given)) return;
      this.answers.push(...given);
      this.#ask(attempt, later, [...answers, ...given]);
    });
  }

  #checkKey(attempt: PublicKeyAuthContext): void {
    const key = ssh2.utils.parseKey(this.#authorizedKey ?? "");
    if (key instanceof Error || !key.getPublicSSH().equals(attempt.key.data))
      return this.#decide(attempt, false);
    // With no signature, the client only asks whether this key would do.
    if (!attempt.signature || !attempt.blob) return attempt.accept();
    this.#decide(attempt, key.verify(attempt.blob, attempt.signature, attempt.hashAlgo) === true);
  }

  #decide(attempt: AuthContext, proved: boolean): void {
    if (proved && attempt.username === this.username) {
      this.logins++;
      attempt.accept();
    } else {
      this.refusals++;
      attempt.reject(this.#methods());
    }
  }
}
