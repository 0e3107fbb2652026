// Several lines of config in one write. A line editor shows each after a prompt as it takes it, which tells
// the replies apart. They count only if every line was shown so, whole and in order.
import type { Dialect } from "./dialect.ts";
import { squeeze } from "./echo.ts";
import { LONGEST_PROMPT, parsePrompt } from "./reply-lines.ts";
import type { Prompt } from "./reply-lines.ts";

export interface MatchedReply {
  lines: string[];
  /** The prompt that ended it. */
  prompt: Prompt;
}

/** `probe`: the device is at its prompt with lines not accounted for. The echo of one more shows that none is waiting. */
export type AheadState = { kind: "done"; prompt: Prompt } | { kind: "probe" | "question" };

/** Whether its echo is sure to be the line itself, and cannot pass for something that the device says. */
export function hasPlainEcho(line: string, dialect: Dialect): boolean {
  const { helpKey, logLine } = dialect;
  if (!/^[ -~]{1,200}$/.test(line) || (helpKey !== undefined && line.includes(helpKey))) return false;
  return !logLine?.test(line) && !hasErrorWithin(line, dialect);
}

function hasErrorWithin(line: string, { errors }: Dialect): boolean {
  for (let at = 1; at < Math.min(line.length, LONGEST_PROMPT); at++) {
    const rest = line.slice(at);
    if (errors.some((pattern) => pattern.test(rest))) return true;
  }
  return false;
}

export class TypedAhead {
  /** How many lines the device has shown at a prompt. */
  entered = 0;
  readonly #replies: MatchedReply[] = [];
  readonly #echoes: string[];
  readonly #typed: string;
  readonly #promptEnd: string;
  #output: string[] = [];
  /** The prompt that the device is at, and what it has shown after it. */
  #editing: { prompt: Prompt; shown: string } | undefined;
  #prompts = 0;
  #probe: "sent" | "entered" | undefined;
  #hasEarlyEcho = false;
  #isUnmatched = false;

  constructor(
    private readonly lines: string[],
    private readonly dialect: Dialect,
    prompt: Prompt,
    private readonly isOwn: (prompt: Prompt) => boolean,
  ) {
    this.#echoes = lines.map(squeeze);
    this.#typed = [...lines, dialect.probe].join("\n");
    this.#promptEnd = prompt.text.at(-1)!;
    this.#editing = { prompt, shown: "" };
  }

  noteProbe(): void {
    this.#probe = "sent";
  }

  add(line: string): void {
    const text = this.#beforeLog(line);
    if (text === "" && line !== "") return;
    const { prompt, count, rest } = this.#split(text);
    this.#prompts += count;
    if (prompt) this.#editing = { prompt, shown: "" };
    if (this.#editing) this.#addEcho(this.#editing, squeeze(rest), text === line);
    else this.#addOutput(line);
  }

  /** `tail` is the unfinished line. */
  state(tail: string): AheadState | undefined {
    const text = this.#beforeLog(tail);
    const { prompt: last, count, rest } = this.#split(text);
    // A log line may have pushed the prompt up.
    const prompt = last ?? (this.#editing?.shown === "" ? this.#editing.prompt : undefined);
    if (rest.trim() !== "")
      return this.dialect.question.test(rest.trimEnd().slice(-LONGEST_PROMPT)) && !last
        ? { kind: "question" }
        : undefined;
    if (!prompt || this.entered + this.#prompts + count === 0 || this.#probe === "sent") return undefined;
    if (this.#probe || (this.entered === this.lines.length && !this.#isUnmatched))
      return { kind: "done", prompt };
    // Where only the terminal driver echoes, an echo does not show that the lines before it have run.
    const mayBeBehind = this.#hasEarlyEcho && this.entered < 2 && this.#prompts + count < this.lines.length;
    return mayBeBehind ? undefined : { kind: "probe" };
  }

  /** One for each line, or none. */
  replies(last: Prompt): MatchedReply[] {
    if (this.#isUnmatched || this.entered < this.lines.length) return [];
    if (!this.#probe) this.#endReply(last);
    return this.#replies;
  }

  #addEcho(editing: { prompt: Prompt; shown: string }, text: string, isEnded: boolean): void {
    const shown = (editing.shown += text);
    const next = this.#echoes[this.entered];
    const probe = this.#probe === "sent" ? squeeze(this.dialect.probe) : undefined;
    if (isEnded && (shown === next || shown === probe)) {
      if (this.entered > 0) this.#endReply(editing.prompt);
      if (shown === next) this.entered++;
      else this.#probe = "entered";
    } else if (shown === "" || next?.startsWith(shown) || probe?.startsWith(shown)) return;
    // After a log line, an editor draws the line that it holds again.
    else if (shown !== this.#echoes[this.entered - 1] || this.#output.some(Boolean)) this.#isUnmatched = true;
    this.#editing = undefined;
  }

  /** Between two lines the terminal driver may echo what is waiting, at any place in the output. */
  #addOutput(line: string): void {
    const { dialect } = this;
    const text = line.trim();
    if (text === "" || dialect.errors.some((pattern) => pattern.test(line))) this.#output.push(line);
    else if (this.#typed.includes(text)) this.#hasEarlyEcho = true;
    else if (hasErrorWithin(line, dialect) || this.#endsInWaitingLine(text)) this.#isUnmatched = true;
    else this.#output.push(line);
  }

  #endsInWaitingLine(text: string): boolean {
    return this.lines.some((line, at) => at >= this.entered && text.endsWith(line));
  }

  #endReply(prompt: Prompt): void {
    const lines = this.#output;
    while (lines.length > 0 && this.dialect.abovePrompt?.test(lines.at(-1)!)) lines.pop();
    this.#replies.push({ lines, prompt });
    this.#output = [];
  }

  /** The prompts that begin a line, and what follows the last. */
  #split(line: string): { prompt?: Prompt; count: number; rest: string } {
    let [prompt, count, rest] = [undefined as Prompt | undefined, 0, line];
    for (;;) {
      const end = rest.indexOf(this.#promptEnd) + 1;
      const found = end > 0 && end <= LONGEST_PROMPT ? this.#promptIn(rest.slice(0, end)) : undefined;
      if (!found) return { prompt, count, rest };
      [prompt, count, rest] = [found, count + 1, rest.slice(end).trimStart()];
    }
  }

  /** Part of an early echo may stand before it. */
  #promptIn(text: string): Prompt | undefined {
    for (let at = 0; at < text.length && this.#typed.includes(text.slice(0, at)); at++) {
      const prompt = parsePrompt(this.dialect, text.slice(at));
      if (prompt && this.isOwn(prompt)) return prompt;
    }
    return undefined;
  }

  #beforeLog(line: string): string {
    const at = this.dialect.logLine ? line.slice(0, LONGEST_PROMPT).search(this.dialect.logLine) : -1;
    return at < 0 ? line : line.slice(0, at);
  }
}
