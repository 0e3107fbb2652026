// A device as modules see it: the ways to reach it, and the platform whose rules apply.
import { andThen } from "../base/async/awaitable.ts";
import type { Awaitable } from "../base/async/awaitable.ts";
import { NotSupportedError, prefixErrors } from "../base/errors.ts";
import { custom, object, optional, read, SchemaError } from "../base/schema/index.ts";
import type { Schema, Spec } from "../base/schema/index.ts";
import type { CliSession } from "./cli/session.ts";
import type { Applier } from "./config/applier.ts";
import { FUNCTION, PARSERS } from "./getters/declarations.ts";
import type { Getters } from "./getters/declarations.ts";
import type { NetconfSession } from "./netconf/session.ts";
import type { Platform } from "./platform/index.ts";
import type { DeviceShell } from "./shell.ts";
import type { SnmpAgent } from "./snmp-agent.ts";

/** What a proxy module's `device(connection)` returns. The rest of a `Device` follows from it. */
export interface DeviceParts {
  /** A platform's name or alias, for a device with no session. A session knows its own. */
  platform?: string;
  /** Which device this is. What was staged for one address is never sent to another. */
  address?: string;
  cli?: CliSession;
  netconf?: NetconfSession;
  shell?: DeviceShell;
  snmp?: SnmpAgent;
  /** By name. They come before the platform's. */
  getters?: Partial<Getters>;
  /** The account of this session, and those that the next login may use. */
  accounts?: () => string[] | Promise<string[]>;
  /** Logs in again beside the open session, and out; on a console, out and in. Throws if that fails. With `isUnchanged`, no change can be the cause. */
  checkLogin?: (options?: { isUnchanged: boolean }) => Promise<void>;
}

/** It is valid only while the device's queue is held. */
export interface Device extends Readonly<Omit<DeviceParts, "platform" | "address">> {
  readonly platform: Platform | undefined;
  readonly address: string;
  /** Runs commands, over whichever session takes them. */
  readonly run?: CliSession["run"];
  readonly config?: () => Promise<Applier>;
}

const withMethod = (expected: string, name: string): Schema =>
  optional(custom(expected, (value): value is object => name in Object(value)));

const PARTS = object({
  platform: "text?",
  address: "text?",
  cli: withMethod("the session that openCli() gave", "converse"),
  netconf: withMethod("the session of the netconf proxy module", "applier"),
  shell: withMethod("the shell of the linux proxy module", "isRebootPending"),
  snmp: withMethod("the agent of the snmp proxy module", "getters"),
  getters: optional(PARSERS),
  accounts: FUNCTION,
  checkLogin: FUNCTION,
} satisfies Record<keyof DeviceParts, Spec>);

const LACKS = {
  cli: "has no command line",
  netconf: "has no NETCONF session",
  shell: "has no shell",
  snmp: "has no snmp block in its proxy block",
  run: "takes no commands",
  config: "has no config that Brine can read or change",
};

/** `file` is the proxy module's, and `fallbackAddress` stands in if neither it nor a session gives one. */
export function deviceFrom(given: unknown, file: string, fallbackAddress: string): Awaitable<Device> {
  const parts = prefixErrors(`device() of ${file} gave a wrong result: `, () => checkParts(given));
  const { cli, netconf, platform } = parts;
  const session = cli ?? netconf;
  const runner = cli ?? (netconf?.takesCommands ? netconf : undefined);
  // What is staged, scheduled or kept for an undo in another context is not for the login's.
  const context = cli?.movedTo === undefined ? "" : ` at ${cli.movedTo}`;
  const address =
    cli?.address ?? (session ? `${session.login.host.toLowerCase()}:${session.login.port}` : fallbackAddress);
  const definition =
    platform === undefined
      ? session?.definition
      : import("./platform/index.ts").then(({ findPlatform }) => findPlatform(platform));
  return andThen(definition, (found) => ({
    ...parts,
    platform: found,
    address: (parts.address ?? address) + context,
    accounts: parts.accounts ?? (session && (() => [session.login.username])),
    checkLogin: parts.checkLogin ?? cli?.checkLogin.bind(cli),
    // The agent speaks for the login's device.
    snmp: context ? undefined : parts.snmp,
    run: runner?.run.bind(runner),
    config: cli
      ? async () => (await import("./config/index.ts")).applierFor(cli)
      : netconf?.applier.bind(netconf),
  }));
}

function checkParts(given: unknown): DeviceParts {
  const { platform, cli } = read(PARTS, given ?? null, "strict");
  if (platform !== undefined && cli)
    throw new SchemaError("must be left out: a session has its own", "platform");
  return given as DeviceParts;
}

/** That part of the device. `what` names the function that is refused if it has none. */
export function need<K extends keyof typeof LACKS>(
  device: Device,
  part: K,
  what: string,
): NonNullable<Device[K]> {
  const found = device[part];
  if (found) return found;
  const instead = part === "snmp" ? "" : insteadOn(device);
  throw new NotSupportedError(`${what} is not supported here: the device ${LACKS[part]}${instead}`);
}

function insteadOn({ shell, netconf, snmp, cli }: Device): string {
  if (shell) return "; use cmd.run";
  if (netconf) return "; use netconf.rpc";
  return snmp && !cli ? "; it is only read, by SNMP" : "";
}
