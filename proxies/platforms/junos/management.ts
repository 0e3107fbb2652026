import { CommandError } from "brine";
import { hashType, unsupported } from "../../management/indented.ts";
import type {
  Community,
  HeldUser,
  Management,
  NtpSyntax,
  SnmpSyntax,
  UserSyntax,
} from "../../management/types.ts";

const HASHES = { 1: "md5", 5: "sha256", 6: "sha512", sha1: "sha1" };
const CLASSES: Record<number, string> = {
  0: "unauthorized",
  1: "read-only",
  5: "operator",
  15: "super-user",
};
const TOKEN = /"(?:[^"\\]|\\.)*"|\/\*.*?\*\/|#[^\n]*|[{};]|[^\s{};"]+/gs;

/** The words of each active statement below `prefix`, as `display set` would give them, without the prefix. */
function below(config: string, ...prefix: string[]): string[][] {
  const found: string[][] = [];
  const parents: string[][] = [];
  let words: string[] = [];
  for (const [token] of config.matchAll(TOKEN)) {
    if (token === "}") parents.pop();
    else if (token === "{" || token === ";") {
      const path = [...(parents.at(-1) ?? []), ...words];
      if (
        prefix.every((word, at) => path[at] === word) &&
        !path.includes("inactive:") &&
        path.length > prefix.length
      )
        found.push(path.slice(prefix.length).map(unquote));
      if (token === "{") parents.push(path);
      words = [];
    } else if (!/^(#|\/\*|protect:$)/.test(token)) words.push(token);
  }
  if (words.length > 0 || parents.length > 0)
    throw new CommandError("the running config was not understood: it is not whole statements in braces");
  return found;
}

const unquote = (word: string): string =>
  word[0] === '"' ? word.slice(1, -1).replace(/\\(["\\])/g, "$1") : word;

function quote(text: string): string {
  if (text.includes("\\")) throw new CommandError("a backslash cannot be set on junos");
  return /^[\w.:@-]+$/.test(text) ? text : `"${text.replaceAll('"', '\\"')}"`;
}

const ntp: NtpSyntax = {
  read(config, kind) {
    const vrfs = new Map<string, string | undefined>();
    for (const [host = "", ...options] of below(config, "system", "ntp", kind))
      vrfs.set(host, options.find((_, at) => options[at - 1] === "routing-instance") ?? vrfs.get(host));
    return [...vrfs].map(([host, vrf]) => ({ host, vrf }));
  },
  add: (kind, host) => [`set system ntp ${kind} ${host}`],
  remove: (kind, { host }) => [`delete system ntp ${kind} ${host}`],
};

const snmp: SnmpSyntax = {
  text: (config, key) => below(config, "snmp", key)[0]?.[0] ?? "",
  setText(key, value) {
    if (key === "chassis_id") unsupported(key, "junos");
    return [value ? `set snmp ${key} ${quote(value)}` : `delete snmp ${key}`];
  },

  communities(config) {
    const found = new Map<string, Community>();
    for (const [name = "", keyword, value = ""] of below(config, "snmp", "community")) {
      const community = found.get(name) ?? { mode: "ro", acl: "" };
      found.set(name, community);
      if (keyword === "authorization") community.mode = value === "read-write" ? "rw" : "ro";
      if (keyword === "client-list-name") community.acl = value;
    }
    return found;
  },

  setCommunity(name, { mode, acl }, held) {
    const path = `snmp community ${quote(name)}`;
    const lines = [`set ${path} authorization ${mode === "rw" ? "read-write" : "read-only"}`];
    if (acl === (held?.acl ?? "")) return lines;
    return [...lines, acl ? `set ${path} client-list-name ${quote(acl)}` : `delete ${path} client-list-name`];
  },

  removeCommunity: (name) => [`delete snmp community ${quote(name)}`],
};

function keyStatement(key: string): string {
  const type = /^ssh-(rsa|ed25519) /.exec(key)?.[1] ?? (key.startsWith("ecdsa-") ? "ecdsa" : undefined);
  return `ssh-${type ?? unsupported("a key other than RSA, ECDSA or Ed25519", "junos")} ${quote(key)}`;
}

/** A user's `rest` is the statement of each of its keys. */
const users: UserSyntax = {
  remoteTemplate: "remote",

  read(config) {
    const found = new Map<string, HeldUser>();
    for (const [name = "", keyword, first = "", second] of below(config, "system", "login", "user")) {
      const user = found.get(name) ?? { level: null, password: "", sshkeys: [], rest: [] };
      found.set(name, user);
      if (keyword === "class") {
        const level = Object.entries(CLASSES).find(
          ([, each]) => each === first.replace(/^superuser$/, "super-user"),
        );
        user.level = level ? Number(level[0]) : null;
      } else if (keyword !== "authentication" || second === undefined) continue;
      else if (first === "encrypted-password") user.password = second;
      else if (first.startsWith("ssh-") && !user.sshkeys.includes(second)) {
        user.sshkeys.push(second);
        user.rest.push(first);
      }
    }
    return found;
  },

  set(name, { level, password, sshkeys }, held) {
    if (name === "root") unsupported("managing the user root", "junos");
    const path = `system login user ${name}`;
    const lines: string[] = [];
    if (level !== undefined)
      lines.push(
        `set ${path} class ${CLASSES[level] ?? unsupported("a level other than 0, 1, 5 or 15", "junos")}`,
      );
    if (password && hashType(password, HASHES, "junos"))
      lines.push(`set ${path} authentication encrypted-password ${quote(password)}`);
    if (!sshkeys) return lines;
    for (const [at, key] of (held?.sshkeys ?? []).entries())
      if (!sshkeys.includes(key)) lines.push(`delete ${path} authentication ${held?.rest[at]} ${quote(key)}`);
    for (const key of sshkeys)
      if (!held?.sshkeys.includes(key)) lines.push(`set ${path} authentication ${keyStatement(key)}`);
    return lines;
  },

  remove: (name) => [`delete system login user ${quote(name)}`],
};

export const management: Management = { ntp, snmp, users };
