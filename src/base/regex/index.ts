import { createContext, Script } from "node:vm";
import { getOrCreate } from "../maps.ts";
import { CommandError } from "../errors.ts";
import { regexOf, tooLarge, translateSource } from "./python.ts";

interface RegexOptions {
  ignorecase?: boolean;
  multiline?: boolean;
}

const CACHE_SIZE = 1000;
const cache = new Map<string, RegExp>();

/** A pattern in Python's dialect. Groups keep their numbers and names. It searches: it is not anchored. */
export function pythonRegex(pattern: string, { ignorecase, multiline }: RegexOptions = {}): RegExp {
  const flags = (ignorecase ? "i" : "") + (multiline ? "m" : "");
  const regex = getOrCreate(cache, `${flags}/${pattern}`, () => {
    const translated = translateSource(pattern, flags);
    return regexOf(translated.source, translated.flags);
  });
  if (cache.size > CACHE_SIZE) cache.delete(cache.keys().next().value ?? "");
  return regex;
}

export const REGEX_LIMIT_MS = 1000;

let guard: { script: Script; context: { work?: () => unknown } } | undefined;

/**
 * Runs synchronous matching, and stops it if it backtracks without end. Stopped work runs no `finally` block,
 * so it should only compute. A call starts a timer thread: guard a whole loop, not each match.
 */
export function withRegexLimit<T>(work: () => T, milliseconds = REGEX_LIMIT_MS): T {
  guard ??= { script: new Script("work()"), context: createContext({}) };
  const { script, context } = guard;
  if (context.work) return work();
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(milliseconds), displayErrors: false }) as T;
  } catch (error) {
    // The engine compiles at the first match, and its complaint quotes the pattern.
    if (error instanceof SyntaxError && error.message.startsWith("Invalid regular expression"))
      throw tooLarge();
    // The timeout is made in the guard's context, so it is no instance of this one's Error.
    const code = (error as { code?: unknown } | null)?.code;
    if (code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new CommandError(
      `a regular expression was stopped after ${Math.ceil(milliseconds)} ms; rewrite any repeat inside a repeat, such as (a+)+`,
    );
  } finally {
    context.work = undefined;
  }
}
