import { existsSync, readdirSync, readFileSync } from "node:fs";
import { ConfigError } from "../data/errors.ts";
import { packagePath } from "../package.ts";
import { loadYaml } from "../render/yaml/load.ts";
import { Fields } from "./fields.ts";

/** All that is known of one operating system, from its platform.yaml. docs/devices.md describes the keys. */
export interface Platform {
  name: string;
  aliases: string[];
  vendor: string;
  /** A prompt belongs to the first mode that matches it. */
  modes: Mode[];
  enter: string;
  helpKey: string | undefined;
  onOpen: string[];
  probe: string;
  errors: RegExp[];
  question: RegExp;
  greetings: KeyRule[];
  pagers: KeyRule[];
  logLine: RegExp | undefined;
  printsLog: RegExp | undefined;
  grains: GrainRule[];
  backup: BackupRules;
}

export interface BackupRules {
  /** Their outputs, joined, are the running config. */
  commands: string[];
  /** Lines that change when the config does not. */
  volatile: RegExp[];
  /** Each group of a match is a secret. See `maskSecrets`. */
  secrets: RegExp[];
  /** A whole config has a line for each of these. */
  contains: RegExp[];
  /** The last line of a whole config that is neither blank nor volatile. */
  lastLine: RegExp | undefined;
}

export interface Mode {
  name: string;
  /** Matches a whole line, with the device's name as the group `name`. */
  prompt: RegExp;
  shortensName: boolean;
  leave: string | undefined;
  /** Commands that a dry run may not send in this mode. */
  changes: RegExp[];
  enable: { command: string; question: RegExp } | undefined;
}

/** The key to press when the unfinished line matches. */
export interface KeyRule {
  pattern: RegExp;
  send: string;
}

export interface GrainRule {
  name: string;
  command: string;
  patterns: RegExp[];
  type: string;
  optional: boolean;
}

const KEYS = [
  ...["aliases", "vendor", "hostname", "modes", "enter", "help_key", "on_open", "probe", "errors"],
  ...["question", "greetings", "pagers", "log_line", "prints_log", "grains", "changes", "backup", "above_prompt"],
];
const GRAIN_TYPES = ["text", "list", "duration"];

const parsed = new Map<string, Platform>();
let shipped: string[] | undefined;

/** By name or alias. A file is parsed once, and only when the search reaches it. */
export function findPlatform(name: string): Platform {
  const folders = (shipped ??= readdirSync(packagePath("proxies", "platforms")).sort());
  // An alias usually has the platform's name in it.
  const likeliestFirst = folders.toSorted((a, b) => Number(name.includes(b)) - Number(name.includes(a)));
  const found = folders.includes(name)
    ? name
    : likeliestFirst.find((folder) => load(folder).aliases.includes(name));
  if (found !== undefined) return load(found);
  const known = folders.flatMap((folder) => [folder, ...load(folder).aliases]);
  throw new ConfigError(`there is no platform named ${name}; the names known are ${known.join(", ")}`);
}

/** One of a platform's files, such as config.yaml. `platform` is its own name, as a session gives it. */
export function platformFile(platform: string, name: string): { text: string; file: string } | undefined {
  const file = packagePath("proxies", "platforms", findPlatform(platform).name, name);
  return existsSync(file) ? { text: readFileSync(file, "utf8"), file } : undefined;
}

function load(name: string): Platform {
  let platform = parsed.get(name);
  if (!platform) {
    const file = packagePath("proxies", "platforms", name, "platform.yaml");
    parsed.set(name, (platform = parsePlatform(name, readFileSync(file, "utf8"), file)));
  }
  return platform;
}

export function parsePlatform(name: string, text: string, file: string): Platform {
  const fields = new Fields(loadYaml(text, file), file, KEYS);
  const modes = fields.section("modes");
  const grains = fields.section("grains");
  const optionalPattern = (key: string): RegExp | undefined =>
    fields.has(key) ? fields.pattern(key) : undefined;
  const keyRules = (key: string): KeyRule[] =>
    fields
      .sections(key, ["match", "send"])
      .map((rule) => ({ pattern: rule.pattern("match"), send: rule.text("send") }));
  return {
    name,
    aliases: fields.texts("aliases"),
    vendor: fields.text("vendor"),
    modes: modes.keys.map((mode) => parseMode(modes, mode, fields)),
    enter: fields.optionalText("enter") ?? "\n",
    helpKey: fields.optionalText("help_key"),
    onOpen: fields.texts("on_open"),
    probe: fields.text("probe"),
    errors: fields.patterns("errors"),
    question: fields.pattern("question"),
    greetings: keyRules("greetings"),
    pagers: keyRules("pagers"),
    logLine: optionalPattern("log_line"),
    printsLog: optionalPattern("prints_log"),
    grains: grains.keys.map((grain) => parseGrain(grains, grain)),
    backup: parseBackup(fields.section("backup", ["commands", "volatile", "secrets", "contains", "last_line"])),
  };
}

function parseMode(modes: Fields, name: string, platform: Fields): Mode {
  const hostname = platform.text("hostname");
  const mode = modes.section(name, ["prompt", "shortens_name", "leave", "enable", "changes"]);
  const prompt = mode.text("prompt");
  if (!prompt.includes("{hostname}")) throw mode.fault("prompt", "must have {hostname} in it");
  const enable = mode.has("enable") ? mode.section("enable", ["command", "question"]) : undefined;
  return {
    name,
    prompt: mode.pattern("prompt", `^(?:${prompt.replace("{hostname}", () => `(?<name>${hostname})`)}) *$`),
    shortensName: mode.flag("shortens_name"),
    leave: mode.optionalText("leave"),
    changes: (mode.has("changes") ? mode : platform).patterns("changes").map((each) => new RegExp(each, "i")),
    enable: enable && { command: enable.text("command"), question: enable.pattern("question") },
  };
}

function parseGrain(grains: Fields, name: string): GrainRule {
  const grain = grains.section(name, ["command", "match", "type", "optional"]);
  const type = grain.optionalText("type") ?? "text";
  if (!GRAIN_TYPES.includes(type)) throw grain.fault("type", `must be one of ${GRAIN_TYPES.join(", ")}`);
  return {
    name,
    command: grain.texts("command")[0]!,
    patterns: grain.patterns("match"),
    type,
    optional: grain.flag("optional"),
  };
}

function parseBackup(backup: Fields): BackupRules {
  return {
    commands: backup.texts("commands"),
    volatile: backup.patterns("volatile"),
    secrets: backup.patterns("secrets"),
    contains: backup.patterns("contains"),
    lastLine: backup.has("last_line") ? backup.pattern("last_line") : undefined,
  };
}
