// Two whole configs, lined up. The stored texts are compared and the masked ones shown.
import { editsBetween } from "../../../base/line-edits.ts";
import type { ConfigComparison, DeviceVersion } from "../../../client/results/history.ts";
import type { BackupRecords } from "../../services/backups/records.ts";
import { comparable, maskedBackup } from "../../services/backups/texts.ts";

export async function compare(
  records: BackupRecords,
  from: DeviceVersion,
  to: DeviceVersion,
  { rules, mayCompareSecrets }: { rules: string; mayCompareSecrets: boolean },
): Promise<ConfigComparison> {
  const before = await records.text(from.minion, from.version);
  const after = await records.text(to.minion, to.version);
  const oldLines = maskedBackup(from.minion, before, rules).slice(0, -1);
  const lines = maskedBackup(to.minion, after, rules).slice(0, -1);
  // Secrets that are enciphered anew at each reading would all seem to have changed.
  const exact = mayCompareSecrets && !before.reciphers && !after.reciphers;
  const real = (text: typeof before): string[] => comparable(text).split("\n").slice(0, -1);
  const found = await (exact ? editsBetween(real(before), real(after)) : editsBetween(oldLines, lines));
  const edits = found.map(({ from: start, removed, at, added }) => ({
    at,
    added,
    removed: oldLines.slice(start, start + removed),
  }));
  return { old: from, new: to, lines, edits, exact };
}
