// A line to type, with what it is expected to do.
import { ConfigList } from "../tree/list.ts";
import type { ConfigNode, FreeText } from "../tree/node.ts";
import { linesWith } from "./text.ts";

/** What one command does in one section. */
export interface LineEffect {
  /** The sections that it is in, from the root. For an entry, the last is its list. */
  path: ConfigNode[];
  /** As it was typed, in the spelling by which lines are compared. For an entry, the entry alone. */
  line: string;
  /** The line that should be there afterwards, and the one whose place that takes. */
  set?: ConfigNode;
  replaced?: ConfigNode;
  /** It is a numbered entry that the list has already, under that number. */
  isHeld?: boolean;
  /** The lines that it names, and that should be gone. */
  removed: readonly ConfigNode[];
}

export interface ConfigStep {
  text: string;
  /** How many sections it lies in. */
  depth: number;
  /** Deeper sections must be left first. Otherwise the device finds the line's mode, as it does for a person. */
  climbs: boolean;
  effects: LineEffect[];
  /** It leaves a section, so it is not typed outside of one. */
  isExit?: boolean;
  /** Lines follow that belong under it. */
  isHeader?: boolean;
  free?: FreeText;
  /** The device may answer that there is nothing to remove. */
  mayBeAbsent?: boolean;
  /** To type if `text` is refused. */
  otherwise?: string;
  /** It removes a line that an earlier step may have overwritten, and could then remove the new value. */
  isTentative?: boolean;
  /** It is there, and must not be typed again. */
  isInEffect?: boolean;
  /** In the user's text. */
  number?: number;
}

export const NONE: readonly ConfigNode[] = [];

export const NUMBER_IN_USE =
  'The device may refuse these entries, since another has their number. To replace that one, put its "no" form first';

/** Whether a user's line gives an entry the number of another, where the device does not take that to replace it. */
export function takesUsedNumber({ effects, number }: ConfigStep): boolean {
  const isTaking = ({ path, replaced }: LineEffect): boolean => {
    const list = path.at(-1);
    return replaced !== undefined && list instanceof ConfigList && list.showsNumbers && !list.rule.overwrites;
  };
  return number !== undefined && effects.some(isTaking);
}

/** The lines of the steps, indented by section. */
export function commandsOf(steps: readonly ConfigStep[]): string[] {
  const lines: string[] = [];
  for (const { text, depth, free } of steps)
    for (const line of linesWith(text, free, " ".repeat(depth))) lines.push(line);
  return lines;
}
