import {
  __opts__,
  ArgumentError,
  CommandError,
  currentMinion,
  dryRunBy,
  fn,
  mapping,
  need,
  needsDevice,
  nextSshLogin,
  numberRepeats,
  parseSshAddress,
  pingDevice,
  loadHistory,
  repinHostKey,
  setNotice,
  withDevice,
  withDeviceFor,
} from "brine/internal";
import type { SshTarget, TextfsmParser, Value } from "brine/internal";
import { LOAD_FLAGS } from "./_config/params.ts";
import { netResult } from "./_net/result.ts";
import { commandParser, PARSE_PARAMS, setting } from "./_textfsm.ts";

export * from "./_net/changes.ts";
export * from "./_net/config.ts";
export * from "./_net/edits.ts";
export * from "./_net/selftest.ts";
export * from "./_net/upgrades.ts";

export const __virtual__ = needsDevice();

export const cli = fn(
  {
    doc: `Runs commands on the device, with no other job's between them, and returns the output of each.
A command that is given again is named "COMMAND (2)", and so on.
The first one that the device refuses makes the result false, and the rest are not sent. timeout is in seconds, for each.
With textfsm_parse, each output is a list of records, by textfsm_template_dict, textfsm_template or the index under
textfsm_path. If a command has no template, nothing is sent.`,
    example: "brine r1 net.cli 'show version' 'show clock'",
    params: {
      commands: "*text",
      timeout: "number?",
      ignore_errors: "boolean?",
      textfsm_parse: "boolean?",
      ...PARSE_PARAMS,
    },
  },
  async ({ commands, timeout, ignore_errors, textfsm_parse, ...choices }) => {
    if (commands.length === 0) throw new ArgumentError("give at least one command");
    const parses = textfsm_parse ?? setting("napalm_cli_textfsm_parse");
    const [unused] =
      Object.entries(choices).find(([name, value]) => name.startsWith("textfsm_") && value) ?? [];
    if (parses === undefined && unused) throw new ArgumentError(`${unused} needs textfsm_parse=True`);
    const notes: string[] = [];
    const outcome = await netResult(async () => {
      const parsers: TextfsmParser[] = [];
      for (const command of parses ? commands : []) parsers.push(await commandParser(command, choices));
      const options = {
        timeout,
        ignoreErrors: ignore_errors,
        keepHeading: !parses,
        ...(!parses && { mustBeWhole: false }),
      };
      const replies = await withDeviceFor(commands, (device) =>
        need(device, "run", "net.cli")(commands, options),
      );
      const outputs = new Map<string, Value>();
      const numbered = numberRepeats<string>();
      for (const [at, { command, output }] of replies.entries()) {
        const records = await parsers[at]?.(output);
        if (records?.length === 0 && output.trim())
          notes.push(`The template found no record in the output of '${command}'.`);
        let key = numbered(command);
        while (outputs.has(key)) key = numbered(command);
        outputs.set(key, records ?? output);
      }
      return mapping([...outputs]);
    });
    return { ...outcome, comment: outcome.comment || notes.join("\n") };
  },
);

export const backup = fn(
  {
    doc: `Stores the running config on the master, as a new version if it has changed. See brine-run backup.list.
One that has shrunk to less than half is refused without force=True, and one that the device warned about or left
parts out of without partial=True.`,
    example: "brine '*' net.backup",
    params: {
      force: { type: "boolean", default: false },
      test: LOAD_FLAGS.test,
      partial: { type: "boolean", default: false },
    },
  },
  ({ force, partial }) =>
    netResult(() =>
      // The device is held until the master has it, so that versions are stored in the order of their reading.
      withDevice(async (device) => {
        const { backUp } = await loadHistory();
        const preview = dryRunBy() === "call";
        if (__opts__.test && !preview)
          setNotice("test: true holds back changes to the device, and no backup.");
        return { ...(await backUp(currentMinion(), device, { partial, force, preview })) };
      }),
    ),
);

export const connected = fn(
  { doc: "Asks the device, and says whether it answered.", example: "brine r1 net.connected" },
  async () => ({ out: await pingDevice().catch(() => false) }),
);

export const repin_host_key = fn(
  {
    doc: `Pins the SSH host key that the device shows now in place of the old one, and logs in again.
With fingerprint (SHA256:..., as ssh-keygen -l prints it), any other key is refused.
With jump_host (host or host:port), the key is that jump host's.`,
    example: "brine r1 net.repin_host_key fingerprint=SHA256:Qm3n...",
    params: { fingerprint: "text?", jump_host: "text?" },
  },
  ({ fingerprint, jump_host }) =>
    netResult(async () => {
      if (__opts__.test) throw new CommandError("a host key cannot be pinned in a dry run");
      const login = await nextSshLogin("net.repin_host_key");
      if (login.transport === "telnet" && jump_host === undefined)
        throw new CommandError("net.repin_host_key is not supported here: telnet has no host key");
      const target = jump_host === undefined ? login : hopNamed(login, jump_host);
      const change = await repinHostKey(target, fingerprint);
      const { state, reason } = await currentMinion().reconnect();
      if (state !== "up")
        throw new CommandError(`${change.fingerprint} is pinned, but the login failed: ${reason}`);
      return { ...change };
    }),
);

function hopNamed({ jumpHosts = [] }: SshTarget, name: string): SshTarget {
  const wanted = parseSshAddress(name.toLowerCase());
  const fits = jumpHosts.filter(
    ({ host, port }) => host.toLowerCase() === wanted?.host && port === (wanted.port ?? port),
  );
  if (fits.length === 1) return { ...fits[0]!, jumpHosts: jumpHosts.slice(0, jumpHosts.indexOf(fits[0]!)) };
  const known = jumpHosts.map(({ host, port }) => `${host}:${port}`).join(", ") || "it has none";
  throw new CommandError(`${name} does not name one of this device's jump hosts (${known})`);
}
