import type { YamlSource } from "./source.ts";

export const TAB = 9;
export const NEWLINE = 10;
export const SPACE = 32;
export const HASH = 35;
export const COMMA = 44;
export const DASH = 45;
export const COLON = 58;
export const QUESTION = 63;
/** The code past the last character. No text holds it, since control characters are refused. */
export const NOTHING = 0;
/** The indentation of the end of the text, and of `---` and `...`. */
export const END = -1;

/** A space, a tab, a line's end or the text's. */
export function isBlank(code: number): boolean {
  return code <= SPACE;
}

/** A comma or a bracket. */
export function isFlowMark(code: number): boolean {
  return code === COMMA || code === 91 || code === 93 || code === 123 || code === 125;
}

/** A place in a file, and what is known of its line. */
export class Cursor {
  readonly text: string;
  at = 0;
  lineStart = 0;
  /** The spaces that begin this line, or END. */
  indent = 0;
  /** Where this line's content begins. */
  private first = 0;

  constructor(readonly source: YamlSource) {
    this.text = source.text;
    this.enterLine(this.text.startsWith("\ufeff") ? 1 : 0);
  }

  code(at = this.at): number {
    return at < this.text.length ? this.text.charCodeAt(at) : NOTHING;
  }

  startsLine(): boolean {
    return this.at === this.first;
  }

  /** Whether `-`, `?` or `:` stands here as a word of its own. */
  atMark(mark: number): boolean {
    return this.code() === mark && isBlank(this.code(this.at + 1));
  }

  isDocumentMark(lineStart: number): boolean {
    const code = this.code(lineStart);
    if (code !== DASH && code !== 46) return false;
    return (
      this.text.startsWith(code === DASH ? "---" : "...", lineStart) && isBlank(this.code(lineStart + 3))
    );
  }

  afterSpaces(at: number): number {
    while (this.code(at) === SPACE) at++;
    return at;
  }

  afterGap(at: number): number {
    for (let code = this.code(at); code === SPACE || code === TAB;) code = this.code(++at);
    return at;
  }

  lineEnd(at: number): number {
    const end = this.text.indexOf("\n", at);
    return end < 0 ? this.text.length : end;
  }

  /** Goes to the next content, past comments and line ends. As in Salt, a comment needs no space before it. */
  skip(): void {
    this.at = this.afterGap(this.at);
    for (;;) {
      const code = this.code();
      if (code === NEWLINE) this.enterLine(this.at + 1);
      else if (code === HASH) this.at = this.lineEnd(this.at);
      else if (code === NOTHING) break;
      else return;
    }
    this.first = this.at;
    this.indent = END;
  }

  enterLine(start: number): void {
    const indented = this.afterSpaces(start);
    this.lineStart = start;
    this.indent = indented === start && this.isDocumentMark(start) ? END : indented - start;
    this.at = this.first = this.afterGap(indented);
  }

  take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const found = sticky.exec(this.text);
    if (found) this.at = sticky.lastIndex;
    return found;
  }

  fail(reason: string, offset = this.at): never {
    this.source.failSyntax(reason, offset);
  }
}
