// The forms of config line that give a secret away, as each platform lists them in its secrets.txt.
import { messageOf, SourceError } from "../errors.ts";
import { append } from "../maps.ts";
import { shippedPlatformFiles } from "../package.ts";
import { KeywordSearch } from "./keywords.ts";

export interface Form {
  /** Each group is a secret. */
  match: RegExp;
  /** Reads a secret where `match` ends. It is kept apart, since compiling it into each form would cost megabytes. */
  then?: RegExp;
  /** If given, the form is for the lines under one that matches this. */
  section?: RegExp;
  /** It is tried on the line as it is, and not in lower case. */
  keepsCase: boolean;
}

export interface Forms {
  /** For each of `words`, its forms. Only a line that has the word is tried on them, which spares most lines all. */
  byWord: Form[][];
  words: KeywordSearch;
  /** Finds what a line must have to matter: the words that hold no shorter one, and the beginning of a key. */
  signs: KeywordSearch;
  faults: SourceError[];
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"(?![^\s;\]])|'[^']*'(?!\S)`;
/** How a secret is written. What follows one of these is a single word. */
const CIPHER = String.raw`(?:[1-9]|1[04]|8a|sha512|encrypted|hex(?:adecimal)?(?: [0-8])?|hash|ciphertext|(?:irreversible-)?cipher|ENC)`;
const PLAIN = String.raw`(?:0|clear|cleartext|plain|plaintext|simple|ascii|ascii-text|text|md5|hmac-md5|accept)`;
/** What may follow a password that has spaces in it. */
const OPTION = String.raw`(?:(?:role|privilege|timeout|retransmit|port|auth-port|acct-port|level|vrf|snp|authenticate snp|cryptographic-algorithm|encryption-type|version) [\w-]+|level-[12]|\d+(?:\.\d+){3}|hidden|encrypted|nt-encrypted|pbkdf2|mschap|authentication|accounting|single-connection|send-only)`;
/** Words that show a line to be a sentence. */
export const PROSE = String.raw`(?:the|an?|and|or|of|for|to|in|at|as|is|are|was|be|has|have|not|must|may|can|that|which|with|from|its?|your|this|needs?)`;

const PARTS: Record<string, string> = {
  word: String.raw`(?:(?:${CIPHER}|${PLAIN}) ){0,2}(${QUOTED}|\S+)`,
  rest: String.raw`(?:(?:(?!0)${PLAIN} )?${CIPHER} (${QUOTED}|\S+)|(?:${PLAIN} ){0,2}(${QUOTED}|\S+(?:(?!(?: ${OPTION}){1,4}$|(?<=;) #) \S+){0,64}))`,
  command: String.raw`^(?!description |remark |banner |alias |name )(?=[a-z])(?:set (?:\S+ ){0,24}?|(?:(?!${PROSE} )\S*[^\s:,.] ){0,12}?)(?<!community |key 0 |route-map |vrf |include |^snmp-server (?:contact|location) (?:\S+ )*|\[ (?:[\w-]+ )*)`,
  value: String.raw`("(?:[^"\\]|\\.)*(?:"|\\$)|[^\s"]+)`,
  prose: PROSE,
  verb: "(?:is|are|was|has|must|may|can|not|of|for|to|in|and|or|that|with|from|needs)",
};

const ENDINGS: Record<string, RegExp> = { word: compile("{word}", "dy"), rest: compile("{rest}", "dy") };

const MISTAKES: [RegExp, string][] = [
  [/[})$] #( |$)/, "a comment needs a line of its own"],
  [/^(["'/]).*\1[a-z]*$/, "write the pattern with no quotes or slashes around it"],
  [
    /\((\?:)?([^()][?*])*[^()][+*]([^()][?*])*\)[+*]/,
    "a repeat directly inside another could take hours to match; write words as (?:\\S+ )+",
  ],
];

let shipped: Forms | undefined;

/** A job's arguments, an event or a log line may be any platform's, so the forms of all apply to all text. */
export function shippedForms(): Forms {
  return (shipped ??= readForms(shippedPlatformFiles("secrets.txt"), true));
}

/** A line with a fault is left out, and the others still apply. */
export function readForms(files: { file: string; text: string }[], isShipped = false): Forms {
  const byWord = new Map<string, Form[]>();
  const faults: SourceError[] = [];
  for (const { file, text } of files) {
    for (const [at, line] of text.split(/\r?\n/).entries()) {
      if (/^\s*(#|$)/.test(line)) continue;
      const [words = "", patterns = ""] = line
        .trim()
        .replace(/\s+/g, " ")
        .replace(/^(\S+, )+/, (list) => list.replaceAll(" ", ""))
        .split(/ (.*)/);
      try {
        const form = readForm(patterns);
        const keywords = words.toLowerCase().replaceAll("_", " ").split(",").filter(Boolean);
        // A keyword only saves time, so a user's mistake in one must not stop the masking: "" is in every line.
        const first = patterns.split(" > ")[0]!.toLowerCase().replaceAll("\\", "");
        const isSure = isShipped || (!first.includes("|") && keywords.some((word) => first.includes(word)));
        for (const word of isSure ? keywords : [""]) append(byWord, word, form);
      } catch (error) {
        faults.push(new SourceError(messageOf(error), file, at + 1));
      }
    }
  }
  const words = [...byWord.keys()];
  const shortest = words.filter((word) => !words.some((other) => other !== word && word.includes(other)));
  const signs = new KeywordSearch([...shortest, "-----begin "]);
  return { byWord: [...byWord.values()], words: new KeywordSearch(words), signs, faults };
}

/** Refuses a form that could never find a secret, since nothing else would show that. */
function readForm(patterns: string): Form {
  const [pattern = "", section] = patterns.split(" > ").reverse();
  const bare = (source = ""): string => source.replace(/\\.|\[[^\]]*\]/g, "_");
  const namesCommand = /[a-z]/i.test(bare(patterns).replace(/\{\w+\}|\?<\w+>/g, ""));
  if (!namesCommand || !/\((?!\?)|\(\?<\w|\{(word|rest|value)\}/.test(bare(pattern)))
    throw new Error(
      "a line is a keyword, then a pattern that has the command, and the secret as {word}, {rest} or a group",
    );
  const mistake = MISTAKES.find(([form]) => form.test(bare(patterns)));
  if (mistake) throw new Error(mistake[1]);
  const keepsCase = section === undefined && /^(\^|\{command\})/.test(pattern);
  if (!keepsCase && /[A-Z]/.test(bare(section) + bare(pattern)))
    throw new Error("this pattern is tried on lower-case text, so it may have no capital letter");
  const [, start = pattern, ending] = /^(.*)\{(word|rest)\}$/.exec(pattern) ?? [];
  return {
    match: compile(ending ? `${start}(?=\\S)` : start, "dg"),
    then: ending === undefined ? undefined : ENDINGS[ending],
    section: section === undefined ? undefined : compile(section, ""),
    keepsCase,
  };
}

function compile(pattern: string, flags: string): RegExp {
  const source = pattern.replace(/\{([a-z]+)\}/g, (part, name: string) => {
    if (Object.hasOwn(PARTS, name)) return PARTS[name]!;
    throw new Error(`${part} is not one of {${Object.keys(PARTS).join("}, {")}}`);
  });
  return new RegExp(source, flags);
}
