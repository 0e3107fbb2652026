// The lines that a platform knows to be plain config, and which may therefore be typed before the last is answered.
import { convert, many, object, regex } from "../../../../base/schema/index.ts";
import type { Infer } from "../../../../base/schema/index.ts";

/** Whole words at the start of a line, so that no abbreviation matches. */
const lines = many(regex("", (source) => `^(?:${source})(?: |$)`));
const flag = { type: "boolean", default: false } as const;

const SECTION_KEYS = {
  start: regex("", (source) => `^(?:${source})$`),
  lines,
  /** It passes each known line of the level above up to that level. Any section passes up the start of its own kind. */
  passesUp: flag,
  /** No two of its kind have the same prompt. */
  namedInPrompt: flag,
} as const;

const INNERMOST = convert(object(SECTION_KEYS), (section) => ({ ...section, sections: [] }));
const INNER = object({ ...SECTION_KEYS, sections: many(INNERMOST) });
/** Some systems take what follows for another command. */
const SEPARATOR = /[;|]/;

export const AHEAD = object({
  /** Of one write. All of it must fit the device's input buffer. */
  maxBytes: { type: "integer", default: 1024, min: 1, max: 4000 },
  /** What the device may say to a line that it takes. Anything else could be an error that an echo has broken. */
  notices: many(regex()),
  lines,
  sections: many(object({ ...SECTION_KEYS, sections: many(INNER) })),
});

export type AheadRules = Infer<typeof AHEAD>;

export interface KnownSection {
  start: RegExp;
  lines: RegExp[];
  passesUp: boolean;
  namedInPrompt: boolean;
  sections: KnownSection[];
}

export interface Landing {
  /** How many of the open sections stay open. */
  depth: number;
  /** The section that the line opens. */
  opens?: KnownSection;
}

/** Where the device takes a line that is typed in the `open` sections. Nothing is known inside an unknown one. */
export function landingOf(
  text: string,
  rules: AheadRules,
  open: (KnownSection | undefined)[],
): Landing | undefined {
  if (open.includes(undefined) || SEPARATOR.test(text)) return undefined;
  for (let depth = open.length; depth >= 0; depth--) {
    const section = open[depth - 1];
    const { lines, sections } = section ?? rules;
    const opens = sections.find(({ start }) => start.test(text));
    if (opens || lines.some((pattern) => pattern.test(text))) return { depth, opens };
    if (section && !section.passesUp)
      return section.start.test(text) ? { depth: depth - 1, opens: section } : undefined;
  }
  return undefined;
}
