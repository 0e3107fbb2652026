// Masks and compares stored configs.
import { unifiedDiff } from "../../../base/diff.ts";
import { sha256 } from "../../../base/files.ts";
import { MASK, maskKnown, maskLines } from "../../../base/secrets/masker.ts";
import type { BackupRequest } from "../../../protocol/backup.ts";
import { sectionsOf } from "./sections.ts";
import type { DiffSummary } from "./version.ts";

export interface BackupText extends Pick<BackupRequest, "text" | "masked" | "bytes" | "reciphers"> {
  /** The lines that the master masked when it stored them, by the rules of that name. It spares a search most masking. */
  shown?: { rules: string; lines: BackupRequest["masked"] };
}

export function withMasking(id: string, stored: BackupText, rules: string): BackupText {
  const lines = stored.text.split("\n");
  const differing = maskedBackup(id, stored).flatMap((line, at): BackupRequest["masked"] =>
    line === lines[at] ? [] : [[at, line]],
  );
  return { ...stored, shown: { rules, lines: differing } };
}

/**
 * A backup's lines as today's rules mask them, less any word that its minion hid when it stored them. If it was stored
 * under the same `rules`, only the secrets that are known by now are looked for.
 */
export function maskedBackup(id: string, stored: BackupText, rules?: string): string[] {
  const lines = stored.text.split("\n");
  const earlier = stored.shown?.rules === rules ? stored.shown?.lines : undefined;
  const [shown, masked] = earlier
    ? [maskKnown(lines, [id]), earlier]
    : [maskLines(lines, [id]), stored.masked];
  for (const [at, then] of masked) {
    const now = shown[at];
    if (now === undefined || now === then) continue;
    const kept = new Set(then.split(/\s+/));
    shown[at] = now === lines[at] ? then : now.replace(/\S+/g, (word) => (kept.has(word) ? word : MASK));
  }
  return shown;
}

export function bytesOf({ text, bytes }: BackupText): Buffer {
  const own = new Map(bytes);
  const lines = text.split("\n").map((line, at) => {
    const sent = own.get(at);
    return (sent === undefined ? Buffer.from(line) : Buffer.from(sent, "base64")).toString("latin1");
  });
  return Buffer.from(lines.join("\n"), "latin1");
}

/** Two texts that differ only by what somebody did, and not by secrets that the device has enciphered anew. */
export function authored(before: BackupText, after: BackupText): [BackupText, BackupText] {
  const withoutSecrets = (stored: BackupText): BackupText => {
    const lines = stored.text.split("\n");
    for (const [at, shown] of stored.masked) if (at < lines.length) lines[at] = shown;
    return { ...stored, text: lines.join("\n") };
  };
  return after.reciphers ? [withoutSecrets(before), withoutSecrets(after)] : [before, after];
}

/** Not to be shown. Nothing, if the texts are too unlike to compare quickly. */
export function hunksBetween(before: BackupText, after: BackupText): Promise<string | undefined> {
  return unifiedDiff(comparable(before), comparable(after));
}

export interface ShownDiff {
  diff: string;
  /** The section of each line that is added or removed, in the diff's order. */
  sections: string[];
}

/** The stored texts are compared and the masked ones shown, so a changed secret is a pair of lines that look alike. */
export async function shownDiff(
  id: string,
  [before, after]: [BackupText, BackupText],
  secrets = false,
): Promise<ShownDiff | undefined> {
  const hunks = await hunksBetween(before, after);
  if (hunks === undefined) return undefined;
  const sections: string[] = [];
  if (hunks === "") return { diff: "", sections };
  const linesOf = (stored: BackupText): string[] =>
    secrets ? stored.text.split("\n") : maskedBackup(id, stored);
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const [oldSection, newSection] = [sectionsOf(oldLines), sectionsOf(newLines)];
  let [old, now] = [0, 0];
  const show = (line: string): string => {
    const start = startOfHunk(line);
    if (start) [old, now] = start;
    else if (line[0] === "-") return (sections.push(oldSection(old)), `-${oldLines[old++]}`);
    else if (line[0] === "+") return (sections.push(newSection(now)), `+${newLines[now++]}`);
    else if (line[0] === " ") return (old++, ` ${newLines[now++]}`);
    return line;
  };
  return { diff: hunks.split("\n").map(show).join("\n"), sections };
}

export function summaryOf({ diff, sections }: ShownDiff): DiffSummary {
  const lines = diff.split("\n").filter((line) => line[0] === "+" || line[0] === "-");
  const added = lines.filter((line) => line[0] === "+").length;
  const placed = lines.map((line, at) => `${sections[at]}\0${line}`);
  return { added, removed: lines.length - added, digest: sha256(placed.join("\n")).slice(0, 24) };
}

/** A diff that today's rules masked earlier, less the secrets that have become known since. */
export function maskedAgain(id: string, { diff, sections }: ShownDiff): ShownDiff {
  const lines = diff.split("\n");
  const shown = maskKnown([...lines.map((line) => line.slice(1)), ...sections], [id]);
  return {
    diff: lines.map((line, at) => (line[0] === "@" ? line : line.slice(0, 1) + shown[at])).join("\n"),
    sections: shown.slice(lines.length),
  };
}

/** For a hunk's header, the index of its first line in the old text and in the new. */
export function startOfHunk(line: string): [old: number, now: number] | undefined {
  const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
  return header ? [Number(header[1]) - 1, Number(header[2]) - 1] : undefined;
}

/** Lines that differ only in a stray byte look alike, and must not compare so. */
export function comparable({ text, bytes }: BackupText): string {
  if (!bytes) return text;
  const own = new Map(bytes);
  const lines = text.split("\n");
  return lines.map((line, at) => (line.includes("\uFFFD") ? line + (own.get(at) ?? "") : line)).join("\n");
}
