import { TextBuilder } from "../../text-builder.ts";
import { FinalError } from "../errors.ts";
import { MAX_TEXT } from "../limits.ts";

/** Text being produced. */
export class Output {
  private readonly written = new TextBuilder();
  private readonly places: Places | undefined;

  /** Only text that will be parsed needs its places. */
  constructor(hasPlaces: boolean) {
    if (hasPlaces) this.places = new Places();
  }

  write(text: string, file: string, line: number, isOwnText: boolean): void {
    const { written } = this;
    if (text.length === 0) return;
    if (written.length + text.length > MAX_TEXT) {
      throw new FinalError(`the output grew past the limit of ${MAX_TEXT} characters`);
    }
    this.places?.add(written.length, file, line, isOwnText);
    written.add(text);
  }

  get text(): string {
    return this.written.toString();
  }

  /** The place that wrote the first visible character of a line. Ask only once the output is complete. */
  origin(outputLine: number): { file: string; line: number } | undefined {
    return this.places?.find(this.text, outputLine);
  }
}

/** Where each piece of an output was written. */
class Places {
  private count = 0;
  /** For each piece, where it starts and its statement's line, which is negative for the template's own text. */
  private pieces = new Int32Array(16);
  /** Each change of file, and where in the text it comes. */
  private readonly files: { file: string; start: number }[] = [];
  private file: string | undefined;
  private lineStarts: number[] | undefined;

  add(start: number, file: string, line: number, isOwnText: boolean): void {
    const at = 2 * this.count++;
    if (at === this.pieces.length) {
      const larger = new Int32Array(2 * at);
      larger.set(this.pieces);
      this.pieces = larger;
    }
    this.pieces[at] = start;
    this.pieces[at + 1] = isOwnText ? -line : line;
    if (file !== this.file) this.files.push({ file: (this.file = file), start });
  }

  find(text: string, outputLine: number): { file: string; line: number } | undefined {
    const { pieces, files } = this;
    const lineStarts = (this.lineStarts ??= [
      0,
      ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1),
    ]);
    const row = Math.max(0, Math.min(outputLine, lineStarts.length) - 1);
    let offset = lineStarts[row] ?? 0;
    while (text[offset] === " " || text[offset] === "\t") offset++;
    const file = files[lastAtOrBelow(files.length, (at) => files[at]?.start, offset)]?.file;
    if (file === undefined) return undefined;
    const [start = 0, line = 0] = pieces.subarray(
      2 * lastAtOrBelow(this.count, (at) => pieces[2 * at], offset),
    );
    if (line > 0) return { file, line };
    return { file, line: row - lastAtOrBelow(lineStarts.length, (at) => lineStarts[at], start) - line };
  }
}

function lastAtOrBelow(count: number, ascending: (at: number) => number | undefined, limit: number): number {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((ascending(middle) ?? 0) <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}
