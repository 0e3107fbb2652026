import { setTimeout as sleep } from "node:timers/promises";
import type { RouterState } from "./state.ts";
import type { RouterCli, RouterResponse, ScriptedReply } from "./types.ts";

export interface RouterChannel {
  write(bytes: Buffer): void;
  logOut(): void;
  cut(): void;
}

const COMMANDS_KEPT = 10_000;
const WIDTH = 80;
const LOG_LINE = "*Mar  1 00:12:44.071: %LINK-3-UPDOWN: Interface GigabitEthernet2, changed state to down";
const PAGER = { marker: " --More-- ", erase: `${"\b".repeat(9)}${" ".repeat(9)}${"\b".repeat(9)}\b` };
const ANSI_PAGER = { marker: "\x1b[7m--More--\x1b[m\x07", erase: "\r\x1b[K" };

/** The terminal side of a session: echo, line editing, the pager and questions. Text is bytes, one a character. */
export class RouterTerminal {
  #input = "";
  /** Input that came with a line, and that the terminal driver has yet to echo. */
  #unechoed = "";
  #line = "";
  #output = "";
  #afterReturn = false;
  #busy = false;
  /** Takes the next key, when the router waits for one in place of a line. */
  #onKey: ((key: string) => void) | undefined;
  /** Takes the next line, in place of the router's commands. */
  #onLine: ((line: string) => void) | undefined;
  #isSecret = false;
  /** A command that has been received, and that a hook or a delay holds back. */
  #held: string | undefined;

  constructor(
    private readonly device: RouterState,
    private readonly wire: RouterChannel,
    private readonly cli: RouterCli,
  ) {
    const { banner, pressAnyKey } = device.faults;
    this.#output = `\r\n${banner === undefined ? "" : `${linesOf(banner).join("\r\n")}\r\n`}`;
    if (pressAnyKey) this.#askKey("Press any key to continue", () => this.#finish([""]));
    else this.#finish([]);
    this.#flush();
  }

  close(): void {
    if (this.#held !== undefined) this.cli.run(this.#held);
    this.#held = undefined;
    this.cli.leaveConfig();
  }

  receive(bytes: Buffer): void {
    const text = bytes.toString("latin1");
    this.#input += text;
    if (this.device.faults.earlyEcho)
      this.#unechoed = text.replace(/^[^\n]*\n?/, "").replaceAll("\n", "\r\n");
    this.#work();
  }

  #work(): void {
    let at = 0;
    while (at < this.#input.length && !this.#busy) this.#press(this.#input.charAt(at++));
    this.#input = this.#input.slice(at);
    this.#flush();
  }

  #press(key: string): void {
    const secondHalfOfEnter = key === "\n" && this.#afterReturn;
    this.#afterReturn = key === "\r";
    if (secondHalfOfEnter) return;
    const onKey = this.#onKey;
    this.#onKey = undefined;
    if (onKey) onKey(key);
    else if (key === "\r" || key === "\n") this.#enter();
    else if (key === "\x04" && this.cli.takesText) this.#show(this.cli.run(key));
    else if (key === "\x16") this.#onKey = (quoted) => this.#type(quoted);
    else if (key === "\x03" || key === "\x1a") this.#interrupt(key);
    else if (key === "\b" || key === "\x7f") this.#erase(1);
    else if (key === "\x15" || key === "\x18") this.#erase(this.#line.length);
    else if (key === "?" && !this.cli.takesText && !this.#onLine) this.#help();
    else if (key >= " ") this.#type(key);
  }

  #type(key: string): void {
    if (this.#line.length >= this.cli.lineLimit) return void (this.#output += "\x07");
    this.#line += key;
    if (!this.#isSecret)
      this.#output += this.#echo(key < " " ? `^${String.fromCharCode(key.charCodeAt(0) + 64)}` : key);
  }

  #erase(count: number): void {
    if (!this.#isSecret) this.#output += "\b \b".repeat(Math.min(count, this.#line.length));
    this.#line = this.#line.slice(0, Math.max(0, this.#line.length - count));
  }

  /** The question mark is not kept, and the line is offered again without it. */
  #help(): void {
    this.#finish(["?", "LINE    <cr>", ""]);
    this.#output += this.#line;
  }

  #interrupt(key: string): void {
    const wasAsking = this.#onLine !== undefined;
    this.#takeLine();
    this.#finish(["", ...(wasAsking ? [] : this.cli.interrupt(key))]);
  }

  #echo(key: string): string {
    const room = WIDTH - this.cli.prompt.length;
    const { longEcho } = this.device.faults;
    if (longEcho === "wrap" && (this.#line.length - room) % WIDTH === 0) return `${key} \b`;
    if (longEcho !== "scroll" || this.#line.length <= room) return key;
    return `${"\b".repeat(room)}$${this.#line.slice(1 - room)}`;
  }

  #takeLine(): string {
    const text = Buffer.from(this.#line, "latin1").toString();
    [this.#line, this.#onLine, this.#isSecret] = ["", undefined, false];
    return text;
  }

  #enter(): void {
    const [onLine, text] = [this.#onLine, this.#takeLine()];
    this.#output += `\r\n${this.#unechoed}`;
    this.#unechoed = "";
    if (onLine) onLine(text);
    else if (this.cli.takesText) this.#show(this.cli.run(text));
    else this.#receiveCommand(text);
  }

  #receiveCommand(command: string): void {
    const { commands, faults, counts } = this.device;
    if (command === "") return this.#run(command);
    if (commands.push(command) > COMMANDS_KEPT) commands.shift();
    const waits = [faults.onCommand?.(command)];
    if (this.cli.isConfig(command)) {
      counts.configLines++;
      waits.push(
        faults.onConfigLine?.(command, counts.configLines),
        faults.lineDelayMs && sleep(faults.lineDelayMs),
      );
    }
    if (waits.some((wait) => wait instanceof Promise)) void this.#hold(command, Promise.all(waits));
    else this.#run(command);
  }

  async #hold(command: string, wait: Promise<unknown>): Promise<void> {
    [this.#busy, this.#held] = [true, command];
    await wait;
    if (this.#held === undefined) return;
    [this.#busy, this.#held] = [false, undefined];
    this.#run(command);
    this.#work();
  }

  #run(command: string): void {
    const { faults } = this.device;
    if (command === faults.dropOn) return this.#stop(() => this.wire.cut());
    const reply =
      faults.replies && Object.hasOwn(faults.replies, command) ? faults.replies[command] : undefined;
    if (reply !== undefined) return void this.#reply(typeof reply === "function" ? reply() : reply);

    this.#show(this.cli.run(command));
  }

  #show(outcome: RouterResponse): void {
    if (outcome === "log out") this.#stop(() => this.wire.logOut());
    else if (outcome === "ask password") this.#askEnablePassword(3);
    else if ("question" in outcome) {
      this.#askKey(outcome.question.replaceAll("\n", "\r\n"), (key) =>
        this.#finish(["", ...("y\r\n".includes(key) ? outcome.ifYes() : [])]),
      );
    } else if ("request" in outcome) {
      this.#output += outcome.request.replaceAll("\n", "\r\n");
      this.#onLine = (answer) => this.#show(outcome.onAnswer(answer));
    } else this.#page(outcome.map((line) => Buffer.from(line).toString("latin1")));
  }

  async #reply(reply: ScriptedReply | Promise<ScriptedReply>): Promise<void> {
    this.#busy = true;
    const lines = linesOf(await reply);
    this.#busy = false;
    this.#page(lines);
    this.#work();
  }

  #askEnablePassword(triesLeft: number): void {
    this.#output += "Password: ";
    this.#isSecret = true;
    this.#onLine = (secret) => {
      this.cli.privileged = secret === this.device.enablePassword;
      if (this.cli.privileged) this.#finish([]);
      else if (triesLeft > 1) this.#askEnablePassword(triesLeft - 1);
      else this.#finish(["% Bad secrets", ""]);
    };
  }

  #askKey(question: string, onKey: (key: string) => void): void {
    this.#output += question;
    this.#onKey = onKey;
  }

  #page(lines: string[], from = 0, count = this.cli.pageLength - 1): void {
    if (from === 0 && lines.length > 1 && this.device.faults.logNoise)
      lines.splice(lines.length >> 1, 0, LOG_LINE);
    if (count <= 0 || from + count >= lines.length) return this.#finish(lines.slice(from));
    const pager = this.device.faults.stuckPager ? ANSI_PAGER : PAGER;
    this.#askKey(`${lines.slice(from, from + count).join("\r\n")}\r\n${pager.marker}`, (key) => {
      this.#output += pager.erase;
      if (key === " ") this.#page(lines, from + count);
      else if (key === "\r" || key === "\n") this.#page(lines, from + count, 1);
      else this.#finish([]);
    });
  }

  #finish(lines: string[]): void {
    if (this.device.faults.flushOnError && lines.some((line) => line.startsWith("% "))) this.#input = "";
    this.#output += [...lines, this.cli.prompt].join("\r\n");
    if (this.device.faults.logNoise) this.#output += `\r\n${LOG_LINE}\r\n`;
  }

  #stop(how: () => void): void {
    this.#busy = true;
    this.#flush();
    how();
  }

  #flush(): void {
    const bytes = Buffer.from(this.#output, "latin1");
    const size = this.device.faults.packetSize ?? bytes.length;
    this.#output = "";
    for (let at = 0; at < bytes.length; at += size) this.wire.write(bytes.subarray(at, at + size));
  }
}

function linesOf(reply: ScriptedReply): string[] {
  return reply.length === 0 ? [] : Buffer.from(reply).toString("latin1").split("\n");
}
