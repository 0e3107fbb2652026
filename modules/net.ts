import {
  __opts__,
  __pillar__,
  __proxy__,
  ArgumentError,
  CommandError,
  currentMinion,
  fn,
  mapping,
  proxyFunction,
  repinHostKey,
} from "brine";
import type { CliReply, Value } from "brine";
import { readSettings } from "../proxies/cli/settings.ts";
import { readHostSettings } from "../proxies/linux/settings.ts";

export const __proxyenabled__ = ["cli", "linux"];

interface Getter {
  result: boolean;
  comment: string;
  out: Value;
}

export const cli = fn(
  {
    doc: `Runs commands on the device, with no other job's between them, and returns the output of each.
The first one that the device refuses makes the result false, and the rest are not sent. timeout is in seconds, for each.`,
    example: "brine r1 net.cli 'show version' 'show clock'",
    params: { commands: "*text", timeout: "number?", ignore_errors: "boolean?", textfsm_parse: "boolean?" },
  },
  ({ commands, timeout, ignore_errors, textfsm_parse }) => {
    if (isLinux()) throw new CommandError("net.cli is not supported here: on a Linux host, use cmd.run");
    if (commands.length === 0) throw new ArgumentError("give at least one command");
    if (textfsm_parse ?? __opts__.napalm_cli_textfsm_parse ?? __pillar__.napalm_cli_textfsm_parse) {
      throw new ArgumentError("textfsm_parse is not supported; pass textfsm_parse=False to get text");
    }
    return getter(async () => {
      const replies = await __proxy__["cli.run"]!<CliReply[]>(commands, {
        timeout,
        ignoreErrors: ignore_errors,
      });
      return mapping(replies.map(({ command, output }) => [command, output]));
    });
  },
);

export const connected = fn(
  { doc: "Asks the device, and says whether it answered.", example: "brine r1 net.connected" },
  async () => ({ out: await __proxy__[proxyFunction("ping")!]!<boolean>().catch(() => false) }),
);

export const repin_host_key = fn(
  {
    doc: `Pins the SSH host key that the device shows now in place of the old one, and logs in again.
With fingerprint (SHA256:..., as ssh-keygen -l prints it), any other key is refused.`,
    example: "brine r1 net.repin_host_key fingerprint=SHA256:Qm3n...",
    params: { fingerprint: "text?" },
  },
  ({ fingerprint }) =>
    getter(async () => {
      if (__opts__.test) throw new CommandError("a host key cannot be pinned in a dry run");
      const { options } = isLinux() ? readHostSettings(__opts__) : await readSettings(__opts__);
      const change = await repinHostKey(options, fingerprint);
      const { state, reason } = await currentMinion().reconnect();
      if (state !== "up")
        throw new CommandError(`${change.fingerprint} is pinned, but the login failed: ${reason}`);
      return { ...change };
    }),
);

function isLinux(): boolean {
  return __opts__.proxy.proxytype === "linux";
}

async function getter(read: () => Promise<Value>): Promise<Getter> {
  try {
    return { result: true, comment: "", out: await read() };
  } catch (error) {
    if (error instanceof CommandError) return { result: false, comment: error.message, out: {} };
    throw error;
  }
}
