// Python's `re.match`, for its named groups. JavaScript forgets a group each time a repeat around it goes round, and
// Python keeps its last match. So a pattern with a named group inside a repeat is matched here, by backtracking.
import { getOrCreate } from "../maps.ts";
import { CommandError } from "../errors.ts";
import { regexOf, translateSource } from "./python.ts";

/** What each group matched, by its number. */
export type Groups = readonly (string | undefined)[];

export interface GroupMatcher {
  /** The groups, if the pattern matches at the start of the text. */
  (text: string): Groups | undefined;
  named: readonly { name: string; number: number }[];
}

interface Group {
  opener: string;
  /** Of a group that captures. */
  number?: number;
  name?: string;
  branches: Term[][];
}

interface Term {
  /** A group, one character or anchor, or the number in a back-reference. */
  atom: Group | string | number;
  min: number;
  max: number;
  lazy: boolean;
}

/** The parts of a translated pattern, in which every literal bracket or backslash is written as `\u{...}`. */
const TOKEN = /\((?:\?(?:<?[=!]|:|<[^>]+>))?|\[[^\]]*\]|\\u\{\w+\}|\\\d+|\\.|[*+?]\??|\{[\d,]+\}\??|./gsu;
const CAPTURING = /\((?!\?)|\(\?<([^=!>][^>]*)>/g;
const CACHE_SIZE = 512;
const cache = new Map<string, GroupMatcher>();

/** As in Python, the latest patterns are kept: templates have many of them in common. */
export function matcherOf(pattern: string): GroupMatcher {
  const matcher = getOrCreate(cache, pattern, () => compile(pattern));
  if (cache.size > CACHE_SIZE) cache.delete(cache.keys().next().value ?? "");
  return matcher;
}

function compile(pattern: string): GroupMatcher {
  const { source, flags } = translateSource(pattern, "");
  const named: { name: string; number: number }[] = [];
  let number = 0;
  // The engine is slow to make an object of the named groups, so it gets none.
  const unnamed = source.replace(CAPTURING, (_, name?: string) => {
    number++;
    if (name) named.push({ name, number });
    return "(";
  });
  const regex = regexOf(unnamed, `${flags}y`);
  const tree = named.length > 0 && /\)[*+{]/.test(source) ? parse(source) : undefined;
  const backtracker = tree && hasRepeatedName(tree, false) ? new Backtracker(tree, regex.flags) : undefined;
  const match = (text: string): Groups | undefined => {
    regex.lastIndex = 0;
    try {
      const found = regex.exec(text);
      return found ? (backtracker ? backtracker.groups(text) : found) : undefined;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new CommandError("a group in a regular expression repeats too often on so long a line");
    }
  };
  return Object.assign(match, { named });
}

function parse(source: string): Group {
  const open: Group[] = [{ opener: "(?:", branches: [[]] }];
  let count = 0;
  for (const [token] of source.matchAll(TOKEN)) {
    const { branches } = open.at(-1) as Group;
    const terms = branches.at(-1) as Term[];
    const add = (atom: Term["atom"]): number => terms.push({ atom, min: 1, max: 1, lazy: false });
    if (token === ")") open.pop();
    else if (token === "|") branches.push([]);
    else if (/^[*+?{]/.test(token)) Object.assign(terms.at(-1) as Term, boundsOf(token));
    else if (token.startsWith("(")) {
      const name = /<(.+)>/.exec(token)?.[1];
      const number = name || token === "(" ? ++count : undefined;
      const group = { opener: token, name, number, branches: [[]] };
      add(group);
      open.push(group);
    } else add(/^\\\d/.test(token) ? Number(token.slice(1)) : token);
  }
  return open[0] as Group;
}

function boundsOf(repeat: string): Omit<Term, "atom"> {
  const written = { "*": "0,", "+": "1,", "?": "0,1" }[repeat.charAt(0)] ?? repeat.replace(/[{}?]/g, "");
  const [min = "", max = min] = written.split(",");
  return { min: Number(min), max: max ? Number(max) : Infinity, lazy: /.\?$/.test(repeat) };
}

function hasRepeatedName({ name, branches }: Group, repeated: boolean): boolean {
  if (repeated && name) return true;
  return branches
    .flat()
    .some(({ atom, max }) => typeof atom === "object" && hasRepeatedName(atom, repeated || max > 1));
}

/** What has been captured on the way here, the latest first. */
type Captures = { group: Group; text: string; earlier: Captures } | undefined;
/** Matches the rest of the pattern. */
type Rest = (at: number, captures: Captures) => boolean;

class Backtracker {
  private text = "";
  private readonly compiled = new Map<string, RegExp>();

  constructor(
    private readonly tree: Group,
    private readonly flags: string,
  ) {}

  groups(text: string): Groups | undefined {
    this.text = text;
    const groups: (string | undefined)[] = [];
    const matched = this.group(this.tree, 0, undefined, (_, captures) => {
      for (; captures; captures = captures.earlier)
        if (captures.group.number) groups[captures.group.number] ??= captures.text;
      return true;
    });
    this.text = "";
    return matched ? groups : undefined;
  }

  private group(group: Group, start: number, captures: Captures, rest: Rest): boolean {
    const enter = (from: number, then: Rest): boolean =>
      group.branches.some((terms) => this.sequence(terms, 0, from, captures, then));
    const look = /^\(\?(<?)([=!])/.exec(group.opener);
    if (!look) {
      return enter(start, (at, earlier) =>
        rest(at, group.number ? { group, text: this.text.slice(start, at), earlier } : earlier),
      );
    }
    let [found, seen] = [false, captures];
    for (let from = start; !found && from >= (look[1] ? 0 : start); from--) {
      found = enter(from, (at, inner) => {
        seen = inner;
        return !look[1] || at === start;
      });
    }
    return look[2] === "=" ? found && rest(start, seen) : !found && rest(start, captures);
  }

  private sequence(terms: Term[], index: number, start: number, captures: Captures, rest: Rest): boolean {
    const term = terms[index];
    if (!term) return rest(start, captures);
    const next: Rest = (at, later) => this.sequence(terms, index + 1, at, later, rest);
    const { atom, min, max, lazy } = term;
    if (typeof atom === "object") {
      // As in Python, a round that matched nothing counts, and is the last.
      const round = (count: number, previous: number, at: number, captured: Captures): boolean => {
        const again = (mark: number): boolean =>
          this.group(atom, at, captured, (end, later) => round(count + 1, mark, end, later));
        if (count < min) return again(previous);
        const more = (): boolean => count < max && at !== previous && again(at);
        return lazy ? next(at, captured) || more() : more() || next(at, captured);
      };
      return round(0, -1, start, captures);
    }
    const ends = [start];
    while (ends.length <= max) {
      const end = this.step(atom, ends.at(-1) as number, captures);
      if (end === undefined) break;
      ends.push(end);
    }
    const choices = ends.slice(min);
    return (lazy ? choices : choices.reverse()).some((end) => next(end, captures));
  }

  /** Where a character, an anchor or a back-reference ends, if it matches at this place. */
  private step(atom: string | number, at: number, captures: Captures): number | undefined {
    if (typeof atom === "number") {
      while (captures && captures.group.number !== atom) captures = captures.earlier;
      const fold = (text: string): string => (this.flags.includes("i") ? text.toLowerCase() : text);
      const end = at + (captures?.text.length ?? 0);
      return captures && fold(this.text.slice(at, end)) === fold(captures.text) ? end : undefined;
    }
    const regex = getOrCreate(this.compiled, atom, () => new RegExp(atom, this.flags));
    regex.lastIndex = at;
    return regex.test(this.text) ? regex.lastIndex : undefined;
  }
}
