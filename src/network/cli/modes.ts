// Which mode a session is in, and how it gets back to that of its login.
import { CommandError } from "../../base/errors.ts";
import type { Channel } from "../../transport/cli/channel.ts";
import type { Mode } from "../../transport/cli/dialect.ts";
import { isChange } from "../../transport/cli/exchange.ts";
import type { SendOptions } from "../../transport/cli/input.ts";
import { SessionPosition } from "../../transport/cli/position.ts";
import { Privilege } from "../../transport/cli/privilege.ts";
import type { PrivilegeOptions } from "../../transport/cli/privilege.ts";
import { parsePrompt } from "../../transport/cli/reply-lines.ts";
import type { Prompt } from "../../transport/cli/reply-lines.ts";
import { sendLine } from "../../transport/cli/send.ts";
import type { SentLine } from "../../transport/cli/send.ts";
import { MOST_READINGS, wholeReply } from "../../transport/cli/whole-reply.ts";
import type { Platform } from "../platform/index.ts";

export interface CliReply {
  command: string;
  /** Without the echo, the prompt, pager marks and unsolicited log lines. */
  output: string;
  /** The prompt that ended it. */
  prompt: string;
}

export interface SendReply extends CliReply {
  /** The name of the platform's mode that the prompt shows. */
  mode: string;
  /** The device's error, if it printed one. */
  refusal?: string;
  /** The refusal is Brine's own, and cannot be a notice: the line was cut, or met a question that nothing answers. */
  isWithdrawn?: boolean;
  /** After lines that were typed ahead: one for each line, or none if they could not be matched. */
  replies?: SendReply[];
}

const DEEPEST_MODE = 8;

/** Sends lines, and follows where each leaves the session. */
export class SessionModes {
  /** From the end of the login. */
  position: SessionPosition | undefined;
  /** How many lines were sent that do more than show. */
  activity = 0;
  /** Is told of each reply. */
  listener: ((reply: SendReply) => void) | undefined;
  readonly #privilege: Privilege;

  constructor(
    private readonly channel: Channel,
    public rules: Platform,
    credentials: PrivilegeOptions,
    private readonly timeout: number,
  ) {
    this.#privilege = new Privilege(channel, credentials, timeout);
    channel.masker.follow(rules.backup);
  }

  get mode(): Mode {
    return this.channel.prompt!.mode;
  }

  async logIn(timeout: number): Promise<void> {
    await this.channel.exchange({ timeout });
    if (!this.mode.mayLogIn) await this.#leaveModes();
    await this.#privilege.gain();
    // A refusal is no reason to give up: an account that may not turn paging off is paged.
    for (const input of this.rules.onOpen)
      await this.channel.exchange({ input, timeout: this.timeout, isSetUp: true });
    this.position = new SessionPosition(this.channel.prompt!);
  }

  async send(command: string, options: SendOptions = {}, sizes?: Map<string, number>): Promise<SendReply> {
    const { channel, rules } = this;
    const onlyShows = rules.shows.test(command) && !isChange(this.mode.changes, command);
    if (!onlyShows && command !== rules.probe && command !== "") this.activity++;
    const timeout = options.timeout ?? this.timeout;
    const send = (): Promise<SentLine> => sendLine(channel, command, { ...options, timeout }, sizes);
    const sent = await ((options.mustBeWhole ?? onlyShows) ? wholeReply(send) : send());
    if (!sent) {
      throw new CommandError(
        `log messages broke into the reply to ${channel.quote(options.shownAs ?? command)} ${MOST_READINGS} times, ` +
          "and may have split its lines. Turn off logging to this console or terminal",
      );
    }
    if (!sent.replies) return this.#note(command, sent, channel.prompt!);
    const commands = [command, ...options.ahead!];
    const replies = sent.replies.map(({ prompt, ...each }, at) => this.#note(commands[at]!, each, prompt));
    return { ...(replies.at(-1) ?? this.#note(command, sent, channel.prompt!)), replies };
  }

  #note(command: string, sent: SentLine, prompt: Prompt): SendReply {
    const { rules } = this;
    const { lines, questions, refusal, isWithdrawn } = sent;
    // Without a terminal, each command starts afresh.
    if (rules.terminal) this.position?.follow(rules, { command, lines, questions, prompt });
    const output = lines.join("\n");
    const verdict = isWithdrawn ? { refusal, isWithdrawn } : { refusal };
    const reply = { command, output, prompt: prompt.text, mode: prompt.mode.name, ...verdict };
    this.listener?.(reply);
    return reply;
  }

  refused(command: string, refusal: string): CommandError {
    const reason = this.channel.masker.command(refusal);
    return new CommandError(`the device answered ${this.channel.quote(command)} with: ${reason}`);
  }

  /** A sync may have changed the platform's file. One that no longer knows the prompt waits for a login. */
  follow(platform: Platform): void {
    const prompt = platform !== this.rules && parsePrompt(platform, this.channel.prompt!.text);
    if (!prompt) return;
    this.rules = this.channel.dialect = platform;
    this.channel.masker.follow(platform.backup);
    this.channel.prompt = prompt;
    if (this.position!.isAtLogin) this.position = new SessionPosition(prompt);
  }

  /** Only modes and privilege can be put right from within. No secret is typed at a host that may be another. */
  async returnToLogin(): Promise<void> {
    const position = this.position!;
    await this.#leaveModes();
    if (!position.isOnOwnDevice || !position.isPrivileged || !this.mode.enable) return;
    await this.#privilege.regain();
    const prompt = this.channel.prompt!;
    position.follow(this.rules, { command: "enable", lines: [], questions: [], prompt });
  }

  async #leaveModes(): Promise<void> {
    for (let depth = 0; this.mode.leave !== undefined && !this.position?.looksAsAtLogin; depth++) {
      const { leave, name } = this.mode;
      const before = this.channel.prompt!.text;
      const { refusal, prompt } = await this.send(leave);
      if (prompt !== before && depth < DEEPEST_MODE) continue;
      throw refusal ? this.refused(leave, refusal) : new CommandError(`the device stayed in ${name} mode`);
    }
  }
}
