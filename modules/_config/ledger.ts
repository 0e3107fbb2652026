// What a minion remembers of its config changes. It is read and written only while the device's queue is held.
import { CommandError, minionRecord } from "brine";
import type { MinionRecord } from "brine";

export type Load = { text: string; replace: boolean } | { restore: string };

export interface CommitOptions {
  save: boolean;
  revertSeconds?: number;
  comment?: string;
}

export interface Ledger {
  address: string;
  /** Loaded with commit=False. */
  staged?: Load[];
  /** A commit that the device will revert unless it is confirmed. */
  pending?: { id: string; deadline: number; save: boolean } | null;
  /** A commit was made, or may have been, and is not saved. */
  unsaved?: boolean;
}

export interface Scheduled {
  address: string;
  at: number;
  loads: Load[];
  options: CommitOptions;
}

/** The last commit: the config before it, and a digest of the config after it. */
export interface Undo {
  address: string;
  before: string;
  after: string;
}

export async function readLedger(address: string): Promise<Ledger> {
  const ledger = await minionRecord<Ledger>("config").read();
  return ledger?.address === address ? ledger : { address };
}

export async function amendLedger(address: string, change: Partial<Ledger>): Promise<void> {
  await minionRecord<Ledger>("config").write({ ...(await readLedger(address)), ...change });
}

export const undoRecord = (): MinionRecord<Undo> => minionRecord("config-undo");

export function scheduledRecord(id: string): MinionRecord<Scheduled> {
  if (!/^\d{20}$/.test(id))
    throw new CommandError("a commit id is the 20 digits that the load returned as commit_id");
  return minionRecord(`config-commit-${id}`);
}
