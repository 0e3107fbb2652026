// The text of unquoted and quoted scalars. Each reader leaves the cursor just after its scalar.
import { COLON, HASH, isBlank, isFlowMark, NEWLINE, NOTHING, SPACE } from "./cursor.ts";
import type { Cursor } from "./cursor.ts";
import { REASONS } from "./reasons.ts";

const APOSTROPHE = 39;
const BACKSLASH = 92;
const IN_SINGLE_QUOTES = /''|[ \t\n]{2,}|\n/g;
const IN_DOUBLE_QUOTES = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|\n[ \t\n]*|[^])|[ \t\n]{2,}|\n/g;
const ESCAPES = new Map(
  Array.from('0abtnvfre"\\N_LP/ \t', (mark, at) => [
    mark,
    '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029/ \t'[at],
  ]),
);

/** Outside brackets, its later lines are those indented further than `parent`. */
export function readPlain(cursor: Cursor, parent: number, inFlow: boolean): string {
  let value = "";
  for (let start = cursor.at, gap = ""; ;) {
    const end = plainEnd(cursor, start, inFlow);
    if (end === start) return value;
    value += gap + cursor.text.slice(start, end);
    cursor.at = end;
    let breaks = 0;
    let lineStart = 0;
    let indented = 0;
    for (start = cursor.afterGap(end); cursor.code(start) === NEWLINE; breaks++) {
      lineStart = start + 1;
      indented = cursor.afterSpaces(lineStart);
      start = cursor.afterGap(indented);
    }
    if (breaks === 0 || (!inFlow && indented - lineStart <= parent)) return value;
    if (cursor.isDocumentMark(lineStart)) return value;
    gap = folded(breaks);
  }
}

/** Where unquoted text ends on its line, less the spaces at its end. */
function plainEnd(cursor: Cursor, start: number, inFlow: boolean): number {
  for (let at = start, end = start; ; at++) {
    const code = cursor.code(at);
    if (code <= SPACE) {
      if (code === NEWLINE || code === NOTHING) return end;
      continue;
    }
    if (code === COLON) {
      const next = cursor.code(at + 1);
      if (isBlank(next)) return end;
      // `[2001:db8::]` would be a key with no value. Salt refuses it.
      if (inFlow && isFlowMark(next)) cursor.source.fail(REASONS.touchingColon, at);
    } else if (code === HASH ? at === start || at > end : inFlow && isFlowMark(code)) return end;
    end = at + 1;
  }
}

/** As in Salt, its later lines may start in any column. */
export function readQuoted(cursor: Cursor): string {
  const quote = cursor.code();
  const isSingle = quote === APOSTROPHE;
  const start = cursor.at + 1;
  let isVerbatim = true;
  let end = start;
  for (; ; end++) {
    let code = cursor.code(end);
    if (isSingle ? code === quote && cursor.code(end + 1) === quote : code === BACKSLASH) {
      isVerbatim = false;
      code = cursor.code(++end);
    } else if (code === quote) break;
    if (code === NOTHING || (code === NEWLINE && cursor.isDocumentMark(end + 1)))
      cursor.fail(REASONS.openQuote);
    if (code === NEWLINE) isVerbatim = false;
  }
  cursor.at = end + 1;
  const written = cursor.text.slice(start, end);
  if (isVerbatim) return written;
  return written.replace(isSingle ? IN_SINGLE_QUOTES : IN_DOUBLE_QUOTES, (found, at: number) => {
    if (found === "''") return "'";
    if (found[0] === "\\") return unescaped(found.slice(1)) ?? cursor.fail(REASONS.escape, start + at);
    return found.includes("\n") ? folded(breaksIn(found)) : found;
  });
}

function unescaped(escape: string): string | undefined {
  if (escape[0] === "\n") return "\n".repeat(breaksIn(escape) - 1);
  if (escape.length === 1) return ESCAPES.get(escape);
  const code = parseInt(escape.slice(1), 16);
  return code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}

function breaksIn(gap: string): number {
  return gap.split("\n").length - 1;
}

/** One line break is a space, and a longer run loses one. */
export function folded(breaks: number): string {
  return breaks === 1 ? " " : "\n".repeat(breaks - 1);
}
