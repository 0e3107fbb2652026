import { promised } from "../../base/async/awaitable.ts";
import type { Awaitable } from "../../base/async/awaitable.ts";
import { Queue } from "../../base/async/queue.ts";
import { ArgumentError, CommandError, errorOf, messageOf } from "../../base/errors.ts";
import { codecOf } from "../../base/text.ts";
import type { Codec } from "../../base/text.ts";
import type { Mapping } from "../../base/values/value.ts";
import type { ByteStream } from "../../transport/byte-stream.ts";
import { ByteRecord } from "../../transport/bytes.ts";
import type { TextWithBytes } from "../../transport/bytes.ts";
import { CliChannel } from "../../transport/cli/channel.ts";
import type { Channel, ChannelOptions } from "../../transport/cli/channel.ts";
import { isChange } from "../../transport/cli/exchange.ts";
import { ExecChannel } from "../../transport/cli/exec-channel.ts";
import { checkInput } from "../../transport/cli/input.ts";
import type { SendOptions } from "../../transport/cli/input.ts";
import { Transcript } from "../../transport/cli/transcript.ts";
import { hasPlainEcho } from "../../transport/cli/typed-ahead.ts";
import {
  consoleUserOf,
  DEFAULT_CONNECT_TIMEOUT,
  DEFAULT_MAX_OUTPUT,
  DEFAULT_TIMEOUT,
} from "../../transport/ssh/options.ts";
import type { SshLogin } from "../../transport/ssh/options.ts";
import { readGrains } from "../platform/grains.ts";
import { findPlatform, platformNamed } from "../platform/index.ts";
import type { Platform } from "../platform/index.ts";
import { isAuto } from "../platform/names.ts";
import { pushGuard } from "../push-guard.ts";
import { checkCommand } from "../pushable.ts";
import { reportSessionMove } from "../session-moves.ts";
import { connect } from "./connect.ts";
import type { CliConnection } from "./connect.ts";
import { SessionModes } from "./modes.ts";
import type { CliReply, SendReply } from "./modes.ts";
import { admitSecrets, secretsOf } from "./options.ts";
import type { CliOptions } from "./options.ts";

export type { CliOptions, CliReply, SendReply };

export interface RunOptions extends Pick<SendOptions, "timeout" | "answers" | "keepHeading" | "mustBeWhole"> {
  /** Return what the device prints even if it is an error. */
  ignoreErrors?: boolean;
}

/** Sends one line and reads up to the next prompt. A refusal does not throw. */
export type Send = (line: string, options?: SendOptions) => Promise<SendReply>;

/** Tidies up in the mode that a caller stayed in, when another needs the session. It also names the stay. */
export type OnEvict = (send: Send) => Promise<unknown>;

/** Logs in to a device's command line. Throws `AuthError` or `ConfigError` where a retry cannot help. */
export async function openCli(options: CliOptions): Promise<CliSession> {
  const platform = isAuto(options.platform) ? undefined : findPlatform(options.platform);
  const encoding = codecOf(options.encoding);
  admitSecrets(options, encoding);
  const { sessionLog, host, port } = options;
  const transcript = sessionLog === undefined ? undefined : new Transcript(sessionLog, `${host}:${port}`);
  const start = (connection: CliConnection, seconds: number): Promise<CliSession> =>
    new CliSession(connection, encoding, options, transcript).start(seconds);
  const connecting = { options, encoding, transcript, start };
  return platform
    ? connect(connecting, platform)
    : (await import("./connect-auto.ts")).connectAuto(connecting);
}

/** One interactive shell on a device. Calls take turns. */
export class CliSession {
  /** The platform's own name, whichever alias opened the session. */
  readonly platform: string;
  readonly login: Pick<CliOptions, "host" | "port" | "username" | "transport" | "console"> &
    Pick<ByteStream, "address">;
  /** Which device this is. */
  readonly address: string;
  readonly encoding: Codec;
  /** The prompt at which the last call left the session, if that is another context, shell or host than the login's. */
  movedTo: string | undefined;
  isDryRun: CliOptions["isDryRun"];
  readonly #options: CliOptions;
  readonly #connection: CliConnection;
  readonly #channel: Channel;
  readonly #modes: SessionModes;
  readonly #replySizes = new Map<string, number>();
  readonly #queue = new Queue();
  #stay: OnEvict | undefined;
  #onLost: CliOptions["onLost"];

  constructor(
    connection: CliConnection,
    encoding: Codec,
    options: CliOptions,
    transcript: Transcript | undefined,
  ) {
    const { stream, platform: rules } = connection;
    this.platform = rules.name;
    this.login = {
      host: options.host,
      port: options.port,
      username: options.username,
      address: stream.address,
      transport: options.transport,
      console: options.console,
    };
    const user = consoleUserOf(options);
    this.address = `${user === undefined ? "" : `${user}@`}${options.host.toLowerCase()}:${options.port}`;
    this.isDryRun = options.isDryRun;
    this.#options = options;
    this.#connection = connection;
    this.encoding = encoding;
    const settings: ChannelOptions = {
      dialect: rules,
      encoding,
      maxOutput: options.maxOutput ?? DEFAULT_MAX_OUTPUT,
      secrets: secretsOf(options),
      transcript,
      checkText: (line) => this.#guard(line),
      onEnd: (reason) => {
        void stream.close();
        this.#onLost?.(reason);
      },
    };
    this.#channel =
      "exec" in stream ? new ExecChannel(stream, settings) : new CliChannel(stream.data, settings);
    this.#modes = new SessionModes(this.#channel, rules, options, options.timeout ?? DEFAULT_TIMEOUT);
    stream.onEnd((reason) => this.#channel.end(reason));
  }

  /** Its platform as the caller's code has it or, if a sync has removed that, as the session last used it. */
  get definition(): Platform {
    return platformNamed(this.platform) ?? this.#modes.rules;
  }

  get prompt(): { text: string; name: string } {
    return this.#channel.prompt!;
  }

  /** `listener` is told of each reply from now on, secrets included. */
  tap(listener: ((reply: SendReply) => void) | undefined): void {
    this.#modes.listener = listener;
  }

  get isOpen(): boolean {
    return this.#channel.endReason === undefined;
  }

  /** A serial console, by its settings or by how its login went. It takes one session at a time. */
  get isConsole(): boolean {
    return this.#connection.line?.isConsole === true;
  }

  /** Moves with each command that could have changed the device: any but a plain show. */
  get activity(): number {
    return this.#modes.activity;
  }

  async start(timeout: number): Promise<this> {
    await this.#modes.logIn(timeout);
    this.#onLost = this.#options.onLost;
    return this;
  }

  /**
   * Runs commands in order, then returns to the mode that the session logged in to. The first one that
   * the device refuses throws, and the rest are not sent. A timeout or a question with no answer ends the session.
   */
  run(commands: string[], options: RunOptions = {}): Promise<CliReply[]> {
    return promised(() => {
      for (const command of commands) {
        this.#check(command, options);
        checkCommand(command, options.answers ?? [], this.#modes.rules.shows);
      }
      return this.#inTurn(() => this.#runEach(commands, options));
    });
  }

  /**
   * Gives `work` the shell to itself, in whatever modes it enters, and then returns to the mode of the login.
   * With `stay`, it remains where `work` left it, also if that throws, and a call with the same function goes on there.
   */
  converse<T>(work: (send: Send) => Promise<T>, { stay }: { stay?: OnEvict } = {}): Promise<T> {
    return this.#inTurn(() => work(this.#send), stay);
  }

  /** Returns to the mode of the login without calling `stay`. It does nothing if that stay is over. */
  endStay(stay: OnEvict): Promise<void> {
    return this.#queue.run(() => (this.#stay === stay ? this.#leave() : undefined));
  }

  /** Throws if a line of config, with its body, could not be typed. */
  checkLine(text: string, body?: string[]): void {
    this.#check(text, { body, isConfig: true });
  }

  /** Over SSH one write arrives whole. A serial line or telnet may lose a part, and leave the rest of a line to be run. */
  get mayTypeAhead(): boolean {
    return !this.isConsole && this.login.transport !== "telnet" && this.#modes.rules.terminal;
  }

  /** Whether a line may be among those typed at once. The echo of a secret could not be kept out of the transcript. */
  takesAhead(line: string): boolean {
    return hasPlainEcho(line, this.#modes.rules) && this.#channel.masker.reply(line) === line;
  }

  /** What `read` gets from this session, with the device's own bytes for it. */
  async withBytes(read: () => Promise<string>): Promise<TextWithBytes> {
    const record = (this.#channel.record = new ByteRecord(this.encoding.decode));
    try {
      return record.withBytes(await read());
    } finally {
      this.#channel.record = undefined;
    }
  }

  /** Sends the platform's harmless command, or during a stay an empty line. Throws unless the device answers. */
  async probe(): Promise<void> {
    await this.#queue.run(() =>
      this.#stay
        ? this.#modes.send("")
        : this.#takeTurn(() => this.#modes.send(this.#modes.rules.probe, { mustBeWhole: false })),
    );
  }

  logsInWith(password: string): boolean {
    return password === this.#options.password;
  }

  /** A second session, logged in as this one was. The caller closes it. */
  async openAnother(): Promise<CliSession> {
    if (this.isConsole && this.isOpen) throw new CommandError("a console takes one session at a time");
    return openCli({ ...this.#options, onLost: undefined, beforeAuth: undefined, afterAuth: undefined });
  }

  /** Logs in again as this session did, and out. Throws if that fails. */
  async checkLogin(): Promise<void> {
    if (this.isConsole) return this.logOutAndIn([this.#options]);
    await (await this.openAnother()).close();
  }

  /** For a console, with the first of `logins` that it takes. If it takes none, this throws and the session is over. */
  logOutAndIn(logins: SshLogin[]): Promise<void> {
    return this.#inTurn(async () => {
      await this.#connection.line!.reopen(logins);
      await this.#modes.logIn(this.#options.connectTimeout ?? DEFAULT_CONNECT_TIMEOUT);
    });
  }

  /** Asks the device what the platform's `grains` section describes. */
  readGrains(): Promise<Mapping> {
    return this.#inTurn(async () => {
      if (this.#modes.position!.hasSurelyLeft)
        throw new CommandError(
          `this job has moved the session to ${this.movedTo}; read grains in another job`,
        );
      const grains = await readGrains(this.#modes.rules, (command) => this.#modes.send(command)).catch(
        (error: unknown) => {
          if (this.isOpen && this.#connection.doubtPlatform?.())
            this.#channel.end(`it no longer answers as ${this.platform} does`);
          throw error;
        },
      );
      if (isAuto(this.#options.platform)) grains.detected_platform = this.platform;
      return { ...grains, hostname: grains.hostname ?? (this.#channel.prompt!.name || null) };
    });
  }

  async close(): Promise<void> {
    this.#onLost = undefined;
    this.#channel.end("it was closed");
    await this.#connection.stream.close();
  }

  readonly #send: Send = async (command, options = {}) => {
    this.#check(command, options);
    this.#guard(command, options.shownAs);
    const { ahead = [] } = options;
    for (const line of ahead) {
      this.#check(line, {});
      this.#guard(line);
    }
    // A body is typed as the device answers, when there is no time to ask.
    if (this.#isDirectPush([command, ...ahead, ...(this.isDryRun?.() ? [] : (options.body ?? []))]))
      await pushGuard.check();
    return this.#modes.send(command, options);
  };

  async #runEach(commands: string[], options: RunOptions): Promise<CliReply[]> {
    const replies: CliReply[] = [];
    try {
      for (const command of commands) {
        this.#guard(command);
        if (this.#isDirectPush([command])) await pushGuard.check();
        const { output, prompt, refusal } = await this.#modes.send(command, options, this.#replySizes);
        if (refusal !== undefined && !options.ignoreErrors) throw this.#modes.refused(command, refusal);
        replies.push({ command, output, prompt });
      }
      return replies;
    } catch (error) {
      if (error instanceof Error && commands.length > 1)
        error.message += this.#progress(commands, replies.length);
      throw error;
    }
  }

  #inTurn<T>(work: () => Promise<T>, stay?: OnEvict): Promise<T> {
    return this.#queue.run(() => this.#takeTurn(work, stay));
  }

  async #takeTurn<T>(work: () => Promise<T>, stay?: OnEvict): Promise<T> {
    if (this.#stay && this.#stay !== stay) await this.#evict(this.#stay);
    this.#modes.follow(this.definition);
    this.#stay = stay;
    try {
      return await work();
    } finally {
      const leaving = stay ? undefined : this.#leave();
      if (leaving) await leaving;
    }
  }

  /** A stay that cannot be tidied up ends the session, so that nobody inherits what it left. */
  async #evict(onEvict: OnEvict): Promise<void> {
    await onEvict(this.#send).catch((error: unknown) => this.#channel.end(messageOf(error)));
    await this.#leave();
  }

  #leave(): Awaitable<void> {
    this.#stay = undefined;
    const position = this.#modes.position!;
    const notePlace = (): void => {
      this.movedTo = position.hasOwnConfig ? undefined : this.#channel.prompt!.text;
      if (!position.isAtLogin) reportSessionMove();
    };
    if (!this.isOpen || position.isAtLogin) return notePlace();
    const end = (error: unknown): void => this.#channel.end(messageOf(error));
    return this.#modes.returnToLogin().catch(end).then(notePlace);
  }

  #check(command: string, options: SendOptions): void {
    checkInput(this.#modes.rules, command, options);
    const { body = [], answers = [] } = options;
    const lines = [command, ...body, ...answers.map(({ send }) => send)];
    const fault = errorOf(() => lines.map((line) => /[^\x00-\x7f]/.test(line) && this.encoding.encode(line)));
    if (fault)
      throw new ArgumentError(
        `${this.#channel.quote(options.shownAs ?? command)} was not sent: ${fault.message}`,
      );
  }

  #guard(command: string, shown = command): void {
    if (this.isDryRun?.() && isChange(this.#modes.mode.changes, command)) {
      throw new CommandError(
        `this is a dry run, and ${this.#channel.quote(shown)} could change the device, so it was not sent`,
      );
    }
  }

  #isDirectPush(lines: string[]): boolean {
    return !pushGuard.isCleared() && lines.some((line) => isChange(this.#modes.mode.changes, line));
  }

  #progress(commands: string[], done: number): string {
    const list = (some: string[]): string =>
      some.map((each) => this.#channel.quote(each)).join(", ") || "none";
    return `\nAlready run: ${list(commands.slice(0, done))}. Not sent: ${list(commands.slice(done + 1))}.`;
  }
}
