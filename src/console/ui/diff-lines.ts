// What each line of a diff is: of a unified diff, or of a config's, whose changes stand under their sections.

/** `moved` is `!`, for a statement that is moved or deactivated. `place` says where the next lines are. */
export type DiffKind = "removed" | "added" | "moved" | "place" | "same";

export interface DiffLine {
  kind: DiffKind;
  sign: string;
  text: string;
}

const KINDS: Record<string, DiffKind> = { "-": "removed", "+": "added", "!": "moved", " ": "same" };

export function diffLines(diff: string): DiffLine[] {
  const lines = diff === "" ? [] : diff.replace(/\n$/, "").split("\n");
  // A banner's `-- text` is removed as `--- text`, so only the whole of a file header is taken for one.
  const isHeader = (at: number): boolean =>
    ["--- ", "+++ ", "@@ "].every((start, step) => lines[at + step]?.startsWith(start));
  return lines.map((line, at) => {
    const kind = isHeader(at) || isHeader(at - 1) ? undefined : KINDS[line.charAt(0) || " "];
    return kind
      ? { kind, sign: line.charAt(0), text: line.slice(1) }
      : { kind: "place", sign: "", text: line };
  });
}

export function diffCounts(lines: readonly DiffLine[]): Record<DiffKind, number> {
  const counts = { removed: 0, added: 0, moved: 0, place: 0, same: 0 };
  for (const { kind } of lines) counts[kind]++;
  return counts;
}

/** Characters that show nothing, look like a space, or reorder the text around them. */
const UNSEEN = /((?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/u;

/** Plain text at the even places, and at the odd ones the name of a character that would not be seen. */
export function splitAtUnseen(text: string): string[] {
  const nameOf = (character: string): string =>
    `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  return text.split(UNSEEN).map((part, at) => (at % 2 === 0 ? part : nameOf(part)));
}
