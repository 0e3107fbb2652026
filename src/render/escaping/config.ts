// Keeps the data that a template prints into a device's config from becoming commands.
import { findBanners } from "./banners.ts";
import { locateValues, unsafeValueError } from "./placeholders.ts";
import type { DataRule, PrintedSpan, PrintedValue } from "./placeholders.ts";
import { escapedXml } from "./xml.ts";

const BREAK = /[\n\r]/;
const QUOTED = /"(?:[^"\\]|\\.)*"/g;

export const CONFIG_DATA: DataRule = { syntax: /[\n\r<>&"';{}]/, isStrict: true, fill: fillConfig };

export function fillConfig(written: string, printed: readonly PrintedValue[]): string {
  const { text, spans: all } = locateValues(written, printed);
  const spans = all.filter(({ isSafe }) => !isSafe);
  if (spans.length === 0) return text;
  for (const span of spans) refuseNull(span, printed);
  const asLines = (some: PrintedSpan[]): void => checkLines(text, some, printed);
  if (/^\s*</.test(text)) return escapedXml(text, spans, printed, asLines);
  asLines(spans);
  return text;
}

function refuseNull(value: PrintedValue, printed: readonly PrintedValue[]): void {
  if (value.isNull) {
    throw unsafeValueError(
      value,
      "is null, and would be sent as the word None. Give it a value, test it with {% if %}, or add |default('...', true)",
    );
  }
  if (value.madeOf !== undefined && /none/i.test(value.text))
    for (const part of locateValues(value.madeOf, printed).spans) refuseNull(part, printed);
}

function checkLines(text: string, spans: PrintedSpan[], printed: readonly PrintedValue[]): void {
  const free = findBanners(text, spans);
  let next = 0;
  for (let at = 0; at < spans.length; at++) {
    const span = spans[at] as PrintedSpan;
    while ((free[next]?.end ?? Infinity) < span.end) next++;
    if ((free[next]?.start ?? Infinity) <= span.start || !/[\n\r";{}\\]/.test(span.text)) continue;
    if (span.madeOf !== undefined && BREAK.test(span.text)) {
      const parts = locateValues(span.madeOf, printed);
      checkLines(parts.text, parts.spans, printed);
    }
    const before = text.slice(text.lastIndexOf("\n", span.start - 1) + 1, span.start);
    const lineEnd = text.indexOf("\n", span.end);
    const after = text.slice(span.end, lineEnd < 0 ? undefined : lineEnd);
    const isLast = after.trim() === "";
    if (before.trim() === "" && (isLast || /\n[ \t]*$/.test(span.text))) continue;
    // The line break that ends a YAML block does no harm where the line ends anyway.
    if (BREAK.test(isLast ? span.text.trimEnd() : span.text)) {
      throw unsafeValueError(
        span,
        "has a line break, and is printed in the middle of a line, so the rest would be sent as a command of its own. " +
          "Take the break out, or add |safe if it is meant",
      );
    }
    checkStatement(span, before, ownText(after, span.end, spans, at + 1));
  }
}

/** Part of a line that begins at `start`, without the data in it, which says nothing of the template's language. */
function ownText(part: string, start: number, spans: PrintedSpan[], next: number): string {
  let [own, from] = ["", 0];
  for (let span; (span = spans[next++]) && span.start < start + part.length; from = span.end - start)
    own += `${part.slice(from, span.start - start)}x`;
  return own + part.slice(from);
}

/** Where statements end in `;` or begin with `set`, quotes and braces are syntax too. */
function checkStatement(span: PrintedSpan, before: string, after: string): void {
  // A tag such as {PEER} ends no statement, and a comment may follow one.
  const isBraced = /(?:[;{]|(?<![\w-])\})\s*(?:#.*|\/\*.*)?$/.test(after);
  if (!isBraced && !/^\s*set\s/.test(before)) return;
  const isInQuotes = before.replace(QUOTED, "").includes('"') && after.includes('"');
  if (isInQuotes && /["\\]/.test(span.text.replace(/\\./g, "")))
    throw unsafeValueError(
      span,
      `has a double quote or a last backslash, which would move the end of the quoted text. Escape it with |replace('"', '\\\\"')`,
    );
  if (isBraced && !isInQuotes && /[";{}]/.test(span.text.replace(QUOTED, "")))
    throw unsafeValueError(
      span,
      "has a semicolon, a brace or a quote, which would end the statement. Put it in quotes, or add |safe if that is meant",
    );
}
