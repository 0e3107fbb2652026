// Finds lines in the newest config of each device. Only masked lines are matched, so no answer confirms a secret.
import { timeSlicer } from "../../../base/async/time-slicer.ts";
import { ArgumentError, CommandError } from "../../../base/errors.ts";
import { pythonRegex, REGEX_LIMIT_MS, withRegexLimit } from "../../../base/regex/index.ts";
import type { FoundLine, SearchRow } from "../../../client/results/history.ts";
import type { BackupRecords, VersionRange } from "../../services/backups/records.ts";
import { maskedBackup } from "../../services/backups/texts.ts";
import { batchesOf } from "./rows.ts";

const MOST_ROWS = 200_000;
/** A regular expression gets more time for each so many lines. */
const LINES_A_MS = 100;
/** More lines than this are matched a config at a time, since the master does nothing else meanwhile. */
const LINES_AT_ONCE = 20_000;
const MOST_MARKS = 50;

export interface SearchQuery {
  pattern: string;
  regex: boolean;
  ignorecase: boolean;
  /** It stops at the first row beyond so many. */
  limit?: number;
  marks?: boolean;
  /** The name of the masking rules in effect. */
  rules: string;
  gone: AbortSignal;
}

export async function search(
  records: BackupRecords,
  devices: Map<string, VersionRange>,
  { pattern, regex, ignorecase, limit = Infinity, marks, rules, gone }: SearchQuery,
): Promise<SearchRow[]> {
  if (pattern === "" || pattern.includes("\n"))
    throw new ArgumentError("give a line, or a part of one, to look for");
  const wanted = regex
    ? pythonRegex(pattern, { ignorecase })
    : new RegExp(pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), ignorecase ? "i" : "");
  // Masking adds only stars, so it cannot make a text match that has none.
  const isPlain = !regex && !pattern.includes("*");
  const linesOf = async (id: string, version: number): Promise<string[] | CommandError> => {
    try {
      const stored = await records.text(id, version);
      return isPlain && !wanted.test(stored.text) ? [] : maskedBackup(id, stored, rules).slice(0, -1);
    } catch (error) {
      if (error instanceof CommandError) return error;
      throw error;
    }
  };
  const rows: SearchRow[] = [];
  const match = ({ lines, ...device }: Config): void => {
    if (lines instanceof Error) return void rows.push({ ...device, error: lines.message });
    for (const found of matchesIn(lines, wanted)) {
      if (rows.length > limit) return;
      rows.push({ ...device, ...found, ...(marks && { marks: marksIn(found.text, wanted) }) });
    }
    if (rows.length > MOST_ROWS)
      throw new CommandError(`over ${MOST_ROWS} lines match; give more of the line, or a narrower target`);
  };
  const pause = timeSlicer();
  /** One allowance for the whole search, so that a slow expression is not granted it anew for each batch. */
  let spare = REGEX_LIMIT_MS;
  for await (const batch of batchesOf(devices, gone)) {
    const configs = await Promise.all(
      batch.map(async ([minion, { newest }]) => ({
        minion,
        version: newest,
        lines: await linesOf(minion, newest),
      })),
    );
    for (const part of linesIn(configs) > LINES_AT_ONCE ? configs.map((each) => [each]) : [configs]) {
      const [allowed, began] = [spare + linesIn(part) / LINES_A_MS, performance.now()];
      if (regex) withRegexLimit(() => part.forEach(match), allowed);
      else part.forEach(match);
      if (rows.length > limit) return rows;
      spare = Math.max(1, Math.min(REGEX_LIMIT_MS, allowed - (performance.now() - began)));
      await pause();
    }
  }
  return rows;
}

type Config = { minion: string; version: number; lines: string[] | CommandError };

const linesIn = (configs: Config[]): number =>
  configs.reduce((sum, { lines }) => sum + (Array.isArray(lines) ? lines.length : 0), 0);

function marksIn(text: string, wanted: RegExp): [number, number][] {
  const marks: [number, number][] = [];
  for (const { index, 0: found } of text.matchAll(new RegExp(wanted, `${wanted.flags}g`)))
    if (found !== "" && marks.push([index, index + found.length]) === MOST_MARKS) break;
  return marks;
}

/** `section` is the line at the margin that an indented one stands under. */
function matchesIn(lines: string[], wanted: RegExp): FoundLine[] {
  const found: FoundLine[] = [];
  let [section, looked] = ["", 0];
  lines.forEach((text, at) => {
    if (!wanted.test(text)) return;
    let above = at;
    while (above >= looked && !/^\S/.test(lines[above]!)) above--;
    if (above >= looked) section = lines[above]!;
    looked = at + 1;
    found.push({ line: at + 1, section: /^\s/.test(text) ? section : "", text });
  });
  return found;
}
