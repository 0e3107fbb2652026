import { SourceError } from "../../data/errors.ts";

export const NO_BREAK_SPACE =
  "there is a no-break space where YAML needs a plain one, as in text pasted from a web page; retype it";

/** A file's text, which turns offsets into line numbers. */
export class Source {
  private offset = 0;
  private line = 1;

  constructor(
    readonly text: string,
    readonly file: string,
  ) {}

  /** Counts from the last answer, so asking in order costs one pass in all. */
  lineAt(offset: number): number {
    for (; this.offset < offset; this.offset++) if (this.text[this.offset] === "\n") this.line++;
    while (this.offset > offset) if (this.text[--this.offset] === "\n") this.line--;
    return this.line;
  }

  fail(reason: string, offset: number): never {
    throw new SourceError(
      reason,
      this.file,
      this.lineAt(Math.max(0, Math.min(offset, this.text.length - 1))),
    );
  }

  /** A syntax fault, unless a no-break space in a line's structure explains it better. */
  failSyntax(reason: string, offset: number): never {
    const found = this.text.search(/^ *(?:- *)?(?:[\w.'"-]+:)?\xa0/m);
    return found < 0 ? this.fail(reason, offset) : this.fail(NO_BREAK_SPACE, found);
  }
}
