// Turns what a device printed into what the master stores.
import { createHash } from "node:crypto";
import { CommandError } from "../data/errors.ts";
import { MASK, maskSecrets } from "../data/secrets.ts";
import type { BackupRequest } from "../link/link.ts";
import { platformNamed } from "./platform.ts";
import type { BackupRules, Platform } from "./platform.ts";
import { maskPatterns } from "./secrets.ts";

/** Secrets wherever they stand, in a comment or a script too: a crypt hash, a password in a URL, an XML leaf. */
const ON_ANY_PLATFORM = [
  /(\$(?:\d{1,2}|sha\d{1,3}|2[aby]|y)\$[^\s"';<]{4,})/,
  /:\/\/[^\s/:@]+:([^\s/]+)@/,
  /<[\w:.-]*(?:passw|passphrase|secret|key|community|psk|token|text-name|binary-name)[\w.-]*(?: [^<>]*)?>([^<]+)/i,
];
const KEY_BEGINS = /-----BEGIN [A-Z ]*(?:PRIVATE|Static) KEY[^-]*-----/i;
const KEY_ENDS = /-----END /;

/** Throws unless `output` is a whole config. A name that is no platform's stands for a NETCONF server's XML. */
export function prepareBackup(name: string, output: string): BackupRequest {
  const platform = platformNamed(name);
  const { volatile = [], secrets = [], secretsUnder = [], reciphers } = platform?.backup ?? {};
  const all = (platform ? output : oneElementToALine(output)).split(/\r*\n/);
  const kept = all.filter((line) => !volatile.some((pattern) => pattern.test(line)));
  const isText = (line: string): boolean => line.trim() !== "";
  const lines = tidyHeading(kept.slice(kept.findIndex(isText), kept.findLastIndex(isText) + 1));
  checkWhole(lines, platform);
  const byRules = (text: string[]): string[] =>
    secretsUnder.reduce(maskedUnder, masked(text, [...secrets, ...ON_ANY_PLATFORM]));
  const shown = byRules(lines.map((line) => maskSecrets(line)));
  return {
    text: `${lines.join("\n")}\n`,
    masked: shown.flatMap((line, at) => (line === lines[at] ? [] : [[at, line]])),
    // It must not depend on which secrets are known just now.
    fingerprint: createHash("sha256")
      .update((reciphers ? byRules(lines) : lines).join("\n"))
      .digest("hex"),
  };
}

function oneElementToALine(xml: string): string {
  return xml.replace(/>(?=<[^/!])|(?:<\/[^<>]+>|\/>)(?=<\/)/g, "$&\n");
}

/** A volatile line in the heading comes and goes with a blank line or a bare comment mark of its own. */
function tidyHeading(lines: string[]): string[] {
  const body = Math.max(
    0,
    lines.findIndex((line) => !/^(!|\s*$)/.test(line)),
  );
  return lines.filter((line, at) => at >= body || !/^!?\s*$/.test(line));
}

/** The reasons quote nothing: any line might hold a secret. */
function checkWhole(lines: string[], platform: Platform | undefined): void {
  const refuse = (why: string): never => {
    throw new CommandError(`the device did not give a whole config: ${why}`);
  };
  const last = lines.at(-1) ?? refuse("its reply is empty");
  if (!platform) return;
  const { contains, lastLine } = platform.backup;
  if ([lines[0], last].some((line) => platform.errors.some((pattern) => pattern.test(line ?? ""))))
    refuse("its reply has an error message in it");
  if (!contains.every((pattern) => lines.some((line) => pattern.test(line))))
    refuse(`its reply lacks lines that every ${platform.name} config has`);
  if (lastLine && !lastLine.test(last)) refuse("its reply is cut off before the end");
}

function masked(lines: string[], patterns: RegExp[]): string[] {
  let inKey = false;
  return lines.map((line) => {
    const begins = KEY_BEGINS.exec(line);
    if (!begins && !inKey) return maskPatterns(line, patterns, MASK);
    const start = begins ? begins.index + begins[0].length : 0;
    const length = line.slice(start).search(KEY_ENDS);
    inKey = length < 0;
    const end = inKey ? line.length : start + length;
    return maskPatterns(line.slice(0, start) + (end > start ? MASK : "") + line.slice(end), patterns, MASK);
  });
}

function maskedUnder(lines: string[], { section, match }: BackupRules["secretsUnder"][number]): string[] {
  let margin = Infinity;
  return lines.map((line) => {
    const indent = line.search(/\S/);
    if (indent > margin) return maskPatterns(line, [match], MASK);
    if (indent >= 0) margin = section.test(line) ? indent : Infinity;
    return line;
  });
}
