import {
  __opts__,
  __salt__,
  ArgumentError,
  CommandError,
  fn,
  kw,
  need,
  needsDevice,
  withDeviceFor,
  withRegexes,
} from "brine/internal";
import type { Mapping } from "brine/internal";
import { readAnswers } from "./_answers.ts";
import { COMMIT_FLAGS, LOAD_FLAGS, PUSH_FLAGS } from "./_config/params.ts";
import { withApplier } from "./_config/target.ts";
import { commandParser } from "./_textfsm.ts";

export const __virtual__ = needsDevice("cli");

/** They tune netmiko's polling. Brine waits for the echo and the prompt whatever they say. */
const TUNING = ["delay_factor", "max_loops", "auto_find_prompt", "normalize", "cmd_verify"];
const PARSERS = ["use_ttp", "ttp_template", "use_genie"];

export const send_command = fn(
  {
    doc: `Runs one command on the device and returns what it printed.
An error that the device prints fails the call, unless ignore_errors is set. So does a question, unless answers
maps a regex for it to the text to type. expect_string must match the reply or its prompt, and leaves no question open.
use_textfsm returns records, by textfsm_template or the index under textfsm_path in pillar; a parsing error always fails.
read_timeout is in seconds. netmiko's ${TUNING.join(", ")} are accepted, and not needed.`,
    example: "brine r1 netmiko.send_command 'show version'",
    params: {
      command_string: "text",
      expect_string: "text?",
      read_timeout: "number?",
      strip_prompt: { type: "boolean", default: true },
      strip_command: { type: "boolean", default: true },
      ignore_errors: { type: "boolean", default: false },
      use_textfsm: { type: "boolean", default: false },
      textfsm_template: "text?",
      raise_parsing_error: "boolean?",
      answers: "mapping?",
      kwargs: "**",
    },
  },
  async ({ command_string, expect_string, use_textfsm, textfsm_template, ...args }) => {
    refuseOthers(args.kwargs);
    if (textfsm_template && !use_textfsm) throw new ArgumentError("textfsm_template needs use_textfsm=True");
    const parse = use_textfsm ? await commandParser(command_string, { textfsm_template }) : undefined;
    const expected = expect_string ? await withRegexes((compile) => compile(expect_string)) : undefined;
    const options = {
      timeout: args.read_timeout,
      ignoreErrors: args.ignore_errors,
      keepHeading: !parse,
      ...(!parse && { mustBeWhole: false }),
      answers: args.answers && (await readAnswers(args.answers)),
    };
    const [reply] = await withDeviceFor([command_string], (device) =>
      need(device, "cli", "netmiko.send_command").run([command_string], options),
    );
    const { command, output, prompt } = reply!;
    if (expected && !(await withRegexes(() => expected.test(output) || expected.test(prompt))))
      throw new CommandError(
        "the command was run, and nothing that the device printed matches expect_string",
      );
    if (parse) return parse(output);
    const parts = [args.strip_command ? "" : command, output, args.strip_prompt ? "" : prompt];
    return parts.filter(Boolean).join("\n");
  },
);

export const send_command_timing = fn(
  {
    doc: `As send_command: it waits for the prompt, not for a silence, so a question needs answers.
last_read is accepted, and not needed.`,
    example: `brine r1 netmiko.send_command_timing 'clear counters' answers='{confirm: ""}'`,
    params: { command_string: "text", last_read: "number?", kwargs: "**" },
  },
  ({ command_string, kwargs }) => __salt__["netmiko.send_command"]!(command_string, kw(kwargs)),
);

export const send_config = fn(
  {
    doc:
      "Sends config lines through the same transaction as net.load_config, even if they change nothing, and returns " +
      "the dialogue. On a platform with a candidate config it needs commit=True. In a dry run it returns the diff.",
    example: `brine r1 netmiko.send_config config_commands='["interface Gi1", "description uplink"]'`,
    params: {
      config_file: "text?",
      config_commands: "any?",
      template_engine: { type: "any", default: "jinja" },
      commit: { type: "boolean", default: false },
      context: { type: "mapping", default: {} },
      defaults: { type: "mapping", default: {} },
      saltenv: "text?",
      test: LOAD_FLAGS.test,
      ...COMMIT_FLAGS,
      ...PUSH_FLAGS,
    },
    writes: true,
  },
  async ({ config_commands, commit, ...flags }) => {
    const { loadConfig } = await import("./_config/call.ts");
    const { commandsSource } = await import("./_config/sources.ts");
    const read = commandsSource("config_commands", config_commands, flags);
    const mustSayCommit = await withApplier(
      async ({ kind, takesLines }) => kind === "candidate" && !takesLines,
    );
    if (mustSayCommit && !commit && !__opts__.test)
      throw new CommandError(
        "this platform changes nothing without a commit; pass commit=True, or stage it with net.load_config commit=False",
      );
    let output = "";
    const done = await loadConfig(read, flags, { onOutput: (said) => (output = said) });
    if (!done.result) throw new CommandError(done.comment);
    return output || done.diff;
  },
);

function refuseOthers(kwargs: Mapping): void {
  for (const [name, value] of Object.entries(kwargs)) {
    if (TUNING.includes(name) || (PARSERS.includes(name) && !value)) continue;
    const why = PARSERS.includes(name)
      ? "parse with use_textfsm"
      : "the device and the login come from pillar";
    throw new ArgumentError(`the keyword argument ${name} is not supported: ${why}`);
  }
}
