import { CommandError, resultOrUndefined } from "../errors.ts";

const WORD = "\\p{L}\\p{N}_";
const SPACE = "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";

/** What each shorthand adds to a character class. Python's cover Unicode; JavaScript's `\d` and `\w` do not. */
const UNICODE_SETS: Record<string, string> = {
  d: "\\p{Nd}",
  D: "\\P{Nd}",
  w: WORD,
  W: "\\p{M}\\p{S}\\p{Z}\\p{C}\\p{Pd}\\p{Ps}\\p{Pe}\\p{Pi}\\p{Pf}\\p{Po}\\u203f\\u2040\\u2054\\ufe33\\ufe34\\ufe4d-\\ufe4f\\uff3f",
  s: SPACE,
  S: "\\x00-\\x08\\x0e-\\x1b!-\\x84\\x86-\\x9f\\xa1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027\\u202a-\\u202e\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\u{10ffff}",
};
const ASCII_SETS: Record<string, string> = {
  d: "\\d",
  D: "\\D",
  w: "\\w",
  W: "\\W",
  s: "\\t-\\r ",
  S: "\\x00-\\x08\\x0e-\\x1f!-\\u{10ffff}",
};
const CONTROLS: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
const MAX_NESTING = 100;
/** Nothing can stop the engine while it compiles, and that takes more than linear time, word boundaries above all. */
const MAX_LENGTH = 20_000;
const MAX_BOUNDARIES = 100;

/** `flags` holds Python's letters. Errors give a position and never the pattern, which may be a secret. */
export function translateSource(pattern: string, flags: string): { source: string; flags: string } {
  if (pattern.length > MAX_LENGTH)
    throw new CommandError(`bad regular expression: it is over the limit of ${MAX_LENGTH} characters`);
  let translator = new Translator(pattern, flags);
  let source = translator.translate();
  if (translator.flags !== flags) {
    // An inline flag such as (?i) applies to the whole pattern, wherever it stands.
    translator = new Translator(pattern, translator.flags);
    source = translator.translate();
  }
  return { source, flags: translator.flags.includes("i") ? "iu" : "u" };
}

export function regexOf(source: string, flags: string): RegExp {
  const regex = resultOrUndefined(() => new RegExp(source, flags));
  if (!regex) throw tooLarge();
  return regex;
}

export function tooLarge(): CommandError {
  return new CommandError("bad regular expression: it is too large to compile");
}

class Translator {
  private at = 0;
  private depth = 0;
  private groups = 0;
  private boundaries = 0;
  private readonly names = new Map<string, number>();
  /** The groups that have surely matched by this point. Only for these do both dialects agree on a reference. */
  private readonly matched: number[] = [];
  /** The flags in force inside the current group. */
  private scope: string;

  constructor(
    private readonly pattern: string,
    public flags: string,
  ) {
    this.scope = flags;
  }

  translate(): string {
    const source = this.alternatives();
    if (this.at < this.pattern.length) this.fail("a ) has no (");
    return source;
  }

  private alternatives(): string {
    const before = this.matched.length;
    let source = this.sequence();
    while (this.take(/\|/y)) {
      this.matched.length = before;
      source += `|${this.sequence()}`;
      this.matched.length = before;
    }
    return source;
  }

  private sequence(): string {
    let source = "";
    for (this.skipComments(); !"|)".includes(this.pattern[this.at] ?? ")"); this.skipComments()) {
      if (this.repeat()) this.fail("a repeat (*, +, ? or {n}) has nothing to repeat");
      const before = this.matched.length;
      const anchor = this.anchor();
      if (anchor !== undefined) {
        source += anchor;
        continue;
      }
      const atom = this.atom();
      this.skipComments();
      const repeat = this.repeat();
      if (/^(?:[*?]|\{0+[,}])/.test(repeat)) this.matched.length = before;
      source += repeated(atom, repeat);
    }
    return source;
  }

  private skipComments(): void {
    while (
      this.take(/\(\?#(?:\\[^]|[^\\)])*\)/y) ??
      (this.scope.includes("x") && this.take(/[\t-\r ]+|#[^\n]*/y))
    );
  }

  private repeat(): string {
    const found = this.take(/[*+?]|\{(?!\})(\d*)(?:,(\d*))?\}/y);
    if (!found) return "";
    const [text, least, most] = found;
    if (most && Number(most) < Number(least)) this.fail("a repeat's minimum is above its maximum");
    if (this.take(/\+/y)) this.refuse("a possessive repeat such as a*+");
    return text.replace("{,", "{0,") + (this.take(/\?/y) ? "?" : "");
  }

  /** Whatever matches no character and cannot be repeated. */
  private anchor(): string | undefined {
    const found = this.take(/[$^]|\\[AZbB]|\(\?([aimsux]+)\)/y);
    if (!found) return undefined;
    if (/^\\b$/i.test(found[0]) && ++this.boundaries > MAX_BOUNDARIES)
      this.fail(`it is over the limit of ${MAX_BOUNDARIES} word boundaries`);
    const word = this.scope.includes("a") ? "\\w" : `[${WORD}]`;
    const multiline = this.scope.includes("m");
    switch (found[0]) {
      case "^":
        return multiline ? "(?<=^|\\n)" : "^";
      case "$":
        return multiline ? "(?=\\n|$)" : "(?=\\n?$)";
      case "\\A":
        return "^";
      case "\\Z":
        return "$";
      case "\\b":
        return `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
      case "\\B":
        return `(?:(?<=${word})(?=${word})|(?<!${word})(?!${word}|^$))`;
      default:
        this.flags += found[1];
        this.scope += found[1];
        return "";
    }
  }

  private atom(): string {
    if (this.take(/\(/y)) return this.group();
    if (this.take(/\[/y)) return this.characterClass();
    if (this.take(/\./y)) return this.scope.includes("s") ? "[^]" : "[^\\n]";
    const reference = this.take(/\\(?![0-7]{3})([1-9]\d?)/y);
    if (reference) return this.reference(Number(reference[1]));
    const member = this.member();
    if (typeof member === "string") return `[${member}]`;
    return this.foldsByHand() ? `[${this.range(member, member)}]` : literal(member);
  }

  private group(): string {
    if (!this.take(/\?/y)) return this.capture("(");
    const named = this.take(/P<([\p{ID_Start}_]\p{ID_Continue}*)>/uy)?.[1];
    if (named) {
      if (this.names.has(named)) this.fail(`two groups are named ${named}`);
      this.names.set(named, this.groups + 1);
      return this.capture(`(?<${named}>`);
    }
    const referred = this.take(/P=([^)]*)\)/y);
    if (referred) return this.reference(this.names.get(referred[1] ?? "") ?? Infinity);
    const look = this.take(/<?[=!]/y)?.[0];
    if (look) {
      const before = this.matched.length;
      const source = `(?${look}${this.body(this.scope)}`;
      if (look.endsWith("!")) this.matched.length = before;
      return source;
    }
    const scoped = this.take(/([aimsux]*)(?:-([imsx]+))?:/y);
    if (scoped) {
      const [, added = "", removed = ""] = scoped;
      if (removed.includes("i") && this.flags.includes("i")) this.refuse("(?-i:...) where case is ignored");
      const kept = [...this.scope].filter(
        (flag) => !removed.includes(flag) && !(flag === "a" && added.includes("u")),
      );
      return `(?:${this.body(kept.join("") + added)}`;
    }
    if (this.take(/>/y)) this.refuse("an atomic group (?>...)");
    if (this.take(/\(/y)) this.refuse("a conditional group (?(1)...)");
    this.fail("this is no known (?...) group; a named one is written (?P<name>...)");
  }

  private capture(opener: string): string {
    const number = ++this.groups;
    const source = opener + this.body(this.scope);
    this.matched.push(number);
    return source;
  }

  private body(scope: string): string {
    if (++this.depth > MAX_NESTING) this.fail(`groups are nested deeper than ${MAX_NESTING} levels`);
    const outer = this.scope;
    this.scope = scope;
    const source = this.alternatives();
    if (!this.take(/\)/y)) this.fail("a ( is never closed");
    this.scope = outer;
    this.depth--;
    return `${source})`;
  }

  private reference(group: number): string {
    if (group > this.groups) this.fail("a back-reference names no earlier group");
    if (!this.matched.includes(group)) this.refuse("a back-reference to a group that may not have matched");
    if (this.foldsByHand()) this.refuse("a back-reference inside (?i:...)");
    return `(?:\\${group})`;
  }

  private characterClass(): string {
    let source = this.take(/\^/y) ? "[^" : "[";
    do {
      if (this.at >= this.pattern.length) this.fail("a [ is never closed");
      const low = this.member();
      if (this.take(/-(?=[^\]])/y)) {
        const high = this.member();
        if (typeof low === "string" || typeof high === "string" || high < low) {
          this.fail("a range in [...] must run from a lower character to a higher one");
        }
        source += this.range(low, high);
      } else source += typeof low === "string" ? low : this.range(low, low);
    } while (!this.take(/\]/y));
    return `${source}]`;
  }

  /** One character's code point, or the class members that a shorthand such as `\d` stands for. */
  private member(): number | string {
    if (!this.take(/\\/y)) return this.character();
    const octal = this.take(/[0-7]{1,3}/y)?.[0];
    if (octal)
      return parseInt(octal, 8) <= 0xff ? parseInt(octal, 8) : this.fail("an octal escape is above \\377");
    const hex = this.take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y)?.[0];
    if (hex) return parseInt(hex.slice(1), 16);
    const letter = this.take(/[a-zA-Z\d]/y)?.[0];
    if (!letter) return this.character();
    if (letter === "N") this.refuse("a character name \\N{...}");
    const sets = this.scope.includes("a") ? ASCII_SETS : UNICODE_SETS;
    return sets[letter] ?? CONTROLS[letter] ?? this.fail(`\\${letter} is not a known or complete escape`);
  }

  private character(): number {
    const code = this.pattern.codePointAt(this.at) ?? this.fail("it ends in a backslash");
    this.at += code > 0xffff ? 2 : 1;
    return code;
  }

  /** JavaScript has no (?i:...), so inside one each letter is written in both cases. */
  private foldsByHand(): boolean {
    return this.scope.includes("i") && !this.flags.includes("i");
  }

  private range(low: number, high: number): string {
    let source = low === high ? literal(low) : `${literal(low)}-${literal(high)}`;
    const last = this.foldsByHand() ? Math.min(high, this.scope.includes("a") ? 0x7f : 0xffff) : -1;
    for (let code = low; code <= last; code++) {
      const letter = String.fromCharCode(code);
      for (const other of [letter.toLowerCase(), letter.toUpperCase()]) {
        if (other !== letter && other.length === 1) source += literal(other.charCodeAt(0));
      }
    }
    return source;
  }

  private take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const found = sticky.exec(this.pattern);
    if (found) this.at = sticky.lastIndex;
    return found;
  }

  private fail(reason: string): never {
    throw new CommandError(`bad regular expression: ${reason} (near character ${Math.max(this.at, 1)})`);
  }

  private refuse(feature: string): never {
    throw new CommandError(`${feature} is not supported in a regular expression; write it another way`);
  }
}

function repeated(atom: string, repeat: string): string {
  if (!repeat || !atom.startsWith("(")) return atom + repeat;
  // JavaScript skips an optional group that would match empty text; Python enters it, and captures.
  if (/^(\?|\{0,1\})$/.test(repeat)) return `(?:${atom}|)`;
  if (/^(\?|\{0,1\})\?$/.test(repeat)) return `(?:|${atom})`;
  return /^\(\?<?[=!]/.test(atom) ? `(?:${atom})${repeat}` : atom + repeat;
}

function literal(code: number): string {
  const character = String.fromCodePoint(code);
  return /[\w ]/.test(character) ? character : `\\u{${code.toString(16)}}`;
}
