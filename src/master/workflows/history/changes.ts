// Every version that was made in a span of time, with its author and its diff.
import { ArgumentError, CommandError } from "../../../base/errors.ts";
import { listSome } from "../../../base/list-some.ts";
import { occurrence, parseTimeSpec } from "../../../base/time-spec.ts";
import type { Mapping } from "../../../base/values/value.ts";
import type { BackupRecords, VersionRange } from "../../services/backups/records.ts";
import { withSection } from "../../services/backups/sections.ts";
import { authored, maskedAgain, shownDiff } from "../../services/backups/texts.ts";
import type { ShownDiff } from "../../services/backups/texts.ts";
import type { BackupVersion } from "../../services/backups/version.ts";
import { authorFields, iso, rowsOfEach } from "./rows.ts";

const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

export interface ChangesQuery {
  since: number;
  until: number;
  /** The name of the masking rules in effect. */
  rules: string;
  gone: AbortSignal;
}

/** So long ago, as in `12h` or `1d6h`, or the last time that it was `22:00`, or a date. */
export function pastTime(name: string, written: string): number {
  const parts = /^(\d+(\.\d+)?[smhdw])+$/.test(written) ? written.match(/[\d.]+\w/g) : undefined;
  const secondsIn = (part: string): number => parseFloat(part) * UNIT_SECONDS[part.at(-1) as "s"];
  if (parts) return Math.max(0, Date.now() - 1000 * parts.reduce((sum, part) => sum + secondsIn(part), 0));
  try {
    const spec = parseTimeSpec(written);
    return "at" in spec ? spec.at : occurrence(spec, Date.now(), -1)!;
  } catch {
    throw new ArgumentError(
      `'${name}' must be a span such as 30m, 12h or 7d, or a time such as 22:00 or 2027-01-31 17:00`,
    );
  }
}

/** The diff from the version before. Without one there may be a reason. */
type VersionDiff = { shown?: ShownDiff; error?: string; note?: string };

/** A row for each version in the span, oldest first. `notes` name the devices of which it cannot be told that these are all. */
export async function versionsIn<Row>(
  records: BackupRecords,
  devices: Map<string, VersionRange>,
  { since, until, rules, gone }: ChangesQuery,
  rowOf: (id: string, version: BackupVersion, diff: () => Promise<VersionDiff>) => Promise<Row>,
): Promise<{ rows: Row[]; notes: string[] }> {
  const [unread, cut]: [string[], string[]] = [[], []];
  const found = await rowsOfEach(devices, gone, async (id, range) => {
    const { versions, before } = await records.since(id, range, since);
    const inSpan = versions.filter(({ time }) => time <= until);
    const follows = (at: number): boolean =>
      versions[at]!.version - 1 === ((versions[at - 1] ?? before)?.version ?? 0);
    if (!versions.every((_, at) => follows(at))) cut.push(id);
    else if (inSpan.length === 0 && (!before || before.checked < since)) unread.push(id);
    const rows: [number, Row][] = [];
    for (const [at, version] of inSpan.entries()) {
      const diff = (): Promise<VersionDiff> =>
        diffOf(records, id, version, version.version > 1 && follows(at), rules);
      rows.push([version.time, await rowOf(id, version, diff)]);
    }
    return rows;
  });
  const notes = [
    unread.length > 0 && `Not backed up in that time, so their changes are not known: ${listSome(unread)}.`,
    cut.length > 0 && `Earlier changes in that time may have been dropped by keep_backups: ${listSome(cut)}.`,
  ];
  return {
    rows: found.sort(([a], [b]) => a - b).map(([, row]) => row),
    notes: notes.filter((note) => note !== false),
  };
}

export function listChanges(
  records: BackupRecords,
  devices: Map<string, VersionRange>,
  query: ChangesQuery,
): Promise<{ rows: Mapping[]; notes: string[] }> {
  return versionsIn(records, devices, query, async (id, version, diffOfIt): Promise<Mapping> => {
    const { user, source, sole, ...more } = authorFields(version);
    const { shown, ...whyNone } = await diffOfIt();
    const { added = null, removed = null, diff = null } = shown ? withLines(shown) : {};
    // In the order in which a table is best read.
    const first = { minion: id, version: version.version, time: iso(version.time), user, source, sole };
    return { ...first, added, removed, ...more, diff, ...whyNone };
  });
}

async function diffOf(
  records: BackupRecords,
  id: string,
  { version, diff: kept, sections, rules: keptRules, fault }: BackupVersion,
  hasEarlier: boolean,
  rules: string,
): Promise<VersionDiff> {
  if (fault) return { error: `version ${version} cannot be read: ${fault}` };
  if (kept && sections && keptRules === rules) return { shown: maskedAgain(id, { diff: kept, sections }) };
  if (!hasEarlier) return {};
  try {
    const shown = await shownDiff(
      id,
      authored(await records.text(id, version - 1), await records.text(id, version)),
    );
    if (shown !== undefined) return { shown };
    return { note: "It is too unlike the version before to compare quickly; use backup.show on each." };
  } catch (error) {
    if (error instanceof CommandError) return { error: error.message };
    throw error;
  }
}

function withLines({ diff, sections }: ShownDiff): Mapping {
  const lines = diff.split("\n").filter((line) => line[0] === "+" || line[0] === "-");
  const signed = (sign: string): string[] =>
    lines.flatMap((line, at) => (line[0] === sign ? withSection(sections[at]!, line.slice(1)) : []));
  return { added: signed("+"), removed: signed("-"), diff };
}
