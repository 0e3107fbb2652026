// A device's command line, over one SSH session. What differs between systems is in platforms/.
import { __opts__, isMapping, log, openCli, watchSession } from "brine";
import type { CliReply, CliSession, Mapping, Opts, RunOptions } from "brine";
import { readSettings } from "./cli/settings.ts";

export const __aliases__ = ["napalm", "netmiko"];

interface Connection {
  cli: CliSession;
  host: string;
  username: string;
}

/** The `optional_args` that grains show. Any other might hold a secret. */
const PUBLIC_ARGS = [
  "port",
  "transport",
  "keepalive",
  "use_keys",
  "key_file",
  "config_lock",
  "global_delay_factor",
];

export async function __endpoint__(opts: Opts): Promise<Mapping> {
  const { platform, host, port } = (await readSettings(opts)).options;
  return { platform, host: host.toLowerCase(), port };
}

export async function init(opts: Opts): Promise<Connection> {
  const onLost = watchSession();
  const { options, warnings } = await readSettings(opts);
  const cli = await openCli({ ...options, onLost });
  for (const warning of warnings) log.warning(warning);
  return { cli, host: options.host, username: options.username };
}

export async function ping({ cli }: Connection): Promise<boolean> {
  await cli.probe();
  return true;
}

/** Typing something also keeps the device's idle timer from ending the session. */
export function alive(connection: Connection): Promise<boolean> {
  return ping(connection).catch(() => false);
}

export async function grains({ cli, host, username }: Connection): Promise<Mapping> {
  const given = __opts__.proxy.optional_args;
  const shown = Object.entries(isMapping(given) ? given : {}).filter(([name]) => PUBLIC_ARGS.includes(name));
  return { ...(await cli.readGrains()), host, username, optional_args: Object.fromEntries(shown) };
}

/** Runs commands as one unit. The first one that the device refuses throws, and the rest are not sent. */
export function run({ cli }: Connection, commands: string[], options?: RunOptions): Promise<CliReply[]> {
  return cli.run(commands, options);
}

export function shutdown({ cli }: Connection): Promise<void> {
  return cli.close();
}
