// Gets a candidate to ourselves, never at the cost of someone else's work.
import { CommandError } from "../../../../base/errors.ts";
import { locked } from "../../errors.ts";
import { fill } from "./dialogue.ts";
import type { Dialogue } from "./dialogue.ts";
import type { CandidateRules } from "./rules.ts";

const OURS = /^brine-\d{20}$/;

/** Candidates that this process could not drop. The device may not know yet that their connection is gone. */
export const abandoned = new Set<string>();

export const nameFor = (id: string): string => `brine-${id}`;

export async function checkNoTimer(dialogue: Dialogue): Promise<void> {
  // Such a device grants no lock while a timer runs.
  if (dialogue.rules.timer?.holdsSession) return;
  const pending = await dialogue.pendingCommit();
  if (pending !== undefined) throw locked(`a commit${pending && ` (${pending})`} is waiting to be confirmed`);
}

/** On success the dialogue is in a candidate that has no changes. */
export async function openCandidate(dialogue: Dialogue, name: string): Promise<void> {
  const { sessions, lookFirst, open } = dialogue.rules;
  const theirs = sessions && (await dropLeftovers(dialogue, sessions));
  if (theirs)
    throw locked(`the configuration session ${theirs} is pending, and must be committed or aborted`);
  if (lookFirst) {
    await enter(dialogue, lookFirst.open);
    try {
      if (await dialogue.isEdited()) throw locked("someone has changes that are not committed");
    } finally {
      await dialogue.ask(lookFirst.leave, { answers: lookFirst.answers });
    }
  }
  await enter(dialogue, fill(open, { name }));
  if (lookFirst && (await dialogue.isEdited())) throw locked("someone began to make changes just now");
}

async function enter(dialogue: Dialogue, command: string): Promise<void> {
  const { output } = await dialogue.send(command);
  if (dialogue.isInCandidate) return;
  const said = output.trim().replace(/\s+/g, " ").replace(/\.$/, "");
  if (dialogue.rules.locked.test(said)) throw locked(said);
  throw new CommandError(
    `the device opened no candidate config for ${JSON.stringify(command)}: ${said || "it gave no reason"}`,
  );
}

/** After a failure, which may have left the candidate without dropping it. */
export async function cleanUp(dialogue: Dialogue): Promise<void> {
  const { sessions } = dialogue.rules;
  await dialogue.discard();
  if (sessions && (await dialogue.pendingCommit()) === undefined) await dropLeftovers(dialogue, sessions);
}

/**
 * Drops our leftovers, and names a session of someone else's. Brine never returns to a session that it has left, so
 * one with its name and nobody in it is a leftover.
 */
async function dropLeftovers(
  dialogue: Dialogue,
  sessions: NonNullable<CandidateRules["sessions"]>,
): Promise<string | undefined> {
  // The same list may have told that no timer runs.
  const list = await dialogue.askOnce(sessions.list);
  if (!sessions.understood.test(list))
    throw new CommandError(`the reply to ${JSON.stringify(sessions.list)} was not understood`);
  let theirs: string | undefined;
  for (const row of list.split("\n")) {
    const { name, user } = sessions.open.exec(row)?.groups ?? {};
    if (name === undefined) continue;
    if (abandoned.has(name) || (OURS.test(name) && !user)) {
      for (const command of sessions.remove) await dialogue.ask(fill(command, { name }));
      abandoned.delete(name);
    } else theirs ??= user ? `${name} of ${user}` : name;
  }
  return theirs;
}
