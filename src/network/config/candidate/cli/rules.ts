// A config.yaml of kind `candidate`. docs/extending/config-rules.md describes the keys.
import {
  convert,
  many,
  object,
  optional,
  readDefinition,
  regex,
  SchemaError,
} from "../../../../base/schema/index.ts";
import type { Infer } from "../../../../base/schema/index.ts";
import type { Value } from "../../../../base/values/value.ts";
import { AHEAD } from "./ahead.ts";

const pattern = regex();
const commands = many("text", { minLength: 1 });
/** Commands, as their words. */
const commandList = convert("text", (text) => text.split(",").map((command) => command.trim().split(/\s+/)));
const answers = many(object({ match: pattern, send: "text" }));

const FREE_TEXT = convert(object({ start: pattern, invitation: optional(pattern), end: "text?" }), (rule) => {
  if (rule.start.source.includes("(?<delimiter>")) return { ...rule, end: undefined };
  if (rule.end === undefined) throw new SchemaError("is required", "end");
  return rule;
});

/** Config that is typed a line at a time. */
const TYPED = object({
  comment: pattern,
  /** Without it the platform needs a tree.yaml with `syntax: set`, by which a replacement is worked out. */
  clear: "text?",
  /** A line that every whole config has. */
  needs: optional(pattern),
  freeText: many(FREE_TEXT),
  blocks: many(object({ start: pattern, end: pattern })),
  /** Finds the name in a line that defines an alias. */
  alias: optional(pattern),
  negations: many("text"),
  refuse: optional(commandList),
  /** Commands that do no harm in a section, where config may begin with the same word. */
  refuseAtTop: optional(commandList),
  allow: many(pattern),
  /** First words of config. With them, a dry run asks the device about any other before it types it. */
  words: optional(convert("text", (text) => new Set(text.split(/[\s,]+/)))),
  /** The device's reply to a line that it cannot parse. */
  invalid: optional(pattern),
  /** Without it, each line waits for the reply to the last. */
  ahead: optional(AHEAD),
});

/** Config that one command reads whole. */
const PASTED = object({
  comment: pattern,
  invitation: pattern,
  done: pattern,
  error: pattern,
  formats: many(object({ match: pattern, merge: "text", replace: "text?", eachLine: pattern })),
});

const COMMIT = object({
  check: "text?",
  command: "text",
  forReplace: "text?",
  comment: "text?",
  commentLength: { type: "integer", default: 400, min: 1 },
  answers,
  done: optional(pattern),
  failed: optional(pattern),
  empty: optional(pattern),
  warning: optional(pattern),
  /** Replies that tell the user nothing. */
  routine: optional(pattern),
  /** Lines that a commit writes by itself. */
  writes: optional(pattern),
  /** The start of a line whose value a commit hashes, and the start that it then has. */
  hashes: optional(object({ typed: pattern, stored: "text" })),
  explain: "text?",
});

const TIMER = object({
  command: "text",
  forReplace: "text?",
  minSeconds: { type: "integer", default: 1, min: 1 },
  maxSeconds: { type: "integer", default: null, min: 1 },
  /** Only the session that made the commit can end its timer, so a second one makes it, and stays open. */
  holdsSession: { type: "boolean", default: false },
  /** Lines that the config must have before and after the commit, and what to say if it lacks one. */
  needs: many(object({ match: pattern, otherwise: "text" })),
  /** It starts before the commit does, and runs on if that fails. */
  startsFirst: { type: "boolean", default: false },
  answers,
  /** A reply to `confirm` that looks like an error and is none. */
  done: optional(pattern),
  status: "text",
  pending: many(pattern, { minLength: 1 }),
  inCandidate: { type: "boolean", default: false },
  confirm: commands,
  revert: commands,
});

const DIFF = object({
  command: "text",
  forReplace: "text?",
  style: { type: "text", choices: ["unified", "headed", "marked"] },
});

/** Of a device that prints its candidate, and whose own diff is never read. */
export const NO_DIFF: Infer<typeof DIFF> = { command: "", forReplace: undefined, style: "unified" };

const FILE = object({
  kind: "text",
  takesLines: { type: "boolean", default: false },
  read: object({
    running: "text",
    startup: "text?",
    /** Print what a commit would leave. Without them, or if they are refused, the diff is laid on the running config. */
    candidate: "text?",
    candidateForReplace: "text?",
    prefix: { type: "text", default: "" },
    /** Commands that are typed with no prefix in the candidate too. */
    unprefixed: optional(pattern),
    header: pattern,
    trailer: optional(pattern),
    whole: pattern,
  }),
  save: optional(
    object({ command: "text", done: pattern, inCandidate: { type: "boolean", default: false } }),
  ),
  lookFirst: optional(object({ open: "text", leave: "text", answers })),
  open: "text",
  inside: pattern,
  discard: commands,
  locked: pattern,
  /** False if others can commit while the candidate is open. */
  exclusive: { type: "boolean", default: true },
  sessions: optional(object({ list: "text", understood: pattern, open: pattern, remove: commands })),
  typed: optional(TYPED),
  pasted: optional(PASTED),
  diff: optional(DIFF),
  commit: COMMIT,
  timer: optional(TIMER),
});

const RULES = convert(FILE, ({ typed, pasted, ...rules }) => {
  const load = typed ?? pasted;
  if (!load || (typed && pasted)) throw new SchemaError("or pasted must be given, not both", "typed");
  if (rules.timer && rules.commit.forReplace !== undefined && rules.timer.forReplace === undefined)
    throw new SchemaError("is required with commit:for_replace", "timer", "for_replace");
  if (typed?.clear !== undefined && !typed.refuse) throw new SchemaError("is required", "typed", "refuse");
  if (typed && typed.clear === undefined && rules.read.candidate === undefined)
    throw new SchemaError("is required unless read:candidate is given", "typed", "clear");
  if (
    !rules.diff &&
    (rules.read.candidate === undefined || rules.lookFirst || rules.commit.check !== undefined)
  )
    throw new SchemaError("is required", "diff");
  if (typed?.words && (!typed.invalid || typed.negations.length === 0))
    throw new SchemaError("needs invalid and negations", "typed", "words");
  // A named session locks nothing.
  return { ...rules, load, diff: rules.diff ?? NO_DIFF, exclusive: rules.exclusive && !rules.sessions };
});

export type CandidateRules = Infer<typeof RULES>;
export type TypedLoadRules = Infer<typeof TYPED>;
export type PastedLoadRules = Infer<typeof PASTED>;
export type CandidateTimerRules = Infer<typeof TIMER>;
export type DiffStyle = CandidateRules["diff"]["style"];

export function parseRules(data: Value, file: string): CandidateRules {
  return readDefinition(RULES, data, file);
}
