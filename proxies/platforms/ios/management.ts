import { CommandError } from "brine";
import type { HeldUser, UserSyntax } from "brine/platform";
import { command, hashType, statements, take, unsupported, usersIn, wordsOf } from "../_common/indented.ts";
import * as indented from "../_common/indented.ts";

const HASHES = { 1: "5", 8: "8", 9: "9", 14: "9" };
const KEY_CHAIN = "ip ssh pubkey-chain";

const secretAt = (words: string[]): number => {
  const at = words.findIndex((word) => /^(secret|password|nopassword)$/.test(word));
  return at < 0 ? words.length : at;
};

const removeKeys = (name: string, held?: HeldUser): string[] =>
  held?.sshkeys.length ? [KEY_CHAIN, ` no username ${name}`] : [];

export const users: UserSyntax = {
  read(config) {
    const found = usersIn(config, (user, words) => {
      // It has a line of its own, and the rest of that is free text.
      if (words[0] === "autocommand") return;
      const secret = words.splice(secretAt(words));
      user.level = Number(take(words, "privilege") ?? user.level);
      if (secret.length > 1) user.password = secret.slice(secret.length > 2 ? 2 : 1).join(" ");
      user.rest.unshift(...words);
      user.rest.push(...secret);
    });
    // The config has only the keys' fingerprints.
    let owner: HeldUser | undefined;
    for (const line of statements(config, KEY_CHAIN).flatMap(({ children }) => children)) {
      const [keyword, ...words] = wordsOf(line);
      if (keyword === "username") owner = found.get(words[0] ?? "");
      else if (keyword === "key-hash") owner?.sshkeys.push(words.join(" "));
    }
    return found;
  },

  set(name, { level, password, sshkeys }, held) {
    if (sshkeys?.length) unsupported("setting sshkeys", "ios");
    if (!held && !password)
      throw new CommandError(`the new user ${name} needs a password: IOS would let it in without one`);
    const keys = sshkeys ? removeKeys(name, held) : [];
    if (level === undefined && !password) return keys;
    const rest = held?.rest ?? [];
    const kept = password ? rest.slice(0, secretAt(rest)) : rest;
    const secret = password && `secret ${hashType(password, HASHES, "ios")} ${password}`;
    // Level 1 is not shown, so it is typed only to replace another.
    const privilege = level ?? held?.level ?? 1;
    const typed = (privilege !== 1 || (held?.level ?? 1) !== 1) && `privilege ${privilege}`;
    return [command("username", name, typed, ...kept, secret), ...keys];
  },

  remove: (name, held) => [`no username ${name}`, ...removeKeys(name, held)],
};

export const ntp = indented.ntp;

export const snmp = indented.snmpSyntax(/\?/, (mode) => mode.toUpperCase(), { ipv6: "ipv6" });
