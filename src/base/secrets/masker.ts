// The one way to hide secrets. Mask what is shown or kept, never what is used.
//
// Text is masked with the secrets of the minions that it is about, and no others: else whoever can put a guess into a job
// would learn from its record whether that is another device's password.
import { isListed, numberRepeats } from "../maps.ts";
import type { SecretSpan } from "./search.ts";
import type { Forms } from "./forms.ts";
import { canBeSecret, holdsSecrets, inList, isHidden, namesSecret, sensitivityOf } from "./keys.ts";
import type { Sensitivity } from "./keys.ts";
import { LineScanner, secretsInLines } from "./lines.ts";
import type { SecretRules, UsersRules } from "./lines.ts";
import { SecretRegistry } from "./registry.ts";
import type { Owners, SecretSource } from "./registry.ts";
import { secretsByShape } from "./shapes.ts";
import { knownSecretsIn } from "./values.ts";
import { entries, isMapping, mapping } from "../values/value.ts";
import type { Scalar, Value } from "../values/value.ts";

export { isSecretKey } from "./keys.ts";
export type { Owners, SecretRules };

export const MASK = "********";
/** Owns what is learnt outside any minion or run, such as the passwords in a daemon's config files. */
export const PROCESS = "";

/** `all` is for the daemon's own log, which only its operator reads. */
type About = Owners | "all";

const SHORTEST_TEXT = 4;
const REMEMBERED_TEXTS = 2000;
/** A part of pillar with more secrets than this is noted once for all the minions that share it. */
const MANY = 16;

/** Where results hold config. */
const CONFIG_KEYS = new Set<Scalar>(["loaded_config", "running", "startup", "candidate", "applied"]);

const registry = new SecretRegistry();
const rulesByOwner = new Map<string, readonly SecretRules[]>();
const formsByOwner = new Map<string, Forms>();
/** Frozen data that many pillars share is searched once. */
const searched = new WeakMap<object, ReadonlySet<string>>();
const ownerSources: (() => Owners | undefined)[] = [];

/** Tells the masker how to find out whom the running code works for. The last source that knows decides. */
export function takeOwnersFrom(source: () => Owners | undefined): void {
  ownerSources.unshift(source);
}

/** Whose secrets the running code may have seen: its minion's, its run's, or else the process's. */
export function currentOwners(): Owners {
  for (const source of ownerSources) {
    const owners = source();
    if (owners) return owners;
  }
  return [PROCESS];
}

/** The one of them that what it learns belongs to. */
export function currentOwner(): string {
  return currentOwners()[0] ?? PROCESS;
}

/** From now on this text is masked. An old password stays masked after it is replaced. */
export function addSecret(
  secret: string,
  source: SecretSource = "settings",
  owners: Owners = [currentOwner()],
): void {
  if (canBeKnown(secret)) registry.add(secret, source, owners);
}

/** Adds whatever stands under a key that is named like a password, at any depth. */
export function learnSecrets(
  data: Value,
  source: SecretSource = "settings",
  owners: Owners = [currentOwner()],
): void {
  const parts = isMapping(data) ? entries(data) : [[null, data] as const];
  for (const [key, part] of parts) {
    const isShared =
      source === "settings" && typeof part === "object" && part !== null && Object.isFrozen(part);
    const sensitivity = sensitivityOf(key, "open");
    if (sensitivity === "open" && typeof part !== "object") continue;
    const isCached = isShared && sensitivity === "open";
    const secrets = (isCached ? searched.get(part) : undefined) ?? secretsUnder(key, part, sensitivity);
    if (isCached) searched.set(part, secrets.size > 0 ? secrets : NONE);
    if (isCached && secrets.size > MANY) for (const owner of owners) registry.addShared(secrets, owner);
    else for (const secret of secrets) registry.add(secret, source, owners);
  }
}

/** Adds the secrets in config that is to be pushed, since an error may quote one without the words around it. */
export function learnFromConfig(text: string): void {
  for (const span of secretsByForm(text)) addSecret(text.slice(...span), "job");
}

/** The patterns of users' platforms that apply to text about `owners`, in place of any earlier ones. */
export function setSecretRules(rules: readonly SecretRules[], owners: Owners = [currentOwner()]): void {
  const some = rules.filter(({ secrets, secretsUnder }) => secrets.length + secretsUnder.length > 0);
  for (const owner of owners) {
    if (some.length > 0) rulesByOwner.set(owner, some);
    else rulesByOwner.delete(owner);
  }
}

/** The forms in users' secrets.txt files, for text about a minion that has synced them. Those of `PROCESS` are for all text. */
export function setUsersForms(forms: Forms | undefined, owner: string): void {
  if (forms?.byWord.length) formsByOwner.set(owner, forms);
  else formsByOwner.delete(owner);
}

/** Where the form of the text shows a secret, whether or not it is known. The places may overlap. */
export function secretsByForm(text: string, about: About = currentOwners()): SecretSpan[] {
  return both(secretsInLines(text, rulesOf(about)), secretsByShape(text));
}

/** The text with each secret replaced. It keeps its lines, but for a known secret that has several. */
export function maskSecrets(text: string, about: About = currentOwners()): string {
  if (text.length < SHORTEST_TEXT) return text;
  return withMasks(text, both(secretsByForm(text, about), knownSecretsIn(text, registry, about)));
}

/** A config or a reply, with what `standIn` gives in place of each secret. With `shapes`, no line is read as config. */
export function replaceSecrets(text: string, standIn: (secret: string) => string, only?: "shapes"): string {
  if (text.length < SHORTEST_TEXT) return text;
  if (only) return withMasks(text, secretsByShape(text), standIn);
  return withMasks(
    text,
    secretsByForm(text).concat(knownSecretsIn(text, registry, currentOwners(), true)),
    standIn,
  );
}

/** For text that comes a line at a time. It remembers the section that it is in. */
export function lineMasker(about: About = currentOwners()): (line: string) => string {
  const scanner = new LineScanner();
  return (line) =>
    withMasks(line, [
      ...scanner.next(line, rulesOf(about)),
      ...secretsByShape(line),
      ...knownSecretsIn(line, registry, about),
    ]);
}

/** A config's lines, masked one for one. */
export function maskLines(
  lines: readonly string[],
  about: About = currentOwners(),
  isConfig = true,
): string[] {
  return maskByLine(lines.join("\n"), about, isConfig).split("\n");
}

/** The same by their form alone, so whichever secrets are known just now. */
export function maskForms(lines: readonly string[]): string[] {
  const text = lines.join("\n");
  return asLines(text, secretsByForm(text));
}

/** The same by the known secrets alone, which is far quicker. */
export function maskKnown(lines: readonly string[], about: About): string[] {
  const text = lines.join("\n");
  const spans = knownSecretsIn(text, registry, about, true);
  return spans.length === 0 ? [...lines] : asLines(text, spans);
}

export interface MaskOptions {
  /** The data is pillar or settings, where a whole value that equals a secret is one, however ordinary. */
  settings?: boolean;
  about?: About;
  /** The data is taken to stand under this key. */
  under?: string;
}

/** Data with its secrets masked, and all that is under a password-like key. What holds none comes back itself. */
export function maskValue<T extends Value>(
  data: T,
  { settings = false, about = currentOwners(), under }: MaskOptions = {},
): T {
  /** Rows repeat their keys, and most of their values. */
  const texts = new Map<string, string>();
  const maskText = (text: string): string => {
    let shown = texts.get(text);
    if (shown === undefined) {
      if (texts.size >= REMEMBERED_TEXTS) texts.clear();
      texts.set(text, (shown = maskSecrets(text, about)));
    }
    return shown;
  };
  const visit = (key: Scalar, value: Value, sensitivity: Sensitivity): Value => {
    if (typeof value !== "object" || value === null) {
      if (isHidden(key, value, sensitivity)) return MASK;
      if (settings && canBeSecret(key, value) && registry.has(String(value), about)) return MASK;
      if (typeof value !== "string") return value;
      return CONFIG_KEYS.has(key) ? maskByLine(value, about, true) : maskText(value);
    }
    if (value instanceof Uint8Array) {
      const text = Buffer.from(value.buffer, value.byteOffset, value.length).toString();
      return holdsSecrets(sensitivity) || knownSecretsIn(text, registry, about).length > 0 ? MASK : value;
    }
    if (Array.isArray(value)) {
      if (!settings && !holdsSecrets(sensitivity) && areLines(value)) {
        const text = value.join("\n");
        const shown = maskByLine(text, about, CONFIG_KEYS.has(key));
        return shown === text ? value : shown.split("\n");
      }
      const items = value.map((item) => visit(key, item, inList(sensitivity)));
      return items.every((item, at) => Object.is(item, value[at])) ? value : items;
    }
    const pairs = entries(value);
    // Keys that are commands: one may be in the section that an earlier one opened.
    const keys = pairs.some(isCommandAndOutput) ? pairs.map(([name]) => name) : undefined;
    const commands = keys && areLines(keys) ? maskLines(keys, about, false) : undefined;
    let isSame = true;
    for (let at = 0; at < pairs.length; at++) {
      const name = pairs[at]![0];
      const item = pairs[at]![1];
      const isSecret = namesSecret(key, sensitivity, item) && !String(name).includes(MASK);
      const shownName = isSecret
        ? MASK
        : typeof name === "string"
          ? (commands?.[at] ?? maskText(name))
          : name;
      const shown = visit(name, item, sensitivityOf(name, sensitivity));
      if (shownName === name && Object.is(shown, item)) continue;
      pairs[at] = [shownName, shown];
      isSame = false;
    }
    if (isSame) return value;
    // Two keys that were masked alike must not become one.
    const distinct = numberRepeats<Scalar>();
    return mapping(pairs.map(([name, item]) => [distinct(name), item]));
  };
  return visit(null, data, sensitivityOf(under ?? null, "open")) as T;
}

const NONE: ReadonlySet<string> = new Set();

function canBeKnown(secret: string): boolean {
  return !/^[\s*]*$/.test(secret) && !secret.includes(MASK);
}

function secretsUnder(
  key: Scalar,
  value: Value,
  sensitivity: Sensitivity,
  found = new Set<string>(),
): Set<string> {
  if (Array.isArray(value)) for (const item of value) secretsUnder(key, item, inList(sensitivity), found);
  else if (isMapping(value)) {
    for (const [name, item] of entries(value)) {
      if (namesSecret(key, sensitivity, item) && canBeKnown(String(name))) found.add(String(name));
      secretsUnder(name, item, sensitivityOf(name, sensitivity), found);
    }
  } else if (holdsSecrets(sensitivity) && canBeSecret(key, value) && canBeKnown(String(value)))
    found.add(String(value));
  return found;
}

function rulesOf(about: About): UsersRules {
  if (formsByOwner.size === 0) return patternsOf(about);
  const owners = formsByOwner.has(PROCESS) ? [PROCESS] : about === "all" ? [...formsByOwner.keys()] : about;
  return [...new Set(owners.flatMap((owner) => formsByOwner.get(owner) ?? [])), ...patternsOf(about)];
}

function patternsOf(about: About): SecretRules[] {
  if (rulesByOwner.size === 0) return [];
  if (about === "all") return patternsOf(currentOwners());
  if (about.length > rulesByOwner.size)
    return [...rulesByOwner].flatMap(([owner, rules]) => (isListed(about, owner) ? rules : []));
  return about.flatMap((owner) => rulesByOwner.get(owner) ?? []);
}

/** A list of commands is one config: an item may be in the section that an earlier one opened. */
function areLines(items: readonly Value[]): items is string[] {
  return items.length > 1 && items.every((item) => typeof item === "string" && !item.includes("\n"));
}

function isCommandAndOutput([name, item]: [Scalar, Value]): boolean {
  return typeof name === "string" && typeof item === "string" && name.includes(" ");
}

/** Most texts have none, and `concat` is slow even then. */
const both = (some: SecretSpan[], more: SecretSpan[]): SecretSpan[] =>
  more.length === 0 ? some : some.concat(more);

function maskByLine(text: string, about: About, isConfig: boolean): string {
  const spans = secretsByForm(text, about).concat(knownSecretsIn(text, registry, about, isConfig));
  return withMasks(text, spans, maskEachLine);
}

const maskEachLine = (secret: string): string => secret.replace(/.+/g, MASK);

function asLines(text: string, spans: SecretSpan[]): string[] {
  return withMasks(text, spans, maskEachLine).split("\n");
}

function withMasks(text: string, spans: SecretSpan[], mask = (_: string): string => MASK): string {
  if (spans.length === 0) return text;
  const merged: SecretSpan[] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  let [shown, done] = ["", 0];
  for (const [start, end] of merged) {
    shown += text.slice(done, start) + mask(text.slice(start, end));
    done = end;
  }
  return shown + text.slice(done);
}
