import {
  __opts__,
  __pillar__,
  __proxy__,
  ArgumentError,
  CommandError,
  fn,
  mapping,
  proxyFunction,
} from "brine";
import type { CliReply } from "brine";
import { getter } from "./getter.ts";

export const cli = fn(
  {
    doc: `Runs commands on the device, with no other job's between them, and returns the output of each.
The first one that the device refuses makes the result false, and the rest are not sent. timeout is in seconds, for each.`,
    example: "brine r1 net.cli 'show version' 'show clock'",
    params: { commands: "*text", timeout: "number?", ignore_errors: "boolean?", textfsm_parse: "boolean?" },
  },
  ({ commands, timeout, ignore_errors, textfsm_parse }) => {
    const run = proxyFunction("run");
    if (!run || __opts__.proxy.proxytype === "linux")
      throw new CommandError("net.cli is not supported here: on a Linux host, use cmd.run");
    if (commands.length === 0) throw new ArgumentError("give at least one command");
    if (textfsm_parse ?? __opts__.napalm_cli_textfsm_parse ?? __pillar__.napalm_cli_textfsm_parse) {
      throw new ArgumentError("textfsm_parse is not supported; pass textfsm_parse=False to get text");
    }
    return getter(async () => {
      const replies = await __proxy__[run]!<CliReply[]>(commands, {
        timeout,
        ignoreErrors: ignore_errors,
      });
      return mapping(replies.map(({ command, output }) => [command, output]));
    });
  },
);
