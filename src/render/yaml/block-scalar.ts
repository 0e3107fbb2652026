import type { CST } from "yaml";

/**
 * The text of a `|` or `>` block. The library adds a newline that a file does not end in, and drops last lines
 * of spaces. Salt does neither, and a banner or a key must come out the same.
 */
export function blockScalarText(token: CST.BlockScalar, text: string): string {
  const [header, ...trailers] = token.props as CST.SourceToken[];
  const last = trailers.at(-1) ?? header;
  if (!header || !last) return "";
  const start = last.offset + last.source.length;
  const blankLines = /[ \n]*/y;
  blankLines.lastIndex = start + token.source.length;
  blankLines.test(text);
  const lines = text.slice(start, blankLines.lastIndex).split("\n");
  // What follows the last line break is the next node's indentation, unless the file ends there.
  if (blankLines.lastIndex < text.length) lines[lines.length - 1] = "";
  const stated = Number(/\d/.exec(header.source)?.[0] ?? 0);
  const margin = stated
    ? token.indent + stated
    : (lines.find((line) => /[^ ]/.test(line))?.search(/[^ ]/) ?? Infinity);
  const body = lines.map((line) => line.slice(margin));
  const content = body.slice(0, body.findLastIndex(Boolean) + 1);
  const breaks = body.length - Math.max(content.length, 1);
  const kept = header.source.includes("+")
    ? breaks
    : header.source.includes("-")
      ? 0
      : Math.min(breaks, content.length, 1);
  return (header.source.startsWith(">") ? fold(content) : content.join("\n")) + "\n".repeat(kept);
}

/** Between two lines that are not indented further, one break is a space and a longer run loses one. */
function fold(lines: string[]): string {
  let folded = "";
  let breaks = 0;
  let previousFolds = false;
  for (const line of lines) {
    if (line) {
      const folds = !/^[ \t]/.test(line);
      folded += (previousFolds && folds ? "\n".repeat(breaks - 1) || " " : "\n".repeat(breaks)) + line;
      previousFolds = folds;
      breaks = 0;
    }
    breaks++;
  }
  return folded;
}
