import { existsSync } from "node:fs";
import { isIP } from "node:net";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { ConfigError, resolvePlatform } from "brine";
import type { CliOptions, Opts, SshAlgorithms, SshLogin } from "brine";
import { Block } from "./block.ts";
import { ONLY_FOR } from "./options.ts";
import type { Option } from "./options.ts";

export interface Settings {
  options: CliOptions;
  /** One for each option that has no effect. */
  warnings: string[];
}

const HTTP_PORTS = [80, 443, 8080, 8443];
const LONGEST_WAIT = 86_400;
const USUAL_KEYS = ["id_ed25519", "id_ecdsa", "id_rsa"];
const PARAMIKO_KINDS: Record<string, keyof SshAlgorithms> = {
  kex: "kex",
  keys: "host_key",
  ciphers: "cipher",
  macs: "mac",
};

/** Checks a `cli`, `napalm` or `netmiko` proxy block, without touching the network. */
export async function readSettings({ proxy, pki_dir }: Pick<Opts, "proxy" | "pki_dir">): Promise<Settings> {
  const block = new Block(proxy, ONLY_FOR.linux);
  // NAPALM always asks for privilege, even with no secret.
  const secret = block.text("secret") ?? (proxy.proxytype === "napalm" ? "" : undefined);
  const options: CliOptions = {
    platform: await readPlatform(block),
    ...readLogin(block, { proxy, pki_dir }),
    enableSecret: block.flag("force_no_enable") ? undefined : secret,
    encoding: block.text("encoding"),
    sessionLog: readSessionLog(block),
  };
  if (proxy.proxytype === "napalm") checkHttpDriver(block, options.port);
  return { options, warnings: block.warnings };
}

/** What every proxy module that logs in by SSH takes. */
export function readLogin(
  block: Block,
  { proxy, pki_dir }: Pick<Opts, "proxy" | "pki_dir">,
): SshLogin & Pick<CliOptions, "timeout" | "maxOutput"> {
  const password = block.text("password");
  const keyFiles = readKeyFiles(block);
  const login = {
    host: readHost(block, proxy.proxytype === "netmiko"),
    port: block.number("port", 1, 65_535) ?? 22,
    hostKeyFile: join(pki_dir, "host_keys.json"),
    username: block.required("username"),
    password,
    keyFiles,
    // netmiko unlocks a key with the password when there is no passphrase.
    passphrase: block.text("passphrase") ?? password,
    algorithms: readAlgorithms(block),
    timeout: seconds(block, "timeout"),
    connectTimeout: readConnectTimeout(block),
    keepalive: block.number("keepalive", 0, LONGEST_WAIT),
    maxOutput: block.number("max_output", 1024, 2 ** 28),
  };
  if (!Number.isInteger(login.port)) throw block.fault("port", "must be a whole number");
  if (password === undefined && keyFiles.length === 0) {
    throw new ConfigError("the proxy block needs a password or a key_file");
  }
  return login;
}

function readPlatform(block: Block): Promise<string> {
  const name = block.required("platform");
  const transport = /_(telnet|serial)$/.exec(name)?.[1];
  if (transport) throw block.fault("platform", `asks for ${transport}, and Brine connects only by SSH`);
  const named = block.text("transport") ?? "ssh";
  if (named.toLowerCase() !== "ssh")
    throw block.fault("transport", `asks for ${named}, and Brine connects only by SSH`);
  return resolvePlatform(name);
}

/** Unless told otherwise, two of NAPALM's drivers use the device's HTTPS API. */
function checkHttpDriver(block: Block, port: number): void {
  const driver = block.required("platform");
  if (!["eos", "nxos"].includes(driver) || block.text("transport") !== undefined) return;
  if (HTTP_PORTS.includes(port))
    throw block.fault(
      "port",
      "is an HTTP port, and Brine connects only by SSH; remove it, or name the SSH port",
    );
  block.warnings.push(
    `NAPALM's ${driver} driver uses HTTPS, and Brine uses SSH, on port ${port}; set transport: ssh to say that this is meant`,
  );
}

function readSessionLog(block: Block): string | undefined {
  const file = block.text("session_log")?.replace(/^~(?=\/)/, homedir);
  if (file === undefined || isAbsolute(file)) return file;
  throw block.fault("session_log", "must be a full path on the proxy's host");
}

function readHost(block: Block, isNetmiko: boolean): string {
  const given = block.required("host", isNetmiko ? ["ip", "host", "hostname", "fqdn"] : undefined);
  const host = given.replace(/^\[(.*)\]$/, "$1");
  // The resolver would read 010.1.1.1 as octal, and 10.1 as 10.0.0.1: some other device.
  const isNumeric = host.split(".").every((part) => /^(\d*|0x[\da-f]+)$/i.test(part));
  if (isIP(host) || (!isNumeric && /^[\p{L}\p{N}_.-]+$/u.test(host))) return host;
  throw block.fault(
    "host",
    "must be a host name or a full IP address, with no port, prefix length or leading zeros",
  );
}

function readKeyFiles(block: Block): string[] {
  const file = block.text("key_file");
  if (file !== undefined) return [file.replace(/^~(?=\/)/, homedir)];
  if (!block.flag("use_keys")) return [];
  return USUAL_KEYS.map((name) => join(homedir(), ".ssh", name)).filter((path) => existsSync(path));
}

function readAlgorithms(block: Block): SshAlgorithms {
  const algorithms: SshAlgorithms = Object.fromEntries(
    block.lists("algorithms", Object.values(PARAMIKO_KINDS)),
  );
  for (const [key, names] of block.lists("disabled_algorithms", [
    ...Object.keys(PARAMIKO_KINDS),
    "pubkeys",
  ])) {
    const kind = PARAMIKO_KINDS[key];
    if (kind) algorithms[kind] = [...(algorithms[kind] ?? []), ...names.map((name) => `-${name}`)];
    else
      block.warnings.push(
        "disabled_algorithms:pubkeys is ignored: Brine asks the device which signatures it takes",
      );
  }
  return algorithms;
}

/** netmiko times the three steps of a login apart. Brine allows their sum, with 10 s for a step not named. */
function readConnectTimeout(block: Block): number | undefined {
  const steps = (["conn_timeout", "banner_timeout", "auth_timeout"] as const).map((step) =>
    seconds(block, step),
  );
  const sum = steps.some(Boolean)
    ? steps.reduce<number>((total, step) => total + (step ?? 10), 0)
    : undefined;
  return seconds(block, "connect_timeout") ?? sum ?? seconds(block, "timeout");
}

function seconds(block: Block, option: Option): number | undefined {
  return block.number(option, 0.001, LONGEST_WAIT);
}
