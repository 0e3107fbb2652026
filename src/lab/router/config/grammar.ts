// Reads a typed line by a table of forms, word by word, so that any unique start of a keyword will do.
//
// In a form, `(a|b)` is a choice, `[a]` may be left out, `<1-9>` is a number, and a name in capitals is an argument.
// The words before `=` name the setting: a new value replaces the old, and `no` needs only that much.
// `no` may also stop at `~`, and then means every line that begins so.
import { getOrCreate } from "../../../base/maps.ts";

/** Gives the argument as it is printed and the number of words that it took, or nothing if they are not one. */
export type ArgumentReader = (words: string[], at: number) => [string, number] | undefined;

export interface FormMatch<T> {
  command: T;
  /** The command's place in its table. */
  rank: number;
  /** In full. An argument is one word, even if it has spaces. */
  words: string[];
  key: string;
  /** It stopped at `~`. */
  isPartial: boolean;
}

export interface FormMismatch {
  problem: "invalid" | "incomplete" | "ambiguous";
  column: number;
}

interface Ending<T> {
  command: T;
  rank: number;
  keyLength?: number;
  isPartial?: boolean;
}

interface Step<T> {
  word: string;
  keywords: Map<string, Step<T>>;
  args: Map<string, Step<T>>;
  end?: Ending<T>;
  endAfterNo?: Ending<T>;
}

/** These take anything, so a keyword is tried first. TEXT keeps its spaces. */
const LOOSE = new Set(["WORD", "REST", "TEXT"]);

const KNOWN_LINES = 20_000;

const newStep = <T>(word: string): Step<T> => ({ word, keywords: new Map(), args: new Map() });

export class Grammar<T extends { form: string | string[] }> {
  #root: Step<T> | undefined;
  /** Lines that were read before, plain and negated. Each stored line is read whenever a config is printed. */
  readonly #known = [0, 1].map(() => new Map<string, FormMatch<T> | FormMismatch>());

  constructor(
    private readonly commands: T[],
    private readonly readers: Record<string, ArgumentReader> = {},
  ) {}

  match(line: string, isNegated = false): FormMatch<T> | FormMismatch {
    const known = this.#known[Number(isNegated)]!;
    if (known.size >= KNOWN_LINES) known.clear();
    return getOrCreate(known, line, () => this.#walk(line, isNegated));
  }

  #walk(line: string, isNegated: boolean): FormMatch<T> | FormMismatch {
    const typed = line.trim().split(/\s+/);
    const startOf = (at: number): number => [...line.matchAll(/\S+/g)][at]?.index ?? line.length;
    const words: string[] = [];
    let failure: [FormMismatch["problem"], number] = ["invalid", 0];
    const fail = (problem: FormMismatch["problem"], at: number): undefined =>
      void (at >= failure[1] && (failure = [problem, at]));

    const take = (step: Step<T>, word: string, next: number): Ending<T> | undefined => {
      words.push(word);
      return walk(step, next) ?? void words.pop();
    };
    const walk = (step: Step<T>, at: number): Ending<T> | undefined => {
      const word = typed[at];
      if (word === undefined)
        return step.end ?? (isNegated ? step.endAfterNo : undefined) ?? fail("incomplete", at);
      const lower = word.toLowerCase();
      const exact = step.keywords.get(lower);
      if (exact) return take(exact, exact.word, at + 1);
      for (const [name, next] of step.args) {
        const read = LOOSE.has(name) ? undefined : this.#read(name, typed, at);
        const ending = read && take(next, read[0], at + read[1]);
        if (ending) return ending;
      }
      const begun = [...step.keywords].filter(([keyword]) => keyword.startsWith(lower));
      const [only, one, rest, text] = [begun[0]?.[1], ...[...LOOSE].map((name) => step.args.get(name))];
      return (
        (only && begun.length === 1 ? take(only, only.word, at + 1) : undefined) ??
        (one && take(one, word, at + 1)) ??
        (rest && take(rest, typed.slice(at).join(" "), typed.length)) ??
        (text && take(text, line.slice(startOf(at)), typed.length)) ??
        fail(begun.length > 1 ? "ambiguous" : "invalid", at)
      );
    };

    const ending = walk((this.#root ??= this.#build()), 0);
    if (!ending) return { problem: failure[0], column: startOf(failure[1]) };
    const { command, rank, keyLength, isPartial = false } = ending;
    return { command, rank, words, key: words.slice(0, keyLength).join(" "), isPartial };
  }

  #read(name: string, words: string[], at: number): ReturnType<ArgumentReader> {
    if (!name.startsWith("<")) return this.readers[name]?.(words, at);
    const [low = 0, high = 0] = name.slice(1, -1).split("-").map(Number);
    const number = /^\d+$/.test(words[at]!) ? Number(words[at]) : NaN;
    return number >= low && number <= high ? [String(number), 1] : undefined;
  }

  #build(): Step<T> {
    const root = newStep<T>("");
    this.commands.forEach((command, rank) => {
      for (const form of [command.form].flat())
        for (const tokens of expand(form.match(/[()[\]|]|[^\s()[\]|]+/g)!))
          this.#add(root, tokens, { command, rank });
    });
    return root;
  }

  #add(step: Step<T>, tokens: string[], ending: Ending<T>): void {
    let length = 0;
    for (const token of tokens) {
      if (token === "~") step.endAfterNo ??= { ...ending, isPartial: true };
      else if (token === "=") ending = { ...ending, keyLength: length };
      else {
        const isArgument = LOOSE.has(token) || token in this.readers || token.startsWith("<");
        const steps: Step<T>["args"] = isArgument ? step.args : step.keywords;
        const name = isArgument ? token : token.toLowerCase();
        if (!steps.has(name)) steps.set(name, newStep(token));
        step = steps.get(name)!;
        length++;
      }
      if (ending.keyLength !== undefined) step.endAfterNo ??= ending;
    }
    step.end ??= ending;
  }
}

/** Every sequence of words that a form allows. It uses up the tokens, as far as the bracket that closes them. */
function expand(tokens: string[]): string[][] {
  const finished: string[][] = [];
  let growing: string[][] = [[]];
  for (let token = tokens.shift(); token && !")]".includes(token); token = tokens.shift()) {
    if (token === "|") {
      finished.push(...growing);
      growing = [[]];
    } else {
      const tails = token === "(" ? expand(tokens) : token === "[" ? [[], ...expand(tokens)] : [[token]];
      growing = growing.flatMap((head) => tails.map((tail) => [...head, ...tail]));
    }
  }
  return [...finished, ...growing];
}
