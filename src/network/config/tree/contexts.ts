// What is known of the commands of each configuration mode.
import {
  convert,
  many,
  mappingOf,
  object,
  optional,
  read,
  regex,
  SchemaError,
} from "../../../base/schema/index.ts";
import type { Infer, Schema } from "../../../base/schema/index.ts";
import { firstMatch, firstRule, matches } from "./patterns.ts";

export { firstMatch, firstRule, matches };

/** Patterns that match whole words at the start of a line. */
export function lineStarts(flags?: string): Schema<RegExp[]> {
  return many(regex(flags, (source) => `^(?:${source})(?= |$)`));
}

export const wholeLine = regex("", (source) => `^(?:${source})$`);
const flag = { type: "boolean", default: false } as const;

/** A list's form, as its places and the text between them. */
const partsOf = (form: string): string[] =>
  form.split(/(\{\w+\})/).filter((part) => !/^(?:\{(?!(?:name|seq|entry)\})\w+\})?$/.test(part));

const LIST_RULE = convert(
  object({
    /** With the groups `name`, `seq` and `entry`, each of which may be missing. */
    match: wholeLine,
    /** Without it the entries have no numbers, and a negation removes the whole list. */
    step: { type: "integer", default: null, min: 1 },
    shown: "text?",
    unnumbered: lineStarts(),
    respells: flag,
    /** A new entry takes the place of the one that has its number. Otherwise that must be removed first. */
    overwrites: flag,
    /** The device ignores an entry that the list has under another number. */
    unique: flag,
    /** An entry with no number gets the next multiple of `step`. */
    rounds: flag,
    /** A negation finds its entry by the text, whatever number it gives. */
    removesByText: flag,
    /** It then takes the first entry with that text, whether it permits or denies. */
    ignoresAction: flag,
    /** Numbers a list whose numbers are not shown, by the line of the list or its section. The command has `{first}` and `{step}`. */
    renumber: many(object({ match: wholeLine, command: "text" })),
    /** For a list that loses all its entries with one: the section in which they can be removed singly. */
    editIn: many(object({ match: wholeLine, section: "text" })),
  }),
  ({ step, shown, ...rule }) => ({
    ...rule,
    numbers: step === undefined ? undefined : { step, shown: partsOf(read("text", shown, "file", "shown")) },
  }),
);

/** What else the device does at a command. `{name}` stands for a named group of an earlier pattern. */
const EFFECT = object({
  match: wholeLine,
  /** Where: so many sections up from the command's, and then down by these patterns. */
  up: { type: "integer", default: 0, min: 0 },
  in: many("text"),
  /** Those sections are made if need be. */
  opens: flag,
  /** Each must match the line of a section that the command is in. */
  within: many("text"),
  /** Once for each line there that matches. */
  each: "text?",
  unless: many("text"),
  /** Like `each` and `unless`, for lines there or in the sections around. */
  when: many("text"),
  whenNot: many("text"),
  then: many("text"),
  /** Lines as the device then prints them, and patterns for those that it no longer does. */
  shows: many("text"),
  hides: many("text"),
  /** The command does only this. Of such rules, the first that applies counts. */
  instead: flag,
  /** It depends on more than the config. A dry run shows it, but a whole config keeps the lines that it has. */
  unsure: flag,
  /** The device refuses the command beside these lines, so those that are to go are removed before it. */
  blockedBy: many("text"),
  /** The same for lines that may be to stay: they are removed before it, and typed again afterwards. */
  retypes: many("text"),
  /** The device may leave its lines out of what it shows, so they are added to a whole config too. */
  implied: flag,
});

/** A match becomes `to`, or what `table` has for it, or with `sort` its words in order and each once. */
const REWRITE = convert(
  object({ match: regex("g"), to: "text?", table: optional(mappingOf("text")), sort: flag }),
  ({ match, to, table, sort }) => {
    const words = table && new Map(Object.entries(table));
    const lookUp = words && ((word: string): string => words.get(word) ?? word);
    // Each is tested alone first, since a replacement tries its look-behind at every character.
    return { match, alone: [match], to: sort ? sorted : (lookUp ?? read("text", to, "file", "to")) };
  },
);

function sorted(words: string): string {
  const padded = (word: string): string => word.replace(/\d+/g, (digits) => digits.padStart(10, "0"));
  return [...new Set(words.split(" "))].sort((a, b) => (padded(a) < padded(b) ? -1 : 1)).join(" ");
}

const CONTEXT = object({
  like: "text?",
  opens: many(object({ match: wholeLine, context: "text?" })),
  single: lineStarts(),
  showsNo: lineStarts(),
  many: lineStarts(),
  other: lineStarts(),
  /** No section without rules has these commands, so in flat text they end such a section. */
  onlyHere: lineStarts(),
  defaults: many(object({ match: wholeLine, onlyWith: many("text"), unless: many("text") })),
  rewrites: many(REWRITE),
  lists: many(LIST_RULE),
  ranges: lineStarts(),
  cascades: lineStarts(),
  repeated: lineStarts(),
  /** Commands that write lines of the device's choosing into their section. */
  expands: lineStarts(),
  initial: many("text"),
  resets: many("text"),
  passesTo: optional(object({ section: "text", ifPresent: flag })),
  closer: "text?",
  hiddenIfEmpty: flag,
  ordered: flag,
  /** Lines that the device tries in turn, such as servers. Their order counts among those with the same matched words. */
  inTurn: lineStarts(),
  permanent: flag,
  /** Other sections get its lines and must have the same, so a line is removed here before there. */
  leads: flag,
  alwaysShown: lineStarts(),
  /** Lines that the device may add or drop by itself at a change to others. That then counts as the change's own. */
  derived: lineStarts(),
  kept: lineStarts(),
  allowed: lineStarts(),
  sets: many(regex("d", (source) => `^(?:${source})$`)),
  keywords: many("text"),
  effects: many(EFFECT),
  order: lineStarts(),
  removeFirst: lineStarts(),
  negations: many(object({ match: wholeLine, to: "text" })),
  /** How a line is typed over another for its setting, where the device would keep a part of the old one. */
  overwrites: many(object({ match: wholeLine, to: "text" })),
});

export type ListRule = Infer<typeof LIST_RULE>;
export type EffectRule = Infer<typeof EFFECT>;

export interface ConfigContext extends Omit<Infer<typeof CONTEXT>, "like" | "opens"> {
  opens: { match: RegExp; context: ConfigContext }[];
}

/** Of a section that no rule describes. Its order may matter. */
export const UNKNOWN: ConfigContext = { ...read(CONTEXT, { ordered: true }, "file"), opens: [] };

/** Gives the context named `top`, from which the others are reached. */
export const CONTEXTS = convert(mappingOf(CONTEXT), (written) => {
  const contexts = new Map(Object.keys(written).map((name) => [name, { ...UNKNOWN }]));
  const parsed = new Map<string, ConfigContext>();
  for (const [name, { like, ...own }] of Object.entries(written)) {
    const base = like === undefined ? UNKNOWN : parsed.get(like);
    if (!base) throw new SchemaError("must name a context that comes before this one", name, "like");
    const opens = own.opens.map(({ match, context: opened }, at) => {
      const context = opened === undefined ? UNKNOWN : contexts.get(opened);
      if (!context) throw new SchemaError("names no context", name, "opens", at, "context");
      return { match, context };
    });
    parsed.set(name, Object.assign(contexts.get(name)!, inherit({ ...own, opens }, base)));
  }
  const top = contexts.get("top");
  if (!top) throw new SchemaError("is required", "top");
  return top;
});

/** A context's own rules come before those of the one that it is `like`. `ordered` and `permanent` are not inherited. */
function inherit(own: ConfigContext, base: ConfigContext): ConfigContext {
  const lists = Object.entries(own).flatMap(([key, rules]): [string, unknown[]][] =>
    Array.isArray(rules) ? [[key, rules.concat(base[key as keyof ConfigContext])]] : [],
  );
  return {
    ...base,
    ...own,
    ...Object.fromEntries(lists),
    hiddenIfEmpty: own.hiddenIfEmpty || base.hiddenIfEmpty,
  };
}

export interface Meaning {
  /** Lines of one section that have the same key replace each other. */
  key: string;
  kind: "single" | "shows no" | "many" | "unknown";
  /** The words that the rule matched. */
  stem: string;
  opens: ConfigContext | undefined;
}

/** Each step of reading a line asks about it again. */
let last: { context: ConfigContext; command: string; meaning: Meaning } | undefined;

/** `command` has no `no` in front. */
export function meaningOf(context: ConfigContext, command: string): Meaning {
  if (last?.context !== context || last.command !== command)
    last = { context, command, meaning: findMeaning(context, command) };
  return last.meaning;
}

function findMeaning(context: ConfigContext, command: string): Meaning {
  const section = firstRule(context.opens, command);
  const many = firstMatch(context.many, command);
  const showsNo = many
    ? undefined
    : (firstMatch(context.showsNo, command) ?? firstMatch(context.ranges, command));
  const found = many ?? showsNo ?? firstMatch(context.single, command);
  const keyed = section?.match ?? (many ? undefined : found);
  return {
    key: keyed ? (keyed.length > 1 && keyed.slice(1).filter(Boolean).join(" ")) || keyed[0] : command,
    kind: many ? "many" : showsNo ? "shows no" : found ? "single" : "unknown",
    stem: found?.[0] ?? command,
    opens: section?.rule.context,
  };
}

export const keyOf = (context: ConfigContext, line: string): string =>
  meaningOf(context, line.replace(/^no /, "")).key;

/** The order of lines counts among those that have the same. Undefined if this one's does not. */
export const sequenceOf = ({ ordered, inTurn }: ConfigContext, line: string): string | undefined =>
  ordered ? "" : firstMatch(inTurn, line)?.[0];

/** The line that puts a setting back to its default, where a negation does not. */
export const resetOf = (context: ConfigContext, key: string): string | undefined =>
  context.resets.find((line) => keyOf(context, line) === key);

/** Whether a rule says that the command belongs to this mode. */
export function describes(
  context: ConfigContext,
  command: string,
  meaning = meaningOf(context, command),
): boolean {
  if (meaning.kind !== "unknown" || meaning.opens) return true;
  return (
    matches(context.other, command) || matches(context.defaults, command) || matches(context.lists, command)
  );
}
