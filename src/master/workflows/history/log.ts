// The changes of a span without their diffs. The versions that one change made on many devices are one entry.
import { getOrCreate } from "../../../base/maps.ts";
import { sortedNaturally } from "../../../base/values/key-order.ts";
import type { HistoryLog, LoggedChange, LoggedDiff, VersionAuthor } from "../../../client/results/history.ts";
import type { BackupRecords, VersionRange } from "../../services/backups/records.ts";
import { summaryOf } from "../../services/backups/texts.ts";
import type { DiffSummary } from "../../services/backups/version.ts";
import { versionsIn } from "./changes.ts";
import type { ChangesQuery } from "./changes.ts";
import { authorFields, iso } from "./rows.ts";

/** The same lines by the same user are one change until there is a pause this long. */
const PAUSE_MS = 15 * 60_000;
const MOST_DIFFS = 20;
const MOST_VERSIONS = 200;

interface Entry {
  minion: string;
  version: number;
  time: number;
  author: VersionAuthor;
  summary?: DiffSummary;
  error?: string;
}

export async function changeLog(
  records: BackupRecords,
  devices: Map<string, VersionRange>,
  { user, limit, ...query }: ChangesQuery & { user?: string; limit: number },
): Promise<HistoryLog> {
  const { rows, notes } = await versionsIn(
    records,
    devices,
    query,
    async (minion, stored, diff): Promise<Entry> => {
      const { shown, error } = stored.summary ? {} : await diff();
      const { version, time, summary = shown && summaryOf(shown) } = stored;
      return { minion, version, time, author: authorFields(stored), summary, error };
    },
  );
  const groups = groupsOf(
    user === undefined ? rows : rows.filter(({ author }) => author.users.includes(user)),
  );
  groups.sort((a, b) => b.at(-1)!.time - a.at(-1)!.time);
  const users = sortedNaturally(new Set(rows.flatMap(({ author }) => author.users)));
  return { changes: groups.slice(0, limit).map(describe), total: groups.length, users, notes };
}

/** `entries` are oldest first. A device is never twice in one group: its second version is another change, such as a revert. */
function groupsOf(entries: Entry[]): Entry[][] {
  type Group = { entries: Map<string, Entry>; time: number };
  const all: Group[] = [];
  const [byRun, byLines] = [new Map<string, Group>(), new Map<string, Group>()];
  const turns = new Map<string, number>();
  for (const entry of entries) {
    const { minion, time, summary, author } = entry;
    const { source, users, plan, jid, message, ticket, comment } = author;
    // A plan's comment tells a revert from an apply. Other comments name one device's versions.
    const who = JSON.stringify([source, users, plan, message, ticket, source === "plan" && comment]);
    const [sender, lines] = [plan ?? jid, summary?.digest ?? (source === "first" ? source : undefined)];
    const turn = (turns.get(`${who} ${sender} ${minion}`) ?? 0) + 1;
    turns.set(`${who} ${sender} ${minion}`, turn);
    const run = `${who} ${sender} ${turn}`;
    // Each wave of a rollout is a job of its own, and a change by hand has no job.
    const alike = plan === null && lines !== undefined ? byLines.get(who + lines) : undefined;
    let group = [
      sender === null ? undefined : byRun.get(run),
      alike && time - alike.time <= PAUSE_MS ? alike : undefined,
    ].find((each) => each && !each.entries.has(minion));
    if (!group) all.push((group = { entries: new Map(), time }));
    group.entries.set(minion, entry);
    group.time = time;
    byRun.set(run, group);
    byLines.set(who + lines, group);
  }
  return all.map((group) => [...group.entries.values()]);
}

function describe(entries: Entry[]): LoggedChange {
  const first = entries[0]!;
  const alike = new Map<string, Entry[]>();
  for (const entry of entries)
    getOrCreate(alike, entry.summary?.digest ?? entry.error ?? "", () => []).push(entry);
  const sum = (kind: "added" | "removed"): number | null =>
    entries.every(({ summary }) => summary)
      ? entries.reduce((all, { summary }) => all + summary![kind], 0)
      : null;
  return {
    time: iso(entries.at(-1)!.time),
    began: iso(first.time),
    ...first.author,
    comment: entries.every(({ author }) => author.comment === first.author.comment)
      ? first.author.comment
      : "",
    sole: entries.every(({ author }) => author.sole),
    devices: entries.length,
    added: sum("added"),
    removed: sum("removed"),
    diffs: [...alike.values()]
      .sort((a, b) => b.length - a.length)
      .slice(0, MOST_DIFFS)
      .map(describeDiff),
  };
}

function describeDiff(entries: Entry[]): LoggedDiff {
  const { summary, error } = entries[0]!;
  const versions = new Map(entries.map(({ minion, version }) => [minion, version]));
  return {
    added: summary?.added ?? null,
    removed: summary?.removed ?? null,
    devices: entries.length,
    versions: sortedNaturally(versions.keys())
      .slice(0, MOST_VERSIONS)
      .map((minion) => ({ minion, version: versions.get(minion)! })),
    ...(error !== undefined && { error }),
  };
}
