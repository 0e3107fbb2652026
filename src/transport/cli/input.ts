// What may be typed, and what a reply says of it.
import { ArgumentError } from "../../base/errors.ts";
import { checkTimeout } from "../ssh/options.ts";
import type { Dialect } from "./dialect.ts";

export interface SendOptions {
  /** In seconds. */
  timeout?: number;
  /** What to type at a question that matches. Any other question fails with its text, and ends the session. */
  answers?: { match: RegExp; send: string }[];
  /** Lines of free text that follow the command with no prompt between them, as a banner's do, with their end mark: "\x04" for Ctrl-D. */
  body?: string[];
  /** The line by which the device asks for the body. With it, the body is typed only once that has come. */
  invitation?: RegExp;
  /** Keeps the lines that the device may put above any output, such as its load and the time. */
  keepHeading?: boolean;
  /** Sends it again if a log line may have harmed its reply, and throws if no whole one comes. By default, if it only shows. */
  mustBeWhole?: boolean;
  /**
   * It is a line of config. The help key is typed as text, and an error may stand anywhere in the reply. A line that the
   * device cuts, or that meets a question with no answer, is withdrawn and gets a refusal, and the session goes on.
   */
  isConfig?: boolean;
  /** For a command whose secrets the masker cannot find. Transcripts and errors have this, and neither it nor its reply. */
  shownAs?: string;
  /** Lines of config that are typed after it at once. Neither it nor they may ask anything, or act outside a candidate. */
  ahead?: string[];
}

/** As the last line of a body it is pressed as a key, with no Enter. */
export const END_OF_FILE = "\x04";
export const CONTROL_CHARACTER = /[\x00-\x1f\x7f-\x9f]/;
/** Errors are looked for this far into each end of a reply. In between, such a line is quoted text: a banner, a log. */
const ERROR_LINES = 3;

export function checkInput(
  { helpKey, quoteKey, terminal }: Dialect,
  command: string,
  { timeout, answers = [], body = [], isConfig }: SendOptions,
): void {
  if (typeof command !== "string" || command.trim() === "")
    throw new ArgumentError("a command must be text, and not empty");
  if (helpKey !== undefined && command.includes(helpKey) && !(isConfig && quoteKey)) {
    throw new ArgumentError(
      `a command may not have "${helpKey}": the device would show help, and then run what is left. Nothing was sent`,
    );
  }
  if (!terminal && answers.length + body.length > 0) {
    throw new ArgumentError(
      "commands have no terminal on this platform, so they take no answers and no free text. Nothing was sent",
    );
  }
  if (timeout !== undefined) checkTimeout(timeout);
  const check = (what: string, text: string): void => {
    if (CONTROL_CHARACTER.test(text))
      throw new ArgumentError(
        `${what} may not have a line break or another control character; nothing was sent`,
      );
  };
  check("a command", command);
  for (const { send } of answers) check("an answer", send);
  for (const line of body.at(-1) === END_OF_FILE ? body.slice(0, -1) : body)
    check("a line of free text", line.replaceAll("\t", " "));
}

/** The keys that put a line of config into the device's line editor. */
export function keysFor(line: string, { helpKey, quoteKey }: Dialect): string {
  return helpKey && quoteKey ? line.split(helpKey).join(quoteKey + helpKey) : line;
}

/** The heading goes with the blank line under it. */
export function withoutHeading(lines: string[], { heading }: Dialect): string[] {
  let count = 0;
  while (count < lines.length && heading?.test(lines[count]!)) count++;
  return count === 0 ? lines : lines.slice(lines[count]?.trim() === "" ? count + 1 : count);
}

export function errorIn(lines: string[], { errors }: Dialect, isAnywhere = false): string | undefined {
  const printed = lines.filter((line) => line.trim() !== "");
  const ends = isAnywhere ? printed : [...printed.slice(0, ERROR_LINES), ...printed.slice(-ERROR_LINES)];
  return ends.find((line) => errors.some((pattern) => pattern.test(line)))?.trim();
}
