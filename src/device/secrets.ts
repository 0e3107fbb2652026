import { maskSecrets as maskKnown } from "../data/secrets.ts";

const MASK = "***";
/** Patterns are users' too, and may take quadratic time. No secret starts further into a line. */
const LONGEST_SEARCH = 4096;
/** The patterns are written for lines as a config has them, and a line that undoes one repeats its secret. */
const NEGATION = /^\s*(?:no|default|undo) /;

/** One line of a device's, with known secrets masked, and what the platform's patterns take for one. */
export function maskSecrets(line: string, patterns: readonly RegExp[]): string {
  // In this order, since a pattern would take only the first word of a secret that has several.
  const shown = maskKnown(line, MASK);
  const negation = NEGATION.exec(shown)?.[0] ?? "";
  return negation + maskPatterns(shown.slice(negation.length), patterns, MASK);
}

/** One line, with whatever a group of one of the patterns matches replaced by `mask`. */
export function maskPatterns(line: string, patterns: readonly RegExp[], mask: string): string {
  const searched = line.slice(0, LONGEST_SEARCH);
  const spans = patterns
    .filter((pattern) => pattern.test(searched))
    .flatMap((pattern) => [...searched.matchAll(new RegExp(pattern, "dg"))])
    .flatMap((match) => match.indices?.slice(1) ?? [])
    .filter((span) => span !== undefined)
    .sort(([a], [b]) => a - b);
  let shown = "";
  let done = 0;
  for (const [start, end] of spans) {
    if (start > done || shown === "") shown += line.slice(done, start) + mask;
    done = Math.max(done, end === LONGEST_SEARCH ? line.length : end);
  }
  return shown + line.slice(done);
}
