import type { ClientChannel } from "ssh2";
import { ArgumentError, AuthError, CommandError, ConfigError, messageOf } from "../../data/errors.ts";
import type { Mapping } from "../../data/value.ts";
import { readGrains } from "../grains.ts";
import { findPlatform } from "../platform.ts";
import type { Mode, Platform } from "../platform.ts";
import { connectSsh, DEFAULT_CONNECT_TIMEOUT } from "../ssh.ts";
import type { SshConnection } from "../ssh.ts";
import type { CliOptions, CliReply, CliSession, RunOptions, Send } from "../types.ts";
import { Channel } from "./channel.ts";
import { encodingNamed } from "./encoding.ts";
import type { Encoding } from "./encoding.ts";

const DEFAULT_TIMEOUT = 60;
const DEFAULT_MAX_OUTPUT = 64 * 1024 * 1024;
const LONGEST_TIMEOUT = 2_000_000;
const CONTROL_CHARACTER = /[\x00-\x1f\x7f-\x9f]/;
/** Errors are looked for this far into each end of a reply. In between, such a line is quoted text: a banner, a log. */
const ERROR_LINES = 3;

export async function openCli(options: CliOptions): Promise<CliSession> {
  const platform = findPlatform(options.platform);
  const encoding = encodingNamed(options.encoding);
  if (CONTROL_CHARACTER.test(options.enableSecret ?? "")) {
    throw new ConfigError("the enable secret has a line break or another control character");
  }
  const connection = await connectSsh(options);
  const timeout = options.connectTimeout ?? DEFAULT_CONNECT_TIMEOUT;
  const impatience = setTimeout(() => void connection.close(), timeout * 1000);
  try {
    const shell = await connection.shell().finally(() => clearTimeout(impatience));
    const session = new Session(connection, shell, platform, encoding, options);
    await session.start(timeout, options.onLost);
    return session;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

class Session implements CliSession {
  readonly platform: string;
  readonly #connection: SshConnection;
  readonly #rules: Platform;
  readonly #encoding: Encoding;
  readonly #channel: Channel;
  readonly #timeout: number;
  readonly #enableSecret: string | undefined;
  #home: Mode | undefined;
  #onLost: CliOptions["onLost"];
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    connection: SshConnection,
    shell: ClientChannel,
    rules: Platform,
    encoding: Encoding,
    options: CliOptions,
  ) {
    this.platform = rules.name;
    this.#connection = connection;
    this.#rules = rules;
    this.#encoding = encoding;
    this.#timeout = options.timeout ?? DEFAULT_TIMEOUT;
    this.#enableSecret = options.enableSecret;
    this.#channel = new Channel(shell, {
      platform: rules,
      encoding,
      maxOutput: options.maxOutput ?? DEFAULT_MAX_OUTPUT,
      secrets: [options.password ?? "", options.enableSecret ?? ""].filter(Boolean),
      onEnd: (reason) => {
        void connection.close();
        this.#onLost?.(reason);
      },
    });
    // Unread, the error stream would use up the window that the output shares with it.
    shell.stderr.resume();
    shell.on("error", (error: Error) => this.#channel.end(error.message));
    shell.on("end", () => this.#channel.end("the device closed the session"));
    void connection.ended.then((reason) => this.#channel.end(reason));
  }

  get isOpen(): boolean {
    return this.#channel.endReason === undefined;
  }

  async start(timeout: number, onLost: CliOptions["onLost"]): Promise<void> {
    await this.#channel.exchange({ timeout });
    await this.#goHome();
    this.#home = this.#mode;
    // A refusal is no reason to give up: an account that may not turn paging off is paged.
    for (const input of this.#rules.onOpen) await this.#channel.exchange({ input, timeout: this.#timeout });
    this.#onLost = onLost;
  }

  async run(
    commands: string[],
    { timeout = this.#timeout, ignoreErrors }: RunOptions = {},
  ): Promise<CliReply[]> {
    for (const command of commands) this.#check(command);
    if (!(timeout > 0 && timeout <= LONGEST_TIMEOUT)) {
      throw new ArgumentError(`the timeout must be more than 0 and at most ${LONGEST_TIMEOUT} seconds`);
    }
    return this.#inTurn(async () => {
      const replies: CliReply[] = [];
      try {
        for (const command of commands) replies.push(await this.#send(command, timeout, ignoreErrors));
        return replies;
      } catch (error) {
        if (error instanceof Error && commands.length > 1)
          error.message += progress(commands, replies.length);
        throw error;
      } finally {
        // The next caller's command must not land in configuration mode.
        if (this.isOpen && this.#mode !== this.#home) {
          await this.#goHome().catch((error: unknown) => this.#channel.end(messageOf(error)));
        }
      }
    });
  }

  converse<T>(work: (send: Send) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      try {
        return await work(async (command, { timeout = this.#timeout } = {}) => {
          this.#check(command);
          const reply = await this.#send(command, timeout, true);
          return { ...reply, mode: this.#mode.name, refusal: errorIn(reply.output.split("\n"), this.#rules) };
        });
      } finally {
        if (this.isOpen && this.#mode !== this.#home)
          await this.#goHome().catch((error: unknown) => this.#channel.end(messageOf(error)));
      }
    });
  }

  async probe(): Promise<void> {
    await this.run([this.#rules.probe], { ignoreErrors: true });
  }

  readGrains(): Promise<Mapping> {
    return readGrains(this.#rules, (commands) => this.run(commands));
  }

  async close(): Promise<void> {
    this.#onLost = undefined;
    this.#channel.end("it was closed");
    await this.#connection.ended;
  }

  get #mode(): Mode {
    return this.#channel.prompt!.mode;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    // Holding the result itself would keep the last output in memory.
    this.#turn = result.then(ignore, ignore);
    return result;
  }

  #check(command: string): void {
    const { helpKey } = this.#rules;
    if (typeof command !== "string" || command.trim() === "")
      throw new ArgumentError("a command must be text, and not empty");
    if (CONTROL_CHARACTER.test(command)) {
      throw new ArgumentError(
        "a command may not have a line break or another control character; nothing was sent",
      );
    }
    if (helpKey !== undefined && command.includes(helpKey)) {
      throw new ArgumentError(
        `a command may not have "${helpKey}": the device would show help, and then run what is left. Nothing was sent`,
      );
    }
    this.#encoding.encode(command);
  }

  async #send(command: string, timeout: number, ignoreErrors = false): Promise<CliReply> {
    const { lines } = await this.#channel.exchange({ input: command, timeout });
    const refusal = ignoreErrors ? undefined : errorIn(lines, this.#rules);
    if (refusal !== undefined)
      throw new CommandError(`the device answered ${JSON.stringify(command)} with: ${refusal}`);
    return { command, output: lines.join("\n"), prompt: this.#channel.prompt!.text };
  }

  /** Leaves configuration mode, and gains privilege if there is a secret for that. */
  async #goHome(): Promise<void> {
    const { leave } = this.#mode;
    if (leave !== undefined) await this.#send(leave, this.#timeout);
    if (this.#mode.leave !== undefined)
      throw new CommandError(`the device stayed in ${this.#mode.name} mode`);
    const secret = this.#enableSecret ?? (this.#home && this.#mode !== this.#home ? "" : undefined);
    if (this.#mode.enable && secret !== undefined) await this.#enable(this.#mode.enable, secret);
  }

  async #enable({ command, question }: NonNullable<Mode["enable"]>, secret: string): Promise<void> {
    const step = { timeout: this.#timeout, expect: question };
    let response = await this.#channel.exchange({ ...step, input: command });
    if (response.asked) {
      if (secret === "") throw new AuthError("the device asks for an enable password, and no secret is set");
      response = await this.#channel.exchange({ ...step, input: { secret } });
      if (response.asked || this.#mode.enable)
        throw new AuthError("the device did not accept the enable secret");
    }
    if (this.#mode.enable) {
      throw new AuthError(
        `the device refused "${command}": ${errorIn(response.lines, this.#rules) ?? "it gave no reason"}`,
      );
    }
  }
}

function ignore(): void {}

function errorIn(lines: string[], { errors }: Platform): string | undefined {
  const printed = lines.filter((line) => line.trim() !== "");
  const ends = [...printed.slice(0, ERROR_LINES), ...printed.slice(-ERROR_LINES)];
  return ends.find((line) => errors.some((pattern) => pattern.test(line)))?.trim();
}

function progress(commands: string[], done: number): string {
  const list = (some: string[]): string =>
    some.map((command) => JSON.stringify(command)).join(", ") || "none";
  return `\nAlready run: ${list(commands.slice(0, done))}. Not sent: ${list(commands.slice(done + 1))}.`;
}
