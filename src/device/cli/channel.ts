import type { Duplex } from "node:stream";
import { CommandError, SessionLostError } from "../../data/errors.ts";
import type { Platform } from "../platform.ts";
import type { Encoding } from "./encoding.ts";
import { LONGEST_PROMPT, Reading } from "./reading.ts";
import type { Prompt, Rest } from "./reading.ts";
import { Terminal } from "./terminal.ts";

export interface ChannelOptions {
  platform: Platform;
  encoding: Encoding;
  maxOutput: number;
  /** Hidden wherever the device's text is quoted. */
  secrets: string[];
  /** How long the device must be silent before a question or a strange prompt is believed. */
  quietMs?: number;
  /** Called once, when the channel can no longer be used. */
  onEnd(reason: string): void;
}

export interface Request {
  /** A command, a secret that the device will not echo, or nothing, to wait for the first prompt. */
  input?: string | { secret: string };
  /** In seconds. */
  timeout: number;
  /** A question that the caller is ready to answer. */
  expect?: RegExp;
}

export interface Response {
  lines: string[];
  /** True when the device waits at the expected question, and not at a prompt. */
  asked: boolean;
}

interface Exchange {
  request: Request;
  reading: Reading;
  bytes: number;
  /** What stood on the screen when Enter was last pressed to test it. */
  tested?: string;
  testedAfter?: number;
  deadline: NodeJS.Timeout;
  quiet?: NodeJS.Timeout;
  resolve(response: Response): void;
  reject(error: Error): void;
}

const QUIET_MS = 500;
/** A longer reply comes in many packets, and one may end just where the output quotes the prompt. */
const SHORT_REPLY = 4096;

/**
 * Sends one input at a time to a shell, and reads up to the device's own prompt. Any doubt about where a
 * reply ends closes the channel, so late output is never taken for the next reply.
 */
export class Channel {
  /** The last prompt shown. */
  prompt: Prompt | undefined;
  endReason: string | undefined;
  #name: string | undefined;
  #exchange: Exchange | undefined;
  readonly #terminal = new Terminal((line) => this.#onLine(line));

  constructor(
    private readonly stream: Duplex,
    private readonly options: ChannelOptions,
  ) {
    stream.on("data", (bytes: Buffer) => this.#onData(bytes));
  }

  exchange(request: Request): Promise<Response> {
    const { input, timeout } = request;
    const { platform, encoding } = this.options;
    return new Promise((resolve, reject) => {
      if (this.endReason !== undefined) {
        throw new SessionLostError(
          `the session has ended (${this.endReason}), so ${subjectOf(request)} was not sent`,
        );
      }
      if (this.#exchange) throw new Error("the channel is still reading the last reply");
      const text = typeof input === "object" ? input.secret : input;
      if (text !== undefined) this.stream.write(encoding.encode(text + platform.enter));
      const reading = new Reading(
        platform,
        this.prompt?.text ?? "",
        typeof input === "object" ? null : input,
      );
      const deadline = setTimeout(() => this.#timeOut(), timeout * 1000);
      this.#exchange = { request, reading, bytes: 0, deadline, resolve, reject };
      if (input === undefined) this.#awaitQuiet(this.#exchange);
    });
  }

  /** Ends the channel, and fails the exchange in progress with `error` or else as lost. */
  end(reason: string, error?: Error): void {
    if (this.endReason !== undefined) return;
    this.endReason = reason;
    const exchange = this.#takeExchange();
    exchange?.reject(error ?? this.#lost(exchange, reason));
    this.options.onEnd(reason);
  }

  #onData(bytes: Buffer): void {
    if (this.endReason !== undefined) return;
    const { maxOutput } = this.options;
    if (this.#exchange && (this.#exchange.bytes += bytes.length) > maxOutput) {
      return this.end(`the output passed max_output, ${maxOutput} bytes`);
    }
    this.#terminal.write(bytes);
    if (this.#exchange) this.#look(this.#exchange);
  }

  #onLine(line: string): void {
    const exchange = this.#exchange;
    if (!exchange) return;
    exchange.reading.add(this.options.encoding.decode(line));
    this.#finishAt(exchange, exchange.reading.rest(""));
  }

  /** Decides what the unfinished line is, as far as that can be done without waiting. */
  #look(exchange: Exchange): void {
    const { request, reading } = exchange;
    const tail = this.#tail();
    const rest = reading.rest(tail);
    if (this.#finishAt(exchange, rest)) return;
    if (reading.begun && tail !== "" && tail.length <= LONGEST_PROMPT && !this.#terminal.isTransient) {
      if (request.expect?.test(tail))
        return this.#takeExchange()?.resolve({ lines: reading.lines, asked: true });
      const { pagers, greetings } = this.options.platform;
      const rules = request.input === undefined ? [...greetings, ...pagers] : pagers;
      const rule = rules.find(({ pattern }) => pattern.test(tail));
      if (rule) {
        this.#terminal.markTransient();
        this.stream.write(rule.send);
      }
    }
    if (rest && this.#name === undefined) this.#test(exchange, rest.prompt.text, rest.after);
    if (rest || tail !== "" || exchange.quiet) this.#awaitQuiet(exchange);
  }

  #finishAt(exchange: Exchange, rest: Rest | undefined): boolean {
    if (!rest) return false;
    const { name, mode, text } = rest.prompt;
    const isOwn = name === this.#name || (mode.shortensName && this.#name?.startsWith(name) === true);
    const repeated = rest.times > 1 && exchange.tested === text;
    if (!repeated && (!isOwn || exchange.bytes > SHORT_REPLY)) {
      if (isOwn) this.#test(exchange, text, rest.after);
      return false;
    }
    if (!isOwn) this.#name = name;
    const { lines } = exchange.reading;
    lines.length = rest.after;
    // Output that ended without a line break had the prompt joined to it.
    const last = lines.at(-1)?.trimEnd();
    if (last !== undefined && last === exchange.tested && last.endsWith(text)) {
      lines[lines.length - 1] = last.slice(0, -text.length);
    }
    this.prompt = rest.prompt;
    this.#takeExchange();
    exchange.resolve({ lines, asked: false });
    return true;
  }

  /** Presses Enter. A real prompt is then shown again; banner art and output are not. */
  #test(exchange: Exchange, text: string, after: number): void {
    if (exchange.tested === text && exchange.testedAfter === after) return;
    exchange.tested = text;
    exchange.testedAfter = after;
    this.stream.write(this.options.platform.enter);
  }

  #awaitQuiet(exchange: Exchange): void {
    exchange.quiet?.refresh();
    exchange.quiet ??= setTimeout(() => {
      // After a stall of this process, timers fire before waiting bytes are read.
      const { bytes } = exchange;
      setImmediate(() => this.#exchange === exchange && exchange.bytes === bytes && this.#onQuiet(exchange));
    }, this.options.quietMs ?? QUIET_MS);
  }

  #onQuiet(exchange: Exchange): void {
    const { request, reading } = exchange;
    if (!reading.begun || this.#terminal.isTransient) return;
    const tail = this.#tail().trimEnd();
    const rest = reading.rest(tail);
    if (!rest && this.options.platform.question.test(tail.slice(-LONGEST_PROMPT))) {
      const message = `the device asked ${this.#quote(tail)} after ${subjectOf(request)}`;
      const error = new CommandError(`${message}. Nothing was answered, and the session was closed`);
      this.end("the device asked a question", error);
    } else if (rest) this.#test(exchange, rest.prompt.text, rest.after);
    else if (this.prompt ? tail.endsWith(this.prompt.text) : exchange.tested === undefined)
      this.#test(exchange, tail, reading.lines.length);
  }

  #timeOut(): void {
    const { request, reading } = this.#exchange!;
    this.end(`${reading.begun ? "no prompt" : "no answer"} came within ${request.timeout} s`);
  }

  #lost({ request, reading }: Exchange, reason: string): Error {
    const last = this.#tail().trim() || reading.lines.findLast((line) => line.trim() !== "");
    const seen = last && reading.begun ? ` The device last printed ${this.#quote(last)}.` : "";
    if (request.input === undefined)
      return new CommandError(`the login did not reach a prompt: ${reason}.${seen}`);
    return new SessionLostError(
      `the session ended during ${subjectOf(request)}: ${reason}.${seen} The outcome is unknown, and it was not sent again`,
    );
  }

  #quote(text: string): string {
    const masked = this.options.secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
    return JSON.stringify(masked.slice(-LONGEST_PROMPT));
  }

  #tail(): string {
    return this.options.encoding.decode(this.#terminal.tail);
  }

  #takeExchange(): Exchange | undefined {
    const exchange = this.#exchange;
    clearTimeout(exchange?.deadline);
    clearTimeout(exchange?.quiet);
    this.#exchange = undefined;
    return exchange;
  }
}

function subjectOf({ input }: Request): string {
  if (input === undefined) return "the login";
  return typeof input === "string" ? JSON.stringify(input) : "the enable password";
}
