// The version that brought each line of a config.
import type { BlamedLines, LineOrigin } from "../../../client/results/history.ts";
import type { BackupRecords } from "../../services/backups/records.ts";
import { authored, hunksBetween, maskedBackup, startOfHunk } from "../../services/backups/texts.ts";
import type { BackupVersion } from "../../services/backups/version.ts";
import { authorFields, iso } from "./rows.ts";

type BlamedLine = LineOrigin & { line: number; text: string };

/** For the last version of `history`. */
export async function blame(
  records: BackupRecords,
  id: string,
  history: BackupVersion[],
): Promise<BlamedLine[]> {
  let version = history.at(-1)!;
  let text = await records.text(id, version.version);
  const lines = maskedBackup(id, text).slice(0, -1);
  /** Anyone may have changed these since. */
  const reciphered = text.reciphers ? text.masked : [];
  const origins = new Array<LineOrigin>(lines.length);
  /** Each line that is older than `version`, or may be: its index in that version's text, and in the result. */
  let open = lines.map((_, at): [at: number, line: number] => [at, at]);
  for (const before of history.slice(0, -1).reverse()) {
    if (open.length === 0 || before.fault || before.version !== version.version - 1) break;
    const earlier = await records.text(id, before.version);
    const hunks = await hunksBetween(...authored(earlier, text));
    if (hunks === undefined) break;
    const [places, origin] = [placesBefore(hunks, version.lines), originOf(version)];
    open = open.flatMap(([at, line]) => {
      const place = places[at];
      if (place !== undefined) return [[place, line]];
      origins[line] = origin;
      return [];
    });
    [version, text] = [before, earlier];
  }
  // These were there already, so that version's author may have had nothing to do with them.
  const author = { source: version.version === 1 ? "first" : "unknown", sole: false } as const;
  const oldest = originOf({ ...version, author });
  for (const [, line] of open) origins[line] = oldest;
  for (const [line] of reciphered) origins[line] = { ...origins[line]!, sole: false };
  return lines.map((line, at) => ({ line: at + 1, ...origins[at]!, text: line }));
}

/** Lines that follow each other and have one origin, as one row. */
export function grouped(rows: BlamedLine[]): BlamedLines[] {
  const groups: BlamedLines[] = [];
  for (const { text, ...row } of rows) {
    const last = groups.at(-1);
    if (last?.version === row.version && last.sole === row.sole) last.lines.push(text);
    else groups.push({ ...row, lines: [text] });
  }
  return groups;
}

function originOf(version: BackupVersion): LineOrigin {
  const { user, source, sole } = authorFields(version);
  return { version: version.version, time: iso(version.time), user, source, sole };
}

/** For each line of the new text, its index in the old one, unless it was added. */
function placesBefore(hunks: string, count: number): (number | undefined)[] {
  const places: (number | undefined)[] = [];
  let old = 0;
  const keepUpTo = (end: number): void => {
    while (places.length < end) places.push(old++);
  };
  for (const line of hunks.split("\n")) {
    const start = startOfHunk(line);
    if (start) keepUpTo(start[1]);
    else if (line[0] === "-") old++;
    else if (line[0] === "+") places.push(undefined);
    else if (line[0] === " ") places.push(old++);
  }
  keepUpTo(count);
  return places;
}
