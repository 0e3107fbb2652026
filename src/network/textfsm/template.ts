// Reads a TextFSM template into values and states.
import { findConfusable } from "../../base/confusables.ts";
import { CommandError, SourceError } from "../../base/errors.ts";
import { matcherOf } from "../../base/regex/groups.ts";
import type { GroupMatcher } from "../../base/regex/groups.ts";
import { didYouMean } from "../../base/suggest.ts";

const OPTIONS = ["Filldown", "Fillup", "Key", "List", "Required"] as const;
const LINE_ACTIONS = ["Next", "Continue", "Error"] as const;
const RECORD_ACTIONS = ["NoRecord", "Record", "Clear", "Clearall"] as const;
const MAX_NAME = 48;
const MAX_TEMPLATE = 2 ** 20;

const LINE = LINE_ACTIONS.join("|");
const RECORD = RECORD_ACTIONS.join("|");
const ACTION = new RegExp(
  `^(?:\\s+(?:(${LINE})(?:\\.(${RECORD}))?|(${RECORD})))?(?:\\s+([\\p{L}\\p{N}_]+|".*"))?$`,
  "u",
);

export interface Column {
  name: string;
  at: number;
  options: ReadonlySet<(typeof OPTIONS)[number]>;
  pattern: string;
  /** For a List whose pattern has named groups: each item is a mapping of them. */
  parts?: GroupMatcher;
}

export interface Rule {
  line: number;
  match: GroupMatcher;
  /** Which of its groups goes to which column, both by number. */
  sets: { group: number; column: number }[];
  lineAction: (typeof LINE_ACTIONS)[number];
  recordAction: (typeof RECORD_ACTIONS)[number];
  /** The next state, or the message of an Error. */
  target?: string;
}

export interface Template {
  file: string;
  columns: Column[];
  states: Map<string, Rule[]>;
}

export function readTemplate(text: string, file: string): Template {
  if (text.length > MAX_TEMPLATE) throw new SourceError("a TextFSM template may be at most 1 MiB", file);
  const columns = new Map<string, Column>();
  const states = new Map<string, Rule[]>();
  let inHeader = true;
  let rules: Rule[] | undefined;
  for (const [at, whole] of text.split(/\r\n?|\n/).entries()) {
    const line = whole.trimEnd();
    if (line.trimStart().startsWith("#")) continue;
    try {
      const pasted = pastedIn(line.replace(/ -> +Error +".*"$/, ""));
      if (pasted) fail(pasted);
      if (!line) [inHeader, rules] = [false, undefined];
      else if (inHeader) addColumn(line, columns);
      else if (rules) rules.push(readRule(line, at + 1, columns));
      else states.set(checkStateName(line, states), (rules = []));
    } catch (error) {
      throw error instanceof CommandError ? new SourceError(error.message, file, at + 1) : error;
    }
  }
  checkStates(states, file);
  return { file, columns: [...columns.values()], states };
}

function addColumn(line: string, columns: Map<string, Column>): void {
  if (!line.startsWith("Value "))
    fail(
      columns.size > 0
        ? "a blank line must follow the last Value"
        : "a template begins with lines such as: Value NAME (\\S+)",
    );
  const [, listed, name = "", pattern = ""] =
    /^Value (?:([^ (]+) )?([^ (]+) (\(.*\))$/s.exec(line) ??
    fail("write a value as: Value [Option,Option] NAME (regex), with one space between the parts");
  const options = new Set<(typeof OPTIONS)[number]>();
  for (const word of listed?.split(",") ?? []) {
    const option =
      OPTIONS.find((known) => known === word) ??
      fail(`'${word}' is not an option; there are ${OPTIONS.join(", ")}`);
    if (options.has(option)) fail(`the option ${option} is given twice`);
    options.add(option);
  }
  if (name.length > MAX_NAME) fail(`a value's name may have at most ${MAX_NAME} characters`);
  // Records have their keys in lower case, so one would hide the other.
  if ([...columns.keys()].some((other) => other.toLowerCase() === name.toLowerCase()))
    fail(`the value ${name} is declared twice`);
  const match = matcherOf(pattern);
  const parts = options.has("List") && match.named.length > 0 ? match : undefined;
  columns.set(name, { name, at: columns.size, options, pattern, parts });
}

function checkStateName(line: string, states: Map<string, Rule[]>): string {
  if (line.startsWith("Value ")) fail("values must come first, with no blank line before or among them");
  if (/^\s+\^/.test(line)) fail("this rule is in no state: a blank line ends a state");
  if (!/^[\p{L}\p{N}_]+$/u.test(line) || line.length > MAX_NAME)
    fail(`a state's name is one word of at most ${MAX_NAME} letters, digits or _, at the start of the line`);
  if ([...LINE_ACTIONS, ...RECORD_ACTIONS].some((action) => action === line))
    fail(`${line} is an action, and cannot name a state`);
  if (states.has(line)) fail(`the state ${line} is declared twice`);
  return line;
}

function readRule(text: string, line: number, columns: Map<string, Column>): Rule {
  if (!/^( {1,2}|\t)\^/.test(text))
    fail("a rule begins with one or two spaces and ^, and a blank line comes before each state");
  const [, pattern = text.trim(), action = ""] = /^(.*)\s->(.*)$/s.exec(text.trim()) ?? [];
  const [, lineAction = "Next", joined, alone, target] =
    ACTION.exec(action) ??
    fail(`write an action as: -> [${LINE}][.${RECORD}] [State], or -> Error "message"`);
  if (lineAction === "Continue" && target) fail("Continue cannot change the state");
  const match = matcherOf(columns.size > 0 ? substitute(pattern, columns) : pattern);
  return {
    line,
    match,
    sets: match.named
      .filter(({ name }) => columns.has(name))
      .map(({ name, number }) => ({ group: number, column: columns.get(name)!.at })),
    lineAction: lineAction as Rule["lineAction"],
    recordAction: (joined ?? alone ?? "NoRecord") as Rule["recordAction"],
    target,
  };
}

function substitute(pattern: string, columns: Map<string, Column>): string {
  return pattern.replace(/\$(\$|[a-z_]\w*|\{[a-z_]\w*\})?/gi, (_, word: string | undefined) => {
    if (word === "$") return "$";
    const name = word?.replace(/[{}]/g, "") ?? fail("a $ must begin ${NAME}; write the end of a line as $$");
    const column = columns.get(name) ?? fail(`no value is named ${name}.${didYouMean(name, columns.keys())}`);
    return `(?P<${name}>${column.pattern.slice(1)}`;
  });
}

function checkStates(states: Map<string, Rule[]>, file: string): void {
  if (!states.has("Start")) throw new SourceError("there is no state named Start", file);
  for (const [name, rules] of states) {
    for (const { line, lineAction, target } of rules) {
      if (isFinal(name)) throw new SourceError(`the state ${name} can have no rules`, file, line);
      if (target && lineAction !== "Error" && !isFinal(target) && !states.has(target))
        throw new SourceError(`no state is named ${target}.${didYouMean(target, states.keys())}`, file, line);
    }
  }
}

/** Why a pattern would match nothing, if it has a character that only looks like what a device prints. */
export function pastedIn(pattern: string): string | undefined {
  const found = /[^\0-\x7f]/.test(pattern) ? findConfusable(pattern) : undefined;
  const code = found && pattern.charCodeAt(found.index).toString(16).padStart(4, "0");
  return found && `${found.reason}. To match that very character, write \\u${code}`;
}

export function isFinal(state: string): boolean {
  return state === "End" || state === "EOF";
}

function fail(reason: string): never {
  throw new CommandError(reason);
}
