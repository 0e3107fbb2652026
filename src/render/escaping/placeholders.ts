// Keeps the values that a template prints apart from its own text. Text named `written`, in this folder and in
// the interpreter, is the template's own, with a placeholder where each value goes.
import { CommandError, SourceError } from "../../base/errors.ts";
import { checkLength } from "../jinja/limits.ts";
import { TextBuilder } from "../text-builder.ts";

// Unicode's non-characters. What they stand for is never scanned again, so data cannot forge one.
export const PLACEHOLDER = /\uFDD0(\d+)\uFDD1/g;

export interface PrintedValue {
  text: string;
  isNull?: boolean;
  /** The template has escaped it for XML itself. */
  isEscaped?: boolean;
  /** With bound values, where `|safe` does not make it the template's own. */
  isSafe?: boolean;
  /** `yaml` or `json` made it. */
  isSerialized?: boolean;
  /** If a filter made `text` of written and printed parts that can no longer be found in it: those, with placeholders. */
  madeOf?: string;
  /** The expression, for messages. */
  name?: () => string | undefined;
  place?: { file: string; line: number };
}

/** A printed value at its place in the finished text. */
export interface PrintedSpan extends PrintedValue {
  start: number;
  end: number;
}

/** How data may be printed into the language that a template writes, such as YAML or a config. */
export interface DataRule {
  /** Matches text that could be taken for syntax. */
  syntax: RegExp;
  /** Whether `fill` is told of every printed value, and not only of nulls and of text that matches. */
  isStrict: boolean;
  /** The finished text. */
  fill(written: string, printed: readonly PrintedValue[]): string;
  /** The finished text is about to be rendered as Jinja once more. */
  checkSecondPass?(): void;
}

export function placeholder(index: number): string {
  return `\uFDD0${index}\uFDD1`;
}

/** The text as it would have been printed. `found` is told of each value, and where it begins. */
export function fillPlaceholders(
  written: string,
  printed: readonly PrintedValue[],
  found?: (value: PrintedValue, start: number) => void,
): string {
  const text = new TextBuilder();
  let from = 0;
  // By hand, since a replace() with a function costs as much as the rest of the render.
  for (let at; (at = written.indexOf("\uFDD0", from)) >= 0;) {
    let end = at + 1;
    let index = 0;
    for (let digit; (digit = written.charCodeAt(end) - 48) >= 0 && digit <= 9; end++)
      index = index * 10 + digit;
    const value = end > at + 1 && written.charCodeAt(end) === 0xfdd1 ? printed[index] : undefined;
    if (!value) throw new CommandError("the template holds the reserved character U+FDD0; remove it");
    text.add(written.slice(from, at));
    found?.(value, text.length);
    text.add(value.text);
    checkLength(text.length);
    from = end + 1;
  }
  return text.toString() + written.slice(from);
}

/** The same, and where the values are in it. */
export function locateValues(
  written: string,
  printed: readonly PrintedValue[],
): { text: string; spans: PrintedSpan[] } {
  const spans: PrintedSpan[] = [];
  const text = fillPlaceholders(written, printed, (value, start) => {
    // Named one by one, which is several times as fast as a spread.
    const { text, isNull, isEscaped, isSafe, isSerialized, madeOf, name, place } = value;
    const end = start + text.length;
    spans.push({ start, end, text, isNull, isEscaped, isSafe, isSerialized, madeOf, name, place });
  });
  return { text, spans };
}

/** It never quotes the value, which may be a secret. */
export function unsafeValueError({ name, place }: PrintedValue, reason: string): CommandError {
  const message = `${name?.() ?? "a printed value"} ${reason}`;
  return place ? new SourceError(message, place.file, place.line) : new CommandError(message);
}
