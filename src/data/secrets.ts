// The secrets that this process knows, and the one way to hide them. Mask what is shown or kept, never what is used.
import { SecretIndex, SHORTEST } from "./secret-index.ts";
import type { Span } from "./secret-index.ts";
import { canBeSecret, holdsSecrets, standingOf } from "./secret-keys.ts";
import type { Standing } from "./secret-keys.ts";
import { secretsInLines } from "./secret-lines.ts";
import { entries, isMapping, mapping } from "./value.ts";
import type { Scalar, Value } from "./value.ts";

export { isSecretKey } from "./secret-keys.ts";

export const MASK = "********";

/** Jobs have a store of their own, so that no flood of them makes the process forget pillar's. */
export type SecretSource = "settings" | "job";
const CAPACITY: Record<SecretSource, number> = { settings: 250_000, job: 10_000 };

/** One word or number. To hide each `admin` or `cisco` would spoil the text, and give the password away. */
const ORDINARY = /^(?:[A-Za-z][a-z]{1,7}|[A-Z]{1,8}|\d{1,8})$/;
const LONGEST_ORDINARY = 8;
/** What stands before a secret in a config line, YAML, JSON or XML. */
const LEAD =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|community|key(?:-string)?|token|psk|md5)s?\\?["']?[ \t:=>]{1,8}(?=((?:\d |\[)?\\?["']?))/gi;
/** Libraries quote a URL in their errors, with any password in it. */
const IN_URL = /(:\/\/[^\s/:@]{0,256}:)[^\s/]{1,1024}@/g;
/** A device prints a password back hashed, or under a cipher that anyone can undo. */
const ENCIPHERED =
  /\$(?:[15689]|14|2[aby])\$[^\s"';<\\]{8,1024}|(?<=(?:password|secret|key|key-string|md5) 7 )[\dA-Fa-f]{6,1024}\b/g;

const known: Record<SecretSource, Set<string>> = { settings: new Set(), job: new Set() };
const index = new SecretIndex();
/** Frozen data that many pillars share is searched once. */
const searched = new WeakSet<object>();

/** From now on this text is masked. An old password stays masked after it is replaced. */
export function addSecret(secret: string, source: SecretSource = "settings"): void {
  const held = known[source];
  if (secret.trim() === "" || secret === MASK) return;
  const isNew = !held.delete(secret);
  held.add(secret);
  if (!isNew) return;
  for (const form of formsOf(secret)) index.add(form);
  if (held.size <= CAPACITY[source]) return;
  const [oldest = ""] = held;
  held.delete(oldest);
  for (const form of formsOf(oldest)) index.remove(form);
}

/** Adds whatever stands under a key that is named like a password, at any depth. */
export function learnSecrets(data: Value, source: SecretSource = "settings"): void {
  const visit = (key: Scalar, value: Value, standing: Standing, depth: number): void => {
    if (typeof value !== "object" || value === null) {
      if (holdsSecrets(standing) && canBeSecret(key, value)) addSecret(String(value), source);
      return;
    }
    if (depth === 1 && standing === "open" && source === "settings" && Object.isFrozen(value)) {
      if (searched.has(value)) return;
      searched.add(value);
    }
    if (Array.isArray(value)) for (const item of value) visit(key, item, standing, depth + 1);
    else if (isMapping(value))
      for (const [name, item] of entries(value)) visit(name, item, standingOf(name, standing), depth + 1);
  };
  visit(null, data, "open", 0);
}

/** The text with each known secret replaced. An ordinary word is replaced only after `password` or the like. */
export function maskSecrets(text: string, mask = MASK): string {
  if (text.length < SHORTEST) return text;
  const spans = [...index.find(text), ...ordinaryIn(text), ...secretsInLines(text)].sort(([a], [b]) => a - b);
  let [shown, done] = ["", 0];
  for (const [start, end] of spans) {
    if (start > done || done === 0) shown += text.slice(done, start) + mask;
    done = Math.max(done, end);
  }
  shown += text.slice(done);
  if (shown.includes("$") || shown.includes(" 7 ")) shown = shown.replace(ENCIPHERED, mask);
  return shown.includes("@") ? shown.replace(IN_URL, `$1${mask}@`) : shown;
}

export interface MaskOptions {
  /** The data is pillar or settings, where a whole value that equals a secret is one, however ordinary. */
  settings?: boolean;
}

/** Data with known secrets masked, and all that is under a password-like key. What holds none comes back itself. */
export function maskValue<T extends Value>(data: T, { settings = false }: MaskOptions = {}): T {
  const visit = (key: Scalar, value: Value, standing: Standing): Value => {
    if (typeof value !== "object" || value === null) {
      if (holdsSecrets(standing) && canBeSecret(key, value)) return MASK;
      if (settings && canBeSecret(key, value) && isKnown(String(value))) return MASK;
      return typeof value === "string" ? maskSecrets(value) : value;
    }
    if (value instanceof Uint8Array) return maskBytes(value, holdsSecrets(standing));
    if (Array.isArray(value)) {
      const items = value.map((item) => visit(key, item, standing));
      return items.every((item, at) => Object.is(item, value[at])) ? value : items;
    }
    let isSame = true;
    const pairs = entries(value).map(([name, item]): [Scalar, Value] => {
      const shownName = typeof name === "string" ? maskSecrets(name) : name;
      const shown = visit(name, item, standingOf(name, standing));
      isSame &&= shownName === name && Object.is(shown, item);
      return [shownName, shown];
    });
    return isSame ? value : mapping(keptApart(pairs));
  };
  return visit(null, data, "open") as T;
}

function isKnown(text: string): boolean {
  return known.settings.has(text) || known.job.has(text);
}

function maskBytes(bytes: Uint8Array, isSecret: boolean): Value {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  return isSecret || index.find(text).length > 0 ? MASK : bytes;
}

/** Two keys that were masked alike must not become one. */
function keptApart(pairs: [Scalar, Value][]): [Scalar, Value][] {
  const counts = new Map<Scalar, number>();
  return pairs.map(([key, value]) => {
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return [count === 1 ? key : `${String(key)} (${count})`, value];
  });
}

function ordinaryIn(text: string): Span[] {
  const spans: Span[] = [];
  LEAD.lastIndex = 0;
  for (let lead = LEAD.exec(text); lead; lead = LEAD.exec(text)) {
    for (const start of new Set([LEAD.lastIndex, LEAD.lastIndex + (lead[1]?.length ?? 0)])) {
      for (let end = Math.min(start + LONGEST_ORDINARY, text.length); end > start; end--) {
        if (!/[\w-]/.test(text.charAt(end)) && isKnown(text.slice(start, end))) spans.push([start, end]);
      }
    }
  }
  return spans;
}

/** A secret as it is, line by line, and as a message, XML, a URL, a shell or YAML would quote it. */
function formsOf(secret: string): string[] {
  const isDistinct = (text: string): boolean => text.length >= SHORTEST && !ORDINARY.test(text);
  if (!isDistinct(secret)) return [];
  const lines = secret.split("\n").map((line) => line.trim());
  const parts = new Set([secret, ...lines.filter((line) => isDistinct(line) && !line.startsWith("-----"))]);
  const forms = [...parts].flatMap((part) => {
    if (/^[\w.-]*$/.test(part)) return [part];
    const xml = part.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    return [
      part,
      JSON.stringify(part).slice(1, -1),
      part.replace(/['\\]/g, "\\$&"),
      part.replaceAll("'", "''"),
      part.replaceAll("'", "'\\''"),
      xml,
      xml.replaceAll('"', "&quot;"),
      xml.replaceAll('"', "&quot;").replaceAll("'", "&apos;"),
      encodeURIComponent(Buffer.from(part).toString()),
    ];
  });
  return [...new Set(forms)];
}
