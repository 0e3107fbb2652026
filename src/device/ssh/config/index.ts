import { existsSync } from "node:fs";
import { homedir } from "node:os";
import type { SshAlgorithms, SshConfigEntry } from "../../types.ts";
import { fromOpenSsh } from "../algorithms.ts";
import { directivesFor, fault, localUser } from "./directives.ts";
import type { Directive, Directives } from "./directives.ts";
import { hopsOf } from "./route.ts";
import type { Hop } from "./route.ts";
import { refuseUnsupported } from "./support.ts";

const MAX_HOPS = 8;
const ALGORITHMS: [keyof SshAlgorithms, string][] = [
  ["kex", "kexalgorithms"],
  ["host_key", "hostkeyalgorithms"],
  ["cipher", "ciphers"],
  ["mac", "macs"],
];

/** `hopsBehind` counts the hops that the route already has. It is null for a later hop, whose own route is not used. */
export async function readSshConfig(
  file: string,
  given: Hop,
  hopsBehind: number | null = 0,
): Promise<SshConfigEntry> {
  const directives = await directivesFor(file, given.host, given.username);
  refuseUnsupported(directives);
  const entry = entryOf(directives, given);
  // Whichever of the two comes first wins.
  const route = [...directives].find(([name]) => name === "proxyjump" || name === "proxycommand")?.[1][0];
  if (!route || hopsBehind === null) return entry;
  const hops = hopsOf(route, file);
  if (hopsBehind + hops.length > MAX_HOPS)
    throw fault(
      route,
      `leads through more than ${MAX_HOPS} hops. If it matches the jump host itself, exempt that`,
    );
  for (const [at, hop] of hops.entries()) {
    // As in ssh, only the first hop may be behind others.
    const found = await readSshConfig(file, hop, at === 0 ? hopsBehind + hops.length : null);
    entry.jumpHosts.push(...found.jumpHosts, {
      ...found,
      username: found.username ?? localUser(),
      jumpHosts: [],
    });
  }
  return entry;
}

function entryOf(directives: Directives, given: Hop): SshConfigEntry {
  const line = (name: string): Directive | undefined => directives.get(name)?.[0];
  const word = (name: string): string | undefined => line(name)?.words[0];
  const is = (name: string, value: RegExp): boolean => value.test(word(name) ?? "");
  const number = (name: string, least: number, most: number): number | undefined => {
    if (!line(name)) return undefined;
    if (is(name, /^\d+$/) && Number(word(name)) >= least && Number(word(name)) <= most)
      return Number(word(name));
    throw fault(line(name)!, `must be a whole number from ${least} to ${most}`);
  };

  const hostName = line("hostname");
  const host = hostName ? expand(hostName, hostName.words[0]!, { h: given.host }) : given.host;
  const port = given.port ?? number("port", 1, 65_535);
  const username = given.username ?? word("user");
  const u = localUser();
  const tokens = { h: host, n: given.host, p: String(port ?? 22), r: username ?? u, u, d: homedir() };
  const paths = (lines: Directive[]): string[] =>
    lines.flatMap((each) => each.words.map((text) => expand(each, text, tokens)));
  const existing = (files: string[]): string[] => files.map(fromHome).filter((path) => existsSync(path));

  const strict = is("stricthostkeychecking", /^(yes|true)$/i);
  const knownFiles = (name: string, usual: string): string[] =>
    line(name) ? paths([line(name)!]) : strict ? [usual] : [];
  const files = existing([
    ...knownFiles("userknownhostsfile", "~/.ssh/known_hosts"),
    ...knownFiles("globalknownhostsfile", "/etc/ssh/ssh_known_hosts"),
  ]);
  const prefers = (method: RegExp): boolean =>
    !line("preferredauthentications") || is("preferredauthentications", method);
  const agent = line("identityagent") && paths([line("identityagent")!])[0];
  return {
    host,
    port,
    username,
    keyFiles: existing([
      ...(given.keyFile ? [given.keyFile] : []),
      ...paths(directives.get("identityfile") ?? []),
    ]),
    identitiesOnly: is("identitiesonly", /^(yes|true)$/i),
    agent: agent === "none" ? false : agent && socketOf(agent),
    allowsKeys: !is("pubkeyauthentication", /^(no|false)$/i) && prefers(/publickey/),
    allowsPassword:
      !is("passwordauthentication", /^(no|false)$/i) && prefers(/password|keyboard-interactive/),
    knownHosts: { files, strict },
    algorithms: Object.fromEntries(
      ALGORITHMS.flatMap(([kind, name]) => (line(name) ? [[kind, fromOpenSsh(kind, word(name)!)]] : [])),
    ),
    connectTimeout: number("connecttimeout", 0, 86_400) || undefined,
    keepalive: number("serveraliveinterval", 0, 86_400),
    jumpHosts: [],
  };
}

function socketOf(agent: string): string | undefined {
  const variable = /^(?:\$|(?=SSH_AUTH_SOCK$))(\w+)$/.exec(agent)?.[1];
  return variable ? process.env[variable] : fromHome(agent);
}

function fromHome(path: string): string {
  return path.replace(/^~(?=\/)/, homedir);
}

function expand(line: Directive, text: string, tokens: Record<string, string>): string {
  return text.replace(/%(.?)|\$\{(\w+)\}/g, (whole, token?: string, variable?: string) => {
    const value = variable ? process.env[variable] : token === "%" ? "%" : tokens[token!];
    if (value === undefined) throw fault(line, `has ${whole}, which Brine cannot fill in`);
    return value;
  });
}
