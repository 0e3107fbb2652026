// What the answers about the history of configs share. They are lists of flat rows, so each prints as a table.
import { timeSlicer } from "../../../base/async/time-slicer.ts";
import type { VersionAuthor } from "../../../client/results/history.ts";
import type { VersionRange } from "../../services/backups/records.ts";
import { authorOf } from "../../services/backups/version.ts";
import type { BackupVersion } from "../../services/backups/version.ts";

/** In a cluster, reads that are made together wait for NATS together. Each may hold a whole config. */
const READS_AT_ONCE = 32;

export const iso = (time: number): string => new Date(time).toISOString();

export function authorFields(version: BackupVersion): VersionAuthor {
  const { source, user, users, sole, jid, plan, message, ticket, comment } = authorOf(version);
  return {
    ...{ user: user ?? null, source, sole, users: users ?? (user === undefined ? [] : [user]) },
    ...{ jid: jid ?? null, plan: plan ?? null, message: message ?? "", ticket: ticket ?? "" },
    comment: comment ?? "",
  };
}

/** Some devices at a time, in order. The master goes on with other work meanwhile. */
export async function* batchesOf(
  devices: Map<string, VersionRange>,
  gone: AbortSignal,
): AsyncIterable<[id: string, range: VersionRange][]> {
  const [all, pause] = [[...devices], timeSlicer()];
  for (let at = 0; at < all.length; at += READS_AT_ONCE) {
    gone.throwIfAborted();
    yield all.slice(at, at + READS_AT_ONCE);
    await pause();
  }
}

/** The rows of each device, in the order of `devices`. */
export async function rowsOfEach<Row>(
  devices: Map<string, VersionRange>,
  gone: AbortSignal,
  rowsOf: (id: string, range: VersionRange) => Promise<Row[]>,
): Promise<Row[]> {
  const rows: Row[][] = [];
  for await (const batch of batchesOf(devices, gone))
    rows.push(...(await Promise.all(batch.map(([id, range]) => rowsOf(id, range)))));
  return rows.flat();
}
