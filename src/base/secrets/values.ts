// Finds known secrets in text. To hide each `admin` or `public` would spoil the text, and give the password away.
import { shippedPlatformFiles } from "../package.ts";
import type { SecretSpan } from "./search.ts";
import { isOrdinary } from "./registry.ts";
import type { Owners, SecretRegistry } from "./registry.ts";

/** A shorter secret counts only as a word of its own. */
const ANYWHERE = 6;
const LONGEST_ORDINARY = 8;
/** What stands before a secret in a config line, YAML, JSON or XML. */
const LEAD =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|community|key(?:-string)?|token|psk|md5)s?\\?["']?[ \t:=>]{1,8}(?=((?:\d |\[)?\\?["']?))/gi;
/** Up to an argument of a line that a diff adds or removes. */
const IN_CHANGED_LINE = /(?<=^[-+] {0,64}(?!no )[^\s-][^\n]{0,256})/my;
/** The same in any line of a config. */
const IN_CONFIG_LINE = /(?<=^ {0,64}(?!no )[^\s!#][^\n]{0,256})/my;
/** Factory passwords, which are the names of accounts too. */
const WELL_KNOWN = "admin public private password secret enable default network manager router switch";
const IN_WORD = /[\w-]/;

let wellKnown: Set<string> | undefined;

/** A shipped platform adds its own with a line `#well-known WORD` in its secrets.txt. */
function isWellKnown(word: string): boolean {
  wellKnown ??= new Set([
    ...WELL_KNOWN.split(" "),
    ...shippedPlatformFiles("secrets.txt").flatMap(({ text }) => text.match(/(?<=^#well-known )\w+/gm) ?? []),
  ]);
  return wellKnown.has(word.toLowerCase());
}

export function knownSecretsIn(
  text: string,
  registry: SecretRegistry,
  owners: Owners | "all",
  isConfig = false,
): SecretSpan[] {
  const argument = isConfig ? IN_CONFIG_LINE : IN_CHANGED_LINE;
  const counts = (secret: string, start: number, end: number): boolean => {
    const isPlain = secret.length <= LONGEST_ORDINARY && isOrdinary(secret);
    if (!isPlain && secret.length >= ANYWHERE) return registry.has(secret, owners);
    if (IN_WORD.test(text.charAt(start - 1)) || IN_WORD.test(text.charAt(end))) return false;
    if (!isPlain) return registry.has(secret, owners);
    // A template put it there, in a form that no platform lists.
    if (secret.length < 5 || isWellKnown(secret) || !registry.has(secret, owners, "settings")) return false;
    argument.lastIndex = start;
    return argument.test(text);
  };
  const spans = registry.index.find(text, counts);
  LEAD.lastIndex = 0;
  for (let lead = LEAD.exec(text); lead; lead = LEAD.exec(text)) {
    for (const start of lead[1] ? [LEAD.lastIndex, LEAD.lastIndex + lead[1].length] : [LEAD.lastIndex]) {
      for (let end = Math.min(start + LONGEST_ORDINARY, text.length); end > start; end--) {
        if (!IN_WORD.test(text.charAt(end)) && registry.has(text.slice(start, end), owners))
          spans.push([start, end]);
      }
    }
  }
  return spans;
}
