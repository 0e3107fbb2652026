// Turns a function's arguments into a call of the change engine.
import {
  ArgumentError,
  changeHost,
  checkMayWrite,
  CommandError,
  currentMinion,
  currentTransaction,
  loadChanges,
  withChangeEngine,
} from "brine/internal";
import type {
  ApplyHooks,
  ChangeOptions,
  Loaded,
  LoadRequest,
  Mapping,
  ParameterValues,
  RunChange,
  Transaction,
} from "brine/internal";
import { readAnswers } from "../_answers.ts";
import type { COMMIT_FLAGS, LOAD_FLAGS, PUSH_FLAGS } from "./params.ts";
import { instantOf } from "./times.ts";

export type LoadFlags = Partial<ParameterValues<typeof LOAD_FLAGS & typeof COMMIT_FLAGS & typeof PUSH_FLAGS>>;

const seconds = (): number => Math.ceil(Date.now() / 1000);

/** A timer counts from `start`, in seconds since 1970. */
export async function optionsOf(flags: LoadFlags, start = seconds()): Promise<ChangeOptions> {
  const revertAt = instantOf("revert", flags.revert_in, flags.revert_at, start);
  return {
    save: flags.save ?? true,
    revertSeconds: revertAt && revertAt - start,
    message: flags.message,
    answers: (await readAnswers(flags.answers)).map(({ pattern, send }) => [pattern, send]),
    allowLockout: flags.allow_lockout,
    allowNoUndo: flags.allow_no_undo,
  };
}

export async function requestOf(flags: LoadFlags): Promise<LoadRequest> {
  checkMayWrite();
  const { commit = true } = flags;
  const at = instantOf("commit", flags.commit_in, flags.commit_at, seconds());
  const options = await optionsOf(flags, at);
  if (!commit && (at ?? options.revertSeconds) !== undefined)
    throw new ArgumentError("commit=False cannot go with a time; give revert_in to net.commit");
  if (!commit && (!options.save || options.message !== undefined))
    throw new ArgumentError("commit=False cannot go with save or message; give those to net.commit");
  return {
    options,
    commit,
    later: at === undefined ? undefined : { at, schedule: currentMinion().schedule },
    transaction: currentTransaction()?.config,
  };
}

export async function loadConfig(
  source: () => Promise<string>,
  flags: LoadFlags,
  hooks: ApplyHooks = {},
): Promise<Loaded> {
  const request = { ...(await requestOf(flags)), ...hooks };
  const { replace = false } = flags;
  const { reporting, load } = await loadChanges();
  let text = "";
  const result = await reporting(async () => {
    text = (await source()).replace(/\r\n?/g, "\n");
    if (replace && text.trim() === "")
      throw new CommandError("the config is empty, and replace=True would erase the device's");
    return withChangeEngine((engine) => load(engine, { text, replace }, request));
  });
  return { ...result, loaded_config: flags.debug ? text : "" };
}

export async function loadEdited(edit: (config: string) => string, flags: LoadFlags): Promise<Loaded> {
  const request = await requestOf(flags);
  const { replace = true } = flags;
  const { reporting, loadEdit } = await loadChanges();
  const result = await reporting(() =>
    withChangeEngine((engine) => loadEdit(engine, { edit, replace }, request)),
  );
  return flags.debug ? result : { ...result, loaded_config: "" };
}

export async function restoreBackup(
  version: number | undefined,
  flags: LoadFlags,
): Promise<Loaded & { version?: number }> {
  const request = await requestOf(flags);
  const { reporting, load, loadOfBackup } = await loadChanges();
  return reporting(async () => {
    const backup = await currentMinion().fetchBackup(version);
    const result = await withChangeEngine(async (engine) =>
      load(engine, await loadOfBackup(engine, backup), { ...request, backup }),
    );
    return { ...result, version: backup.version };
  });
}

/** A job's loads as one change, for the transactional_update executor. */
export class ConfigTransaction implements Transaction {
  readonly offline = false;

  constructor(readonly config: RunChange) {}

  check(): Promise<void> {
    return withChangeEngine((engine) => this.config.check(engine), changeHost(true));
  }

  async commit(): Promise<{ comment: string; changes: Mapping; result?: boolean }> {
    const change = await withChangeEngine((engine) => this.config.commit(engine)).finally(() =>
      this.discard(),
    );
    if (!change) return { comment: "There was no config change to commit.", changes: {} };
    const { result, comment, diff, commit_id } = (await loadChanges()).resultOf(change);
    if (!result && diff === "") throw new CommandError(comment);
    return {
      result,
      comment: result ? `Committed as one change.\n${comment}`.trim() : comment,
      changes: { diff, ...(commit_id && { commit_id }) },
    };
  }

  discard(): Promise<void> {
    return this.config.close();
  }
}
