import { NEWLINE, NOTHING, TAB } from "./cursor.ts";
import type { Cursor } from "./cursor.ts";
import { folded } from "./inline-scalar.ts";
import { REASONS } from "./reasons.ts";

const HEADER = /([|>])(?:([+-])([1-9])?|([1-9])([+-])?)?[ \t]*(?:#[^\n]*)?(?=\n|$)/y;

/** The text of a `|` or `>` block. As in Salt, it gains no newline that the file does not end in. */
export function readBlockScalar(cursor: Cursor, parent: number): string {
  const header = cursor.take(HEADER) ?? cursor.fail(REASONS.blockHeader);
  const chomping = header[2] ?? header[5];
  const stated = header[3] ?? header[4];
  const margin = stated ? Math.max(parent, 0) + Number(stated) : marginOf(cursor, parent);
  let value = "";
  let breaks = -1;
  let previousFolds = false;
  while (cursor.code() === NEWLINE) {
    breaks++;
    const start = cursor.at + 1;
    const indented = cursor.afterSpaces(start);
    const end = cursor.lineEnd(indented);
    // It would end the block unseen, and a later line of the block could pass for a comment.
    if (indented - start < margin && cursor.code(indented) === TAB) cursor.fail(REASONS.tab, indented);
    if (indented < end && (indented - start < margin || cursor.isDocumentMark(start))) break;
    cursor.at = end;
    if (end - start <= margin) continue;
    const line = cursor.text.slice(start + margin, end);
    // Only lines that are not indented further are joined.
    const folds = header[1] === ">" && line[0] !== " " && line[0] !== "\t";
    value += (previousFolds && folds ? folded(breaks) : "\n".repeat(breaks)) + line;
    previousFolds = folds;
    breaks = 0;
  }
  if (breaks <= 0 || chomping === "-") return value;
  return chomping === "+" ? value + "\n".repeat(breaks) : value && `${value}\n`;
}

/** The indentation of the first line that is not empty, if that line is the block's. */
function marginOf(cursor: Cursor, parent: number): number {
  let widest = 0;
  for (let at = cursor.at; cursor.code(at) === NEWLINE;) {
    const start = at + 1;
    at = cursor.afterSpaces(start);
    if (cursor.code(at) === NEWLINE) widest = Math.max(widest, at - start);
    else if (cursor.code(at) !== NOTHING && at - start > parent && !cursor.isDocumentMark(start))
      return widest > at - start ? cursor.fail(REASONS.misaligned, at) : at - start;
  }
  return Infinity;
}
