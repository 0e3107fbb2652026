// Finds the secrets that config gives away by its form, in a config, a diff, or a message that quotes a line.
import { PROSE, shippedForms } from "./forms.ts";
import type { Form, Forms } from "./forms.ts";
import type { SecretSpan } from "./search.ts";

/** What a user's platform.yaml adds to the shipped forms. Each group of a match is a secret. */
export interface SecretRules {
  secrets: readonly RegExp[];
  /** For the lines under one that matches `section`. */
  secretsUnder: readonly { section: RegExp; match: RegExp }[];
}

/** What applies to a text beside the shipped forms. */
export type UsersRules = readonly (SecretRules | Forms)[];

interface Section {
  indent: number;
  find(line: Line): SecretSpan[];
  /** Whether its first line was indented. Typed config often is not, and leaves a section by a word. */
  isIndented?: boolean;
  /** It was opened by a path such as `/snmp community`, and lasts until the next one. */
  isMenu: boolean;
}

interface Line {
  text: string;
  indent: number;
  /** Where the command begins, past a diff's sign, a prompt and a `no`. */
  start: number;
  commands: Command[] | undefined;
}

const PREFIX = /^([-+!]?[ \t]*)(?:[\w.@/:-]{1,64}(?:\([\w.-]{1,64}\))?# ?)?(?:(?:no|default|undo) +)?/;
const LEAVES_SECTION = /^\s*(?:exit|end|quit|!)\s*$/;
const KEY_BEGINS = /-----BEGIN [A-Z ]{0,32}(?:PRIVATE|Static) KEY[^-]{0,32}-----/i;
const HAS_PROSE = new RegExp(String.raw`(?:^| )${PROSE} `);
const BEGINS_PROSE = new RegExp(String.raw`^${PROSE} `);
/** A person's words, which may speak of keys and communities. They do note passwords there. */
const DESCRIPTION = /^(?:\d+ )?(?:description|remark) (?!.*(?:;|passw))/;
const TEMPLATE = /^["']?\{[{%]/;
/** Matches the start of a message that ends inside the line that it quotes. */
const IN_QUOTES = /^(?:[^"]*"(?:[^"\\]|\\.)*")*[^"]*[ [(]"(?:[^"\\]|\\.)*$/;
const REST_OF_QUOTE = /^(?<secret>(?:[^"\\]|\\.)*)(?<broken>\\$)?/;
const VALUE = /^(?<quote>")?(?<secret>(?<=")(?:[^"\\]|\\.)*|(?:[^\s\\]|\\.)*)(?<broken>\\$)?/;
const REMEMBERED_LINES = 1000;
const LONGEST_PREFIX = 400;
/** A pattern may take quadratic time, so it sees no more than this at once. */
const WINDOW = 2048;

/** Takes a text's lines in order, since what a line means may depend on the section that it is in. */
export class LineScanner {
  /** Those that are open, by the rule that applies in each. */
  private readonly sections = new Map<object, Section>();
  private isInKey = false;
  /** How far the secret goes that the last line broke off with a backslash. */
  private continuation: RegExp | undefined;

  /** Whether the next line matters even if it has none of the forms' words. */
  get isInsideBlock(): boolean {
    return this.isInKey || this.continuation !== undefined || this.sections.size > 0;
  }

  next(text: string, rules: UsersRules = []): SecretSpan[] {
    if (text.trim() === "") return [];
    const prefix = PREFIX.exec(text)!;
    const line = { text, indent: prefix[1]!.length, start: prefix[0].length, commands: undefined };
    let found = this.inPrivateKey(text);
    if (this.continuation) found.push(...this.inContinuation(line));
    this.sections.forEach((section, rule) => {
      if (isInSection(section, line)) for (const span of section.find(line)) found.push(span);
      else this.sections.delete(rule);
    });
    this.byForms(line, shippedForms(), found);
    for (const each of rules) {
      if ("byWord" in each) this.byForms(line, each, found);
      else found = found.concat(this.byRules(line, each));
    }
    if (found.length === 0) return found;
    if (text.includes("\\")) found = found.map((span) => this.upToBreak(line, span));
    return found.filter(([start, end]) => end > start && !TEMPLATE.test(text.slice(start, start + 3)));
  }

  /** Adds to `spans`. */
  private byForms(line: Line, forms: Forms, spans: SecretSpan[]): void {
    if (forms.signs.first(line.text) < 0 || DESCRIPTION.test(line.text.slice(line.start))) return;
    for (const command of (line.commands ??= commandsOf(line))) {
      for (const form of formsFor(command.lower, forms)) {
        if (!form.section) byForm(command, form, spans);
        else if (form.section.test(command.lower)) this.open(line, form, (inner) => inCommands(inner, form));
      }
    }
  }

  private byRules(line: Line, { secrets, secretsUnder }: SecretRules): SecretSpan[] {
    for (const { section, match } of secretsUnder) {
      if (startsOf(line).some((start) => section.test(line.text.slice(start, start + WINDOW))))
        this.open(line, match, (inner) => byPattern(inner, match));
    }
    return secrets.flatMap((pattern) => byPattern(line, pattern));
  }

  /** Within a section of the same kind, the outer one still decides where they end. */
  private open({ text, indent }: Line, rule: object, find: Section["find"]): void {
    if (!this.sections.get(rule)?.isIndented)
      this.sections.set(rule, { indent, find, isMenu: text[indent] === "/" });
  }

  /** A `name=value` may break off after its sign, or anywhere in the value. */
  private upToBreak({ text }: Line, [start, end]: SecretSpan): SecretSpan {
    if (text[start - 1] !== "=" || text[end - 1] !== "\\" || text.slice(end).trim() !== "")
      return [start, end];
    const isQuoted = text[start] === '"';
    this.continuation = isQuoted ? REST_OF_QUOTE : VALUE;
    return [start + Number(isQuoted), end - 1];
  }

  private inContinuation({ text, indent }: Line): SecretSpan[] {
    const { continuation } = this;
    this.continuation = undefined;
    const match = indent > 1 && continuation?.exec(text.slice(indent).trimEnd());
    if (!match) return [];
    const { quote = "", secret = "", broken } = match.groups!;
    if (broken) this.continuation = quote || continuation === REST_OF_QUOTE ? REST_OF_QUOTE : VALUE;
    return [[indent + quote.length, indent + quote.length + secret.length]];
  }

  private inPrivateKey(text: string): SecretSpan[] {
    const begins = text.includes("-----") ? KEY_BEGINS.exec(text) : null;
    if (!begins && !this.isInKey) return [];
    // In a diff the sign stays. In a key it is one character in thousands.
    const start = begins ? begins.index + begins[0].length : Number(/^[+]|^-(?!----)/.test(text));
    const end = text.indexOf("-----END ", start);
    this.isInKey = end < 0;
    return [[start + Math.max(0, text.slice(start).search(/\S/)), end < 0 ? text.trimEnd().length : end]];
  }
}

/** Places in the whole of `text`, in no order. They may overlap. */
export function secretsInLines(text: string, rules: UsersRules = []): SecretSpan[] {
  const spans = scan(text, "\n", rules);
  // Config that a message quotes as JSON.
  return text.includes("\\n") ? spans.concat(scan(text, "\\n", rules, true)) : spans;
}

function scan(text: string, lineEnd: string, rules: UsersRules, isQuoted = false): SecretSpan[] {
  const { signs } = shippedForms();
  const spans: SecretSpan[] = [];
  let scanner: LineScanner | undefined;
  /** A config repeats its lines, as `spanning-tree bpduguard enable` on each port. */
  let harmless: Set<string> | undefined;
  for (let start = 0; start < text.length;) {
    if (rules.length === 0 && !scanner?.isInsideBlock) {
      const sign = signs.first(text, start);
      if (sign < 0) break;
      const before = text.lastIndexOf(lineEnd, sign);
      start = Math.max(start, before < 0 ? 0 : before + lineEnd.length);
    }
    const found = text.indexOf(lineEnd, start);
    const end = found < 0 ? text.length : found;
    const whole = text.slice(start, end);
    const line = isQuoted ? (whole.split(/\n|\\r$|(?<!\\)"(?!\w)/, 1)[0] ?? "") : whole;
    const wasOutside = !scanner?.isInsideBlock;
    if (!wasOutside || !harmless?.has(line)) {
      const some = (scanner ??= new LineScanner()).next(line, rules);
      for (const [from, to] of some) spans.push([start + from, start + to]);
      const isHarmless = wasOutside && some.length === 0 && !scanner.isInsideBlock;
      if (isHarmless && found >= 0 && (harmless ??= new Set()).size < REMEMBERED_LINES) harmless.add(line);
    }
    start = end + lineEnd.length;
  }
  return spans;
}

function formsFor(lower: string, { words, byWord }: Forms): readonly Form[] {
  const places = words.all(lower);
  if (places.length === 1) return byWord[places[0]!]!;
  const found = new Set<Form>();
  for (const place of places) for (const form of byWord[place]!) found.add(form);
  return [...found];
}

function isInSection(section: Section, { text, indent }: Line): boolean {
  if (section.isMenu) return text[indent] !== "/";
  const isDeeper = indent > section.indent;
  section.isIndented ??= isDeeper;
  return section.isIndented ? isDeeper : indent === section.indent && !LEAVES_SECTION.test(text);
}

/** A line's command, or a stretch of a very long one, with one space between its words. */
interface Command {
  text: string;
  /** The same in lower case, and as long. */
  lower: string;
  /** Where a place in `text` is in the line. */
  placeOf(at: number): number;
}

function commandsOf({ text, start }: Line): Command[] {
  const commands: Command[] = [];
  for (let from = start, to = start; to < text.length; from += WINDOW / 2) {
    const offset = from;
    const stretch = text.slice(from, (to = from + WINDOW)).trimEnd();
    const single = / {2}|[^\S ]/.test(stretch) ? stretch.replace(/\s{2,}|[^\S ]/g, " ") : stretch;
    const isCut = to < text.length && stretch.length === WINDOW;
    const placeOf = (at: number): number => {
      if (isCut && at === single.length) return endOfWord(text, offset + WINDOW);
      const gaps = single.length < stretch.length ? [...stretch.matchAll(/\s{2,}/g)] : [];
      return offset + gaps.reduce((real, gap) => (gap.index < real ? real + gap[0].length - 1 : real), at);
    };
    commands.push({ text: single, lower: single.replaceAll("İ", "I").toLowerCase(), placeOf });
  }
  return commands;
}

function inCommands(line: Line, form: Form): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const command of (line.commands ??= commandsOf(line))) byForm(command, form, spans);
  // Of a secret that begins its line, the start may have passed for a prompt.
  return spans.map(([start, end]) => [
    start === line.start && line.text[start - 1] === "#" ? line.indent : start,
    end,
  ]);
}

function endOfWord(text: string, from: number): number {
  return from + text.slice(from, from + 8 * WINDOW).search(/\s|<\/|$/);
}

/** Adds to `spans`. */
function byForm(
  { text, lower, placeOf }: Command,
  { match: form, then, keepsCase }: Form,
  spans: SecretSpan[],
): void {
  // Devices take any case. But a line that begins "Password" or "Key" is a sentence, or a table's heading.
  const searched = keepsCase ? text : lower;
  form.lastIndex = 0;
  for (let match = form.exec(searched); match; match = form.exec(searched)) {
    if (then) then.lastIndex = form.lastIndex;
    const groups = match.indices!.slice(1).concat(then?.exec(text)?.indices!.slice(1) ?? []);
    for (const group of groups) {
      if (group === undefined) continue;
      const [start, end] = bare(text, match.index, group);
      // As in "the tacacs key is wrong".
      const isSentence =
        BEGINS_PROSE.test(text.slice(start, start + 8)) &&
        HAS_PROSE.test(lower.slice(lower.lastIndexOf('"', match.index) + 1, match.index));
      if (!isSentence) spans.push([placeOf(start), placeOf(end)]);
      form.lastIndex = end;
    }
    form.lastIndex = Math.max(form.lastIndex, match.index + 1);
  }
}

/** Without its own quotes or semicolon, and without the quote that closes a message around the command at `from`. */
function bare(text: string, from: number, [start, end]: SecretSpan): SecretSpan {
  const secret = text.slice(start, end);
  const own = /^(\\?["']).*\1(?=;?$)/.exec(secret);
  if (own?.[1]) return [start + own[1].length, start + own[0].length - own[1].length];
  const before = text.slice(0, from);
  const quote =
    from < LONGEST_PREFIX && IN_QUOTES.test(before)
      ? '"'
      : /(?<![^\s[(=:,])(["'])(?:no | +)?$/.exec(before.slice(-12))?.[1];
  const length = quote ? secret.search(quote === '"' ? /(?<!\\)"(?!\w)/ : /'(?!\w)/) : -1;
  const isClosed = secret.length > 1 && secret.endsWith(text.startsWith("[edit ") ? "]" : ";");
  return [start, length > 0 ? start + length : end - Number(isClosed)];
}

/** Users' patterns are written for lines as a config has them, with or without the indentation. */
function startsOf({ text, start }: Line): number[] {
  return [...new Set([0, Number(/^[-+!]/.test(text)), start])];
}

function byPattern(line: Line, pattern: RegExp): SecretSpan[] {
  return startsOf(line).flatMap((offset) => {
    const searched = line.text.slice(offset, offset + 2 * WINDOW).replace(/\r$/, "");
    if (!pattern.test(searched)) return [];
    return [...searched.matchAll(new RegExp(pattern, "dg"))]
      .flatMap((match) => match.indices?.slice(1) ?? [])
      .filter((span) => span !== undefined)
      .map(([start, end]): SecretSpan => [
        offset + start,
        end === 2 * WINDOW ? line.text.length : offset + end,
      ]);
  });
}
