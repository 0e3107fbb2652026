// Whose secrets the master masks with, while it compiles a minion's pillar or runs a runner.
import { AsyncLocalStorage } from "node:async_hooks";
import { maskSecrets, PROCESS, takeOwnersFrom } from "../../../base/secrets/masker.ts";
import type { Owners } from "../../../base/secrets/masker.ts";
// First, so that the work here counts for more than the scope that a template or a user's runner has.
import "../../../link/job-secrets.ts";
import { MaskedForms } from "./masked-forms.ts";

interface Work {
  /** The first owns what the work learns. None once it has ended: a timer that it left belongs to nobody. */
  owners: Set<string>;
  /** The same as a list, made when it is first needed. */
  list?: Owners;
  isRun: boolean;
  forms?: MaskedForms;
}

const storage = new AsyncLocalStorage<Work>();
let runs = 0;

function current(): Work | undefined {
  const work = storage.getStore();
  return work?.owners.size ? work : undefined;
}

takeOwnersFrom(() => {
  const work = current();
  return work && listOf(work);
});

/** Secrets that `work` learns are that minion's, and its errors are masked with them. */
export function forMinion<T>(id: string, work: () => Promise<T>): Promise<T> {
  involve([id]);
  return during({ owners: new Set([id, PROCESS]), isRun: false }, work);
}

/** A runner's run. It gains each minion whose data it reads, or that it sends a job. One inside another shares them. */
export function forRun<T>(work: () => Promise<T>): Promise<T> {
  if (current()?.isRun) return (involve([PROCESS]), work());
  return during({ owners: new Set([`run/${++runs}`, PROCESS]), isRun: true }, work);
}

/** A reaction may pass on what the minion `source` put in its event. */
export function forReaction<T>(source: string | undefined, work: () => Promise<T>): Promise<T> {
  return during({ owners: new Set([`run/${++runs}`, ...(source ? [source] : [])]), isRun: true }, work);
}

/** The current run, if there is one, has read something of these minions'. */
export function involve(ids: Iterable<string>): void {
  const work = current();
  if (!work?.isRun) return;
  const known = work.owners.size;
  for (const id of ids) work.owners.add(id);
  if (work.owners.size > known) work.list = undefined;
}

/** How the values that the current run has read are shown. None outside a run. */
export function maskedFormsOfRun(): MaskedForms | undefined {
  const work = current();
  return work?.isRun ? (work.forms ??= new MaskedForms()) : undefined;
}

/** None outside a run. */
export function ownersOfRun(): Owners {
  const work = current();
  return work?.isRun ? listOf(work) : [];
}

function listOf(work: Work): Owners {
  return (work.list ??= [...work.owners]);
}

async function during<T>(state: Work, work: () => Promise<T>): Promise<T> {
  try {
    return await storage.run(state, work);
  } catch (error) {
    // Whoever gets the error no longer knows whose it is.
    const shown = error instanceof Error && maskSecrets(error.message, listOf(state));
    if (shown && shown !== error.message) error.message = shown;
    throw error;
  } finally {
    state.owners.clear();
    state.forms = undefined;
  }
}
