import { SourceError } from "../../../base/errors.ts";
import { MAX_SYNTAX_DEPTH } from "../limits.ts";
import type { Token } from "./lexer.ts";

/** The parser's cursor. `ExpressionParser` and then `StatementParser` build on it. */
export class Tokens {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly file: string,
  ) {}

  get line(): number {
    return this.peek().line;
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.at + ahead, this.tokens.length - 1)] as Token;
  }

  next(): Token {
    const token = this.peek();
    this.at++;
    return token;
  }

  /** Whether a keyword, operator or delimiter comes next. */
  sees(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.text === text && token.type !== "text";
  }

  /** Takes a word, or two, if they come next. */
  take(word: string, second?: string): boolean {
    if (!this.sees(word) || (second !== undefined && !this.sees(second, 1))) return false;
    this.at += second === undefined ? 1 : 2;
    return true;
  }

  expect(text: string): void {
    if (!this.take(text)) throw this.unexpected(`'${text}'`);
  }

  name(): string {
    if (this.peek().type !== "name") throw this.unexpected("a name");
    return this.next().text;
  }

  /** Items between commas, up to and including the closer. A last comma is allowed. */
  list<T>(closer: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.take(closer)) {
      items.push(item());
      if (!this.sees(closer) && !this.take(",")) throw this.unexpected(`',' or '${closer}'`);
    }
    return items;
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > MAX_SYNTAX_DEPTH)
      throw this.error(`nesting is deeper than ${MAX_SYNTAX_DEPTH} levels`);
    const result = parse();
    this.depth--;
    return result;
  }

  /** Only punctuation is quoted: a stray word may be part of a secret that happens to hold `{{`. */
  unexpected(wanted: string): SourceError {
    const { type, text } = this.peek();
    const names: Partial<Record<Token["type"], string>> = {
      end: "the end of the file",
      text: "text",
      name: "a name",
      string: "a string",
      integer: "a number",
      float: "a number",
    };
    return this.error(`expected ${wanted}, found ${names[type] ?? `'${text}'`}`);
  }

  error(reason: string, line = this.line): SourceError {
    return new SourceError(reason, this.file, line);
  }
}
