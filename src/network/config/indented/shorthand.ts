// Abbreviated keywords, as in `sw tr al vl 40`, spelt out by a context's `keywords`.
import { getOrCreate } from "../../../base/maps.ts";
import type { ConfigContext } from "../tree/contexts.ts";
import type { ConfigNode } from "../tree/node.ts";

/** The words that may come next. `*` stands for a value. */
type Keywords = Map<string, Keywords>;

const MOST_WORDS = 8;
const known = new WeakMap<ConfigContext, Keywords>();
const printed = new WeakMap<ConfigNode, Map<ConfigContext, Set<string>>>();

/** A word that `config` itself has in that place is whole, whatever longer keyword begins with it. */
export function inFull(text: string, context: ConfigContext, config: ConfigNode, negation: string): string {
  if (context.keywords.length === 0) return text;
  let next: Keywords | undefined = getOrCreate(known, context, () => keywordsOf(context.keywords));
  const words: string[] = [];
  let first = 0;
  let full = text;
  for (let start = 0; next?.size && start < text.length && words.length < MOST_WORDS;) {
    const space = text.indexOf(" ", start);
    const end = space < 0 ? text.length : space;
    let word = text.slice(start, end);
    for (start = end; text[start] === " ";) start++;
    if (words.length === 0 && (word === negation || word === "default")) {
      first = words.push(word);
      continue;
    }
    let after: Keywords | undefined = next.get(word) ?? next.get("*");
    if (!after) {
      const only = keywordFor(word, next);
      if (
        only === undefined ||
        leadsIn(config)
          .get(context)
          ?.has([...words.slice(first), word].join(" "))
      )
        break;
      word = only;
      after = next.get(word);
      full = [...words, word].join(" ") + text.slice(end);
    }
    words.push(word);
    next = after;
  }
  return full;
}

/** The only one that begins so. */
function keywordFor(word: string, keywords: Keywords): string | undefined {
  if (!/^[a-z]/i.test(word)) return undefined;
  const lower = word.toLowerCase();
  if (keywords.has(lower)) return lower;
  let only: string | undefined;
  for (const keyword of keywords.keys()) {
    if (keyword[0] !== lower[0] || !keyword.startsWith(lower)) continue;
    if (only !== undefined) return undefined;
    only = keyword;
  }
  return only;
}

function keywordsOf(commands: string[]): Keywords {
  const root: Keywords = new Map();
  for (const command of commands) {
    let places = [root];
    for (const choices of command.split(" "))
      places = places.flatMap((place) =>
        choices.split("|").map((word) => getOrCreate(place, word, () => new Map())),
      );
  }
  return root;
}

/** How the lines of each kind of section begin. */
function leadsIn(config: ConfigNode): Map<ConfigContext, Set<string>> {
  return getOrCreate(printed, config, () => {
    const leads = new Map<ConfigContext, Set<string>>();
    const sections = [config];
    for (const { context, items } of sections) {
      const found = getOrCreate(leads, context, () => new Set<string>());
      for (const child of items) {
        if (!child.isEmpty && !child.isGroup) sections.push(child);
        let lead = "";
        for (const word of child.line.replace(/^no /, "").split(" ", MOST_WORDS))
          found.add((lead += lead ? ` ${word}` : word));
      }
    }
    return leads;
  });
}
