import type { KeyRule, Dialect } from "./dialect.ts";
import { HeldLine } from "./held-line.ts";
import type { LineFault } from "./held-line.ts";
import { errorIn } from "./input.ts";
import type { SendOptions } from "./input.ts";
import { LONGEST_PROMPT, parsePrompt, ReplyLines } from "./reply-lines.ts";
import type { Prompt, FinalPrompt } from "./reply-lines.ts";
import { TypedAhead } from "./typed-ahead.ts";
import type { AheadState } from "./typed-ahead.ts";

export interface CliRequest extends Pick<
  SendOptions,
  "ahead" | "body" | "invitation" | "isConfig" | "shownAs"
> {
  /** A command, an answer that the device may not echo, or nothing, to wait for the first prompt. */
  input?: string | { answer: string; withEnter: boolean };
  /** In seconds. */
  timeout: number;
  /** The questions that the caller is ready to answer. */
  expect?: RegExp[];
  /** How many bytes the last reply to each of a user's commands had. A prompt just there is believed at once. */
  sizes?: Map<string, number>;
  /** Nothing depends on its reply, so the prompt alone will do, with no echo. */
  isSetUp?: boolean;
}

/** What to do if the device stays silent for `after` quiet periods. */
export type ExchangeStep = { after: number } & (
  | { action: "finish"; rest: FinalPrompt }
  | { action: "test"; text: string; lines: number }
  | { action: "page" | "page again" | "greet"; rule: KeyRule }
  | { action: "clear"; length: number }
  | { action: "type text"; announced: boolean }
  | { action: "hand over" | "refuse question" | "refuse text" }
  | { action: "enter" }
  | { action: "probe" }
  | { action: "finish all"; prompt: Prompt }
  | { action: "wipe"; fault: LineFault }
  | { action: "withdraw"; fault: LineFault; isWiped: boolean }
);

const [NOW, BRIEFLY, HALF_QUIET, QUIET, LONG] = [0, 0.1, 0.5, 1, 3];
/** A longer reply comes in many packets, and one may end just where the output quotes the prompt. */
const SHORT_REPLY = 4096;
const MOST_SIZES = 100;
const ONE_WORD = /^\s*[a-z][\w-]*( +\d+)? *(\||$)/i;
const DO_ONE_WORD = /^\s*do +[a-z][\w-]*( +\d+)? *(\||$)/i;

/**
 * Decides where one reply ends. Enter, which a real prompt answers with itself, could also answer a question
 * that is still on its way. So it is pressed only during the login and after a command that only shows; after any
 * other command, silence decides.
 */
export class CliExchange {
  readonly reading: ReplyLines;
  readonly body: string[];
  bytes = 0;
  /** Whether the body has been started, and whether the device had asked for it. */
  typing: { announced: boolean } | undefined;
  /** What stood on the screen when Enter was last pressed, and after how much. */
  tested: { text: string; lines: number; bytes: number; prompt?: Prompt } | undefined;
  greetedAfter = -1;
  /** The pager that this reply has met. */
  pagedWith: KeyRule | undefined;
  /** A line of config that is entered only once its echo has been seen. */
  held: HeldLine | undefined;
  /** It reads the output in place of `reading`, if more than one line was typed. */
  readonly ahead: TypedAhead | undefined;
  readonly #isLogin: boolean;

  /** `name` is the device's, and `prompt` the last that it showed. */
  constructor(
    readonly request: CliRequest,
    private readonly dialect: Dialect,
    private readonly name: string | undefined,
    private readonly prompt: Prompt | undefined,
  ) {
    const { input, body = [] } = request;
    this.body = body.toReversed();
    const typed = typeof input === "object" ? null : input;
    // Its log lines may be all that it prints.
    const mayBeAlias =
      request.sizes !== undefined && (this.#isConfiguring ? DO_ONE_WORD : ONE_WORD).test(typed ?? "");
    this.reading = new ReplyLines(dialect, prompt?.text ?? "", typed, mayBeAlias);
    this.#isLogin = input === undefined;
    if (request.isConfig && typed) this.held = HeldLine.ifNeeded(typed, dialect);
    if (typed && request.ahead?.length)
      this.ahead = new TypedAhead([typed, ...request.ahead], dialect, prompt!, (each) => this.isOwn(each));
  }

  get #mayPressEnter(): boolean {
    const { input, body } = this.request;
    if (typeof input !== "string" || body?.length) return this.#isLogin;
    return this.dialect.shows.test(input) && !isChange(this.prompt?.mode.changes ?? [], input);
  }

  /** Whether the output is of a kind that may well hold a copy of the prompt: a log, a file or a banner. */
  get #mayQuotePrompt(): boolean {
    const { input } = this.request;
    if (this.bytes > SHORT_REPLY || this.reading.quotesPrompt) return true;
    // A setting such as "type echo" prints nothing.
    const isSetting = this.#isConfiguring && !this.#mayPressEnter && this.reading.lines.length === 0;
    return typeof input === "string" && !isSetting && this.dialect.printsText.test(input);
  }

  get #isConfiguring(): boolean {
    return this.prompt?.mode.leave !== undefined;
  }

  isOwn({ name, mode }: Prompt): boolean {
    return name === this.name || (mode.shortensName && this.name?.startsWith(name) === true);
  }

  /** `tail` is the unfinished line. */
  next(tail: string): ExchangeStep | undefined {
    if (this.ahead) return stepFor(this.ahead.state(tail));
    if (this.held) return this.#beforeEnter(this.held, tail);
    if (!this.reading.begun) return this.#withoutEcho(tail);
    const rest = this.reading.rest(tail);
    if (this.typing && this.body.length > 0) {
      if (rest && this.isOwn(rest.prompt)) return { after: NOW, action: "refuse text" };
      return { after: NOW, action: "type text", announced: this.typing.announced };
    }
    if (rest && (this.isOwn(rest.prompt) || this.#isRepeated(rest))) return this.#atOwnPrompt(rest);
    return this.#atRequest(tail) ?? (rest ? this.#atStrangePrompt(rest) : this.#atNoPrompt(tail));
  }

  #withoutEcho(tail: string): ExchangeStep | undefined {
    const prompt = this.request.isSetUp ? parsePrompt(this.dialect, tail) : undefined;
    if (!prompt || !this.isOwn(prompt)) return undefined;
    return { after: LONG, action: "finish", rest: { prompt, after: 0, times: 1 } };
  }

  #beforeEnter(held: HeldLine, tail: string): ExchangeStep {
    if (held.fault) {
      const isWiped = tail.trimEnd() === this.prompt?.text;
      return { after: isWiped ? BRIEFLY : LONG, action: "withdraw", fault: held.fault, isWiped };
    }
    const { verdict } = held;
    if (verdict === "whole") return { after: held.endsInHelpKey ? HALF_QUIET : NOW, action: "enter" };
    // Some devices echo nothing before Enter.
    if (verdict === "unclear") return { after: this.bytes > 0 ? LONG : 2 * LONG, action: "enter" };
    return { after: LONG, action: "wipe", fault: verdict };
  }

  #isRepeated({ prompt, times, after }: FinalPrompt): boolean {
    const { tested } = this;
    if (tested?.prompt?.name !== prompt.name || tested.prompt.mode !== prompt.mode) return false;
    // The first time, it may have stood at the end of the output's last line.
    return (
      times > 1 || (after === tested.lines + 1 && this.reading.lines[tested.lines]!.trimEnd() === tested.text)
    );
  }

  /** It may be a copy in the output, at which a packet happens to end. */
  #atOwnPrompt(rest: FinalPrompt): ExchangeStep | undefined {
    const { input, sizes } = this.request;
    const finish = (after: number): ExchangeStep => ({ after, action: "finish", rest });
    if (this.#isRepeated(rest)) return finish(NOW);
    const isLikely = this.#mayQuotePrompt;
    if (!isLikely && (typeof input !== "string" || sizes?.get(input) === this.bytes)) return finish(NOW);
    if (this.#mayPressEnter) return this.#test(NOW, rest.prompt.text, rest.after);
    if (isLikely) return finish(QUIET);
    // It may be an alias for a show command, unless it was refused, printed nothing or led to another mode.
    const { lines } = this.reading;
    const mayBeAlias =
      sizes && rest.prompt.mode === this.prompt?.mode && lines.some(Boolean) && !errorIn(lines, this.dialect);
    return finish(mayBeAlias ? HALF_QUIET : NOW);
  }

  /** Once the reply is over. */
  noteSize(): void {
    const { input, sizes } = this.request;
    if (!sizes || typeof input !== "string") return;
    if (sizes.size >= MOST_SIZES && !sizes.has(input)) sizes.clear();
    sizes.set(input, this.tested?.bytes ?? this.bytes);
  }

  /** A pager, or a question that the caller or the dialect has an answer to. */
  #atRequest(tail: string): ExchangeStep | undefined {
    const { dialect, reading, request } = this;
    const end = tail.slice(-LONGEST_PROMPT);
    const pager = dialect.pagers.find(({ match }) => match.test(end));
    if (pager) return { after: NOW, action: "page", rule: pager };
    const asked = (pattern: RegExp): boolean =>
      end.search(pattern) >= 0 || end.trimEnd().search(pattern) >= 0;
    if (end !== "" && request.expect?.some(asked)) return { after: BRIEFLY, action: "hand over" };
    if (this.#isLogin && this.greetedAfter < reading.lines.length) {
      const last = end.trim() === "" ? this.#lastLine() : end;
      const rule = dialect.greetings.find(({ match }) => match.test(last));
      if (rule) return { after: last === end ? BRIEFLY : QUIET, action: "greet", rule };
    }
    const invitation = request.invitation ?? dialect.asksForText;
    if (this.body.length > 0 && reading.lines.slice(-4).some((line) => invitation?.test(line)))
      return { after: NOW, action: "type text", announced: true };
    return undefined;
  }

  #atStrangePrompt(rest: FinalPrompt): ExchangeStep | undefined {
    const { text, name } = rest.prompt;
    if (this.#mayPressEnter) return this.#test(this.#isLogin ? BRIEFLY : QUIET, text, rest.after);
    const { input } = this.request;
    const isRenamed = typeof input === "string" && input.trim().split(/\s+/).slice(1).at(-1) === name;
    return { after: isRenamed ? BRIEFLY : LONG, action: "finish", rest };
  }

  #atNoPrompt(tail: string): ExchangeStep | undefined {
    const { dialect, prompt, reading } = this;
    const text = tail.trimEnd();
    const isQuestion = (line: string): boolean => dialect.question.test(line.slice(-LONGEST_PROMPT));
    // In a show command or a banner, it is more likely text that has paused.
    if (isQuestion(text)) {
      const action = this.request.isConfig ? "hand over" : "refuse question";
      return { after: this.#mayPressEnter ? LONG : QUIET, action };
    }
    if (prompt && text.endsWith(prompt.text)) {
      if (this.#mayPressEnter) return this.#test(QUIET, text, reading.lines.length);
      const lastLine = text.slice(0, -prompt.text.length);
      const rest = { prompt, after: reading.lines.length, times: 1, lastLine };
      return { after: LONG, action: "finish", rest };
    }
    if (this.body.length > 0 && !this.request.invitation)
      return { after: LONG, action: "type text", announced: false };
    // Some devices put a command that they refused back at the prompt, to be mended.
    const typed = typeof this.request.input === "string" ? this.request.input.trim() : undefined;
    const isPutBack =
      prompt && text.startsWith(prompt.text) && text.slice(prompt.text.length).trim() === typed;
    if (isPutBack && errorIn(reading.lines, dialect))
      return { after: BRIEFLY, action: "clear", length: tail.length - tail.lastIndexOf(typed) };
    // Output may have been drawn over the pager's mark.
    if (this.pagedWith?.send === " " && this.#mayPressEnter && text !== "")
      return { after: LONG, action: "page again", rule: this.pagedWith };
    // Some devices show no prompt until a key is pressed.
    const needsKey = this.#isLogin && !this.tested && text === "" && !isQuestion(this.#lastLine());
    return needsKey ? this.#test(LONG, "", reading.lines.length) : undefined;
  }

  #test(after: number, text: string, lines: number): ExchangeStep | undefined {
    const isDone = this.tested?.text === text && this.tested.lines === lines;
    return isDone ? undefined : { after, action: "test", text, lines };
  }

  noteTest(text: string, lines: number): void {
    this.tested = { text, lines, bytes: this.bytes, prompt: parsePrompt(this.dialect, text) ?? this.prompt };
  }

  /** The reply's lines, once it has ended. */
  output({ prompt, after, lastLine }: FinalPrompt): string[] {
    const { lines } = this.reading;
    // A short last line with no line break may have passed for the start of the prompt.
    const first = lines[after]?.trimEnd();
    if (first !== prompt.text && first?.endsWith(prompt.text))
      lastLine ??= first.slice(0, -prompt.text.length);
    lines.length = after;
    // Output that ended without a line break had the prompt joined to it.
    const last = lines.at(-1)?.trimEnd();
    if (last !== undefined && last === this.tested?.text && last.endsWith(prompt.text))
      lines[lines.length - 1] = last.slice(0, -prompt.text.length);
    if (lastLine !== undefined) lines.push(lastLine);
    while (lines.length > 0 && this.dialect.abovePrompt?.test(lines.at(-1)!)) lines.pop();
    return lines;
  }

  #lastLine(): string {
    const line = this.reading.lines.slice(-8).findLast((each) => each.trim() !== "");
    return line?.trimEnd().slice(-LONGEST_PROMPT) ?? "";
  }
}

function stepFor(state: AheadState | undefined): ExchangeStep | undefined {
  if (state?.kind === "done") return { after: NOW, action: "finish all", prompt: state.prompt };
  return state && { after: LONG, action: state.kind === "probe" ? "probe" : "refuse question" };
}

/** Some systems take several commands on a line, with ";" between them. */
export function isChange(changes: RegExp[], command: string): boolean {
  const changesBy = (part: string): boolean => part !== "" && changes.some((pattern) => pattern.test(part));
  if (changesBy(command.trim())) return true;
  const unquoted = /[";]/.test(command) ? command.replace(/"[^"]*"/g, '""').split(";") : [];
  return unquoted.some((part) => changesBy(part.trim()));
}
