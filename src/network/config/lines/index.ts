// The applier for devices on which each line takes effect as it is typed.
import { CommandError } from "../../../base/errors.ts";
import type { Value } from "../../../base/values/value.ts";
import { configParts } from "../../backup.ts";
import type { CliSession } from "../../cli/session.ts";
import type { BackupRules } from "../../platform/index.ts";
import type { Applier } from "../applier.ts";
import { syntaxOf } from "../indented/index.ts";
import { parseConfig } from "../indented/parse.ts";
import type { ConfigTree } from "../indented/parse.ts";
import { parsedOnce } from "../parsed-once.ts";
import { LinesDraft } from "./draft.ts";
import { readConfig, readSnapshot } from "./read.ts";
import { deleteLeftover } from "./replace-file.ts";
import { parseRules } from "./rules.ts";
import type { LinesRules } from "./rules.ts";
import { endTimer, isRunning } from "./timer.ts";

const SAVE_SECONDS = 300;

/** A platform's rules are compiled once, and not for each of its devices. */
const compiled = new WeakMap<BackupRules, { data: Value; rules: LinesRules }>();

export function linesApplier(session: CliSession, data: Value, file: string, backup: BackupRules): Applier {
  if (compiled.get(backup)?.data !== data)
    compiled.set(backup, { data, rules: parseRules(data, file, backup) });
  const { rules } = compiled.get(backup)!;
  const snapshot = (): Promise<string> => session.converse((send) => readSnapshot(send, rules));
  const parse = parsedOnce<ConfigTree>((text, earlier) => parseConfig(text, rules, earlier?.speller));
  return {
    kind: "lines",
    syntax: syntaxOf(rules),
    read: async (source) =>
      source === "candidate" ? "" : session.converse((send) => readConfig(send, rules, rules[source])),
    snapshot,
    open: async ({ baseline, lessons }) =>
      new LinesDraft(session, rules, baseline ?? (await snapshot()), lessons, parse),
    async assess({ baseline, loads, lessons }) {
      const draft = new LinesDraft(session, rules, baseline, lessons, parse);
      for (const load of loads) await draft.load(load);
      if (rules.replaceFile) await deleteLeftover(session, rules.replaceFile);
      return draft.assess(await snapshot());
    },
    save: (parts) => save(session, rules, parts),
    isPending: async () => (await isRunning(session, rules)) ?? true,
    confirm: () => endTimer(session, rules, "confirm"),
    revert: () => endTimer(session, rules, "revert"),
  };
}

/** Only the device's word that it is done counts: some print a warning on success, and some nothing on failure. */
async function save(
  session: CliSession,
  rules: LinesRules,
  earlier?: string[],
): Promise<string[] | undefined> {
  const { command, done, check } = rules.save;
  const { answers } = rules;
  const lost = check?.missing.exec((await session.converse((send) => send(check.command))).output)?.[1];
  const { reached, missing } = await configParts(session, earlier);
  if (lost !== undefined || missing !== "")
    throw new CommandError(
      `the session does not reach ${lost ?? missing}, whose config a save would lose. Once that is running, run proxy.reconnect. ` +
        "If it is to stay off, disable it on the device, and run proxy.reconnect and net.accept_change",
    );
  const { output, refusal } = await session.converse((send) =>
    send(command, { answers, timeout: SAVE_SECONDS }),
  );
  if (done.test(output.trim())) return reached;
  throw new CommandError(`the device answered "${command}" with: ${refusal ?? (output.trim() || "nothing")}`);
}
