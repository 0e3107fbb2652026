import type { Duplex } from "node:stream";
import { CommandError, SessionLostError } from "../../base/errors.ts";
import type { Codec } from "../../base/text.ts";
import type { ByteRecord } from "../bytes.ts";
import type { Dialect } from "./dialect.ts";
import { SessionMasker } from "../session-masker.ts";
import { CliExchange } from "./exchange.ts";
import type { CliRequest, ExchangeStep } from "./exchange.ts";
import type { LineFault } from "./held-line.ts";
import { END_OF_FILE, keysFor } from "./input.ts";
import { LONGEST_PROMPT, parsePrompt } from "./reply-lines.ts";
import type { Prompt } from "./reply-lines.ts";
import { Terminal } from "./terminal.ts";
import type { Transcript } from "./transcript.ts";
import type { MatchedReply } from "./typed-ahead.ts";

export interface ChannelOptions {
  dialect: Dialect;
  encoding: Codec;
  maxOutput: number;
  /** Hidden wherever the device's text is quoted. */
  secrets: string[];
  /** The unit of the silences after which a question or a strange prompt is believed. */
  quietMs?: number;
  transcript?: Transcript;
  /** Asked about each line of a body that the device has not asked for, and might run. Throws to refuse it. */
  checkText?(line: string): void;
  /** Called once, when the channel can no longer be used. */
  onEnd(reason: string): void;
}

export interface CliResponse {
  lines: string[];
  /** Where in `lines` a log line came. */
  logsAt?: number[];
  /** The expected question at which the device waits, if it is not at a prompt. */
  question?: string;
  /** Whether the device came back to its prompt without waiting for the body. */
  skippedBody?: boolean;
  /** Why a held line was not entered, and whether Ctrl-U has cleared it. */
  withdrawn?: { fault: LineFault; isWiped: boolean };
  /** How a command that had no terminal failed, whatever it printed. */
  failure?: string;
  /** After lines that were typed ahead: one for each line, or none if they could not be matched. */
  replies?: MatchedReply[];
}

/** What a session needs of its channel, with a terminal or without. */
export type Channel = Pick<
  CliChannel,
  "prompt" | "endReason" | "record" | "dialect" | "masker" | "exchange" | "end" | "quote"
>;

interface Pending {
  exchange: CliExchange;
  deadline: NodeJS.Timeout;
  silence?: NodeJS.Timeout;
  /** A wrapped or scrolled echo of a secret would escape the masking. */
  hidesEcho: boolean;
  /** The unfinished line at which Enter was pressed, until the device ends it. */
  entered?: string;
  resolve(response: CliResponse): void;
  reject(error: Error): void;
}

const QUIET_MS = 500;
const WIPE_LINE = "\x15";
const BEYOND_ASCII = /[^\x00-\x7f]/;

function isShown(pending: Pending | undefined): boolean {
  if (!pending) return true;
  const { request, reading, held } = pending.exchange;
  return request.shownAs === undefined && (!pending.hidesEcho || (reading.begun && !held));
}

/**
 * Sends one input at a time to a shell, and reads up to the device's own prompt. If it cannot tell where a
 * reply ends, it closes, so late output is never taken for the next reply.
 */
export class CliChannel {
  /** The last prompt shown. */
  prompt: Prompt | undefined;
  endReason: string | undefined;
  /** While it is set, it gets each line of output. */
  record: ByteRecord | undefined;
  /** It may be replaced between two exchanges. */
  dialect: Dialect;
  readonly masker: SessionMasker;
  #name: string | undefined;
  #pending: Pending | undefined;
  readonly #terminal = new Terminal((line) => this.#onLine(line));

  constructor(
    private readonly stream: Duplex,
    private readonly options: ChannelOptions,
  ) {
    this.masker = new SessionMasker(options.secrets);
    this.dialect = options.dialect;
    stream.on("data", (bytes: Buffer) => this.#onData(bytes)).resume();
  }

  exchange(request: CliRequest): Promise<CliResponse> {
    const { input, timeout } = request;
    return new Promise((resolve, reject) => {
      if (typeof input === "string" && this.#isAsking()) this.end("the device asked a question unprompted");
      if (this.endReason !== undefined) {
        throw new SessionLostError(
          `the session has ended (${this.endReason}), so ${this.#subject(request)} was not sent`,
        );
      }
      if (this.#pending) throw new Error("the channel is still reading the last reply");
      const exchange = new CliExchange(request, this.dialect, this.#name, this.prompt);
      const deadline = setTimeout(() => this.#timeOut(), timeout * 1000);
      const pending: Pending = (this.#pending = { exchange, deadline, hidesEcho: true, resolve, reject });
      if (input === undefined) this.#look(pending);
      else if (typeof input === "string") this.#type(pending, input, request.isConfig);
      else {
        if (input.withEnter) pending.entered = this.#terminal.tail;
        this.#press(input.answer + (input.withEnter ? this.dialect.enter : ""), "an answer");
      }
    });
  }

  /** Ends the channel, and fails the exchange in progress with `error` or else as lost. */
  end(reason: string, error?: Error): void {
    if (this.endReason !== undefined) return;
    this.endReason = reason;
    const pending = this.#takePending();
    pending?.reject(error ?? this.#lost(pending.exchange, reason));
    if (isShown(pending)) this.options.transcript?.add("<", this.masker.reply(this.#tail()));
    this.options.transcript?.add("=", `ended: ${reason}`);
    this.options.onEnd(reason);
  }

  /** A command as messages show it. */
  quote(command: string): string {
    return JSON.stringify(this.masker.command(command));
  }

  #onData(bytes: Buffer): void {
    if (this.endReason !== undefined) return;
    const { maxOutput } = this.options;
    if (this.#pending && (this.#pending.exchange.bytes += bytes.length) > maxOutput)
      return this.end(`the output passed max_output, ${maxOutput} bytes`);
    this.#pending?.exchange.held?.hear(bytes);
    this.#terminal.write(bytes);
    if (this.#pending?.entered) this.#endEnteredLine(this.#pending.entered);
    if (this.#pending) this.#look(this.#pending);
  }

  /** A device that does not echo Enter puts its next prompt on the same line. */
  #endEnteredLine(entered: string): void {
    const { tail } = this.#terminal;
    if (!tail.startsWith(entered)) return;
    const prompt = parsePrompt(this.dialect, tail.slice(entered.length).trimStart());
    const name = this.#name ?? parsePrompt(this.dialect, entered)?.name;
    if (prompt && prompt.name === name) this.#terminal.breakLine(entered.length);
  }

  #onLine(bytes: string): void {
    const pending = this.#pending;
    const line = this.#decode(bytes);
    if (isShown(pending)) this.options.transcript?.add("<", this.masker.next("<", line));
    if (!pending) return;
    pending.entered = undefined;
    const { exchange } = pending;
    if (exchange.ahead) {
      const { entered } = exchange.ahead;
      exchange.ahead.add(line);
      exchange.reading.begun = true;
      // The limit is for each line.
      if (exchange.ahead.entered > entered) pending.deadline.refresh();
      return;
    }
    const count = exchange.reading.lines.length;
    exchange.reading.add(line);
    if (exchange.reading.lines.length > count) this.record?.add(bytes);
    if (exchange.reading.ranText) return this.#take(pending, { after: 0, action: "refuse text" });
    // A log line can push the prompt up, and more may follow in the same packet.
    const step = exchange.reading.rest("") && exchange.next("");
    if (step?.action === "finish" && step.after === 0) this.#take(pending, step);
  }

  #look(pending: Pending): void {
    const { exchange } = pending;
    clearTimeout(pending.silence);
    const step = this.#terminal.isTransient ? undefined : exchange.next(this.#tail());
    if (!step) return;
    if (step.after === 0 && !step.action.startsWith("finish")) return this.#take(pending, step);
    const { bytes } = exchange;
    const act = (): unknown =>
      this.#pending === pending && exchange.bytes === bytes && this.#take(pending, step);
    // Bytes that have arrived already are read first: they may show that the reply goes on.
    const soon = (): unknown => setImmediate(act);
    if (step.after === 0) soon();
    else pending.silence = setTimeout(soon, step.after * (this.options.quietMs ?? QUIET_MS));
  }

  #take(pending: Pending, step: ExchangeStep): void {
    const { exchange } = pending;
    const { request, reading } = exchange;
    switch (step.action) {
      case "finish":
        if (!exchange.isOwn(step.rest.prompt)) this.#name = step.rest.prompt.name;
        this.prompt = step.rest.prompt;
        exchange.noteSize();
        return this.#takePending()?.resolve({
          lines: exchange.output(step.rest),
          logsAt: reading.logsAt.filter((at) => at <= step.rest.after),
          skippedBody: exchange.body.length > 0,
        });
      case "finish all":
        this.prompt = step.prompt;
        return this.#takePending()?.resolve({ lines: [], replies: exchange.ahead!.replies(step.prompt) });
      case "probe":
        exchange.ahead!.noteProbe();
        return this.#press(this.dialect.probe + this.dialect.enter, "a probe, to see if lines are waiting");
      case "enter":
        exchange.held = undefined;
        return void this.stream.write(this.dialect.enter);
      case "wipe":
        exchange.held!.fault = step.fault;
        this.#press(WIPE_LINE, "Ctrl-U, to wipe the line");
        return this.#look(pending);
      case "withdraw":
        return this.#takePending()?.resolve({ lines: [], withdrawn: step });
      case "hand over":
        return this.#takePending()?.resolve({ lines: reading.lines, question: this.#tail() });
      case "test":
        exchange.noteTest(step.text, step.lines);
        pending.entered = this.#terminal.tail;
        return this.#press(this.dialect.enter, "Enter, to test the prompt");
      case "clear":
        this.#terminal.markTransient(step.length);
        return this.#press(WIPE_LINE + this.dialect.enter, "Ctrl-U, to wipe the refused line");
      case "page again":
        exchange.pagedWith = undefined;
        return this.#press(step.rule.send, "a key for the pager");
      case "page":
        exchange.pagedWith = step.rule;
        this.#terminal.markTransient(step.rule.match.exec(this.#tail().slice(-LONGEST_PROMPT))![0].length);
        return this.#press(step.rule.send, "a key for the pager");
      case "greet":
        // The rest of the request's own line is no new request.
        exchange.greetedAfter = reading.lines.length + 1;
        return this.#press(step.rule.send, "a key for the login");
      case "type text":
        return this.#typeText(pending, step.announced);
      case "refuse question": {
        const message = `the device asked ${this.#quoteDevice(this.#tail())} after ${this.#subject(request)}`;
        const outcome = exchange.ahead ? "The" : "Nothing was answered, and the";
        const error = new CommandError(`${message}. ${outcome} session was closed`);
        return this.end("the device asked a question", error);
      }
      case "refuse text":
        return this.end(
          "the device left the free text before its last line, and may have run one line of it",
        );
    }
  }

  #typeText(pending: Pending, announced: boolean): void {
    const { exchange } = pending;
    const line = exchange.body.pop()!;
    exchange.typing = { announced };
    // The limit is for each line, and only what follows the last one counts as the reply.
    pending.deadline.refresh();
    exchange.bytes = 0;
    try {
      if (!announced) this.options.checkText?.(line);
    } catch (error) {
      return this.end("a line of free text was refused", error as Error);
    }
    if (line === END_OF_FILE) return this.#press(line, "Ctrl-D");
    exchange.reading.expectText(line);
    // Text that the device has asked for does not pass through its line editor.
    this.#type(pending, line, exchange.request.isConfig && !announced);
  }

  #type(pending: Pending, line: string, isQuoted = false): void {
    const { transcript, encoding } = this.options;
    const masked = transcript && (pending.exchange.request.shownAs ?? this.masker.next(">", line));
    pending.hidesEcho = masked !== line;
    transcript?.add(">", masked!);
    const { held, request } = pending.exchange;
    let keys = isQuoted ? keysFor(line, this.dialect) : line;
    for (const next of request.ahead ?? []) {
      transcript?.add(">", this.masker.next(">", next));
      keys += this.dialect.enter + next;
    }
    this.stream.write(encoding.encode(held ? keys : keys + this.dialect.enter));
    if (held) this.#look(pending);
  }

  #press(keys: string, what: string): void {
    this.options.transcript?.add(">", `(${what})`);
    this.stream.write(this.options.encoding.encode(keys));
  }

  /** Whether a question has come since the last prompt. A command would answer it. */
  #isAsking(): boolean {
    const { dialect } = this;
    const tail = this.#tail().trimEnd().slice(-LONGEST_PROMPT);
    return dialect.question.test(tail) && !parsePrompt(dialect, tail) && !dialect.logLine?.test(tail);
  }

  #timeOut(): void {
    const { request, reading } = this.#pending!.exchange;
    this.end(`${reading.begun ? "no prompt" : "no answer"} came within ${request.timeout} s`);
  }

  #lost({ request, reading }: CliExchange, reason: string): Error {
    const last = this.#tail().trim() || reading.lines.findLast((line) => line.trim() !== "");
    const seen =
      last && reading.begun && request.shownAs === undefined
        ? ` The device last printed ${this.#quoteDevice(last)}.`
        : "";
    if (request.input === undefined)
      return new CommandError(`the login did not reach a prompt: ${reason}.${seen}`);
    return new SessionLostError(
      `the session ended during ${this.#subject(request)}: ${reason}.${seen} The outcome is unknown, and it was not sent again`,
    );
  }

  #subject({ input, shownAs, ahead }: CliRequest): string {
    if (input === undefined) return "the login";
    if (typeof input === "string" && ahead?.length)
      return `the ${ahead.length + 1} lines from ${this.quote(input)} to ${this.quote(ahead.at(-1)!)}`;
    return typeof input === "string" ? this.quote(shownAs ?? input) : "an answer";
  }

  #quoteDevice(text: string): string {
    return JSON.stringify(this.masker.reply(text.trimEnd()).slice(-LONGEST_PROMPT));
  }

  #tail(): string {
    return this.#decode(this.#terminal.tail);
  }

  /** From bytes held one a character, as the terminal gives them. */
  #decode(bytes: string): string {
    return BEYOND_ASCII.test(bytes) ? this.options.encoding.decode(Buffer.from(bytes, "latin1")) : bytes;
  }

  #takePending(): Pending | undefined {
    const pending = this.#pending;
    clearTimeout(pending?.deadline);
    clearTimeout(pending?.silence);
    this.#pending = undefined;
    return pending;
  }
}
