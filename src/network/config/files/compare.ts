// The change between two config files, with no device.
import { CommandError } from "../../../base/errors.ts";
import { learnFromConfig, maskLines, setSecretRules } from "../../../base/secrets/masker.ts";
import { findPlatform } from "../../platform/index.ts";
import { whyNotPushable } from "../../pushable.ts";
import { offlineSyntax } from "../offline.ts";
import { changesLine, diffTrees } from "../tree/diff.ts";
import type { Difference } from "../tree/diff.ts";
import type { ConfigNode } from "../tree/node.ts";
import { printDiff } from "../tree/print.ts";
import { configInCapture } from "./capture.ts";

export interface ComparedFile {
  name: string;
  text: string;
}

/** All of it is masked. */
export interface FileComparison {
  diff: string;
  commands: string[];
  undo: string[];
  /** What only the device could tell. */
  notes: string[];
}

const FEW_LINES = 20;

const masked = (lines: string[]): string[] => (lines.length === 0 ? [] : maskLines(lines));

export async function compareConfigs(
  running: ComparedFile,
  intended: ComparedFile,
  { platform: name, replace }: { platform: string; replace: boolean },
): Promise<FileComparison> {
  const platform = findPlatform(name);
  const syntax = await offlineSyntax(name);
  setSecretRules([platform.backup]);
  const notes: string[] = [];
  const read = (file: ComparedFile, isWhole: boolean, toTree: (text: string) => ConfigNode): ConfigNode => {
    try {
      const text = configInCapture(file.text, platform);
      if (/^\s*<[?\w]/.test(text))
        throw new CommandError("this is XML; give the config as the command line shows it");
      learnFromConfig(text);
      const root = toTree(text);
      if (isWhole && root.isEmpty) throw new CommandError("there is no config in it");
      return root;
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      const why = error.message.replace(/\.? Nothing was changed\.$/, "");
      throw new CommandError(`${file.name}: ${why}`);
    }
  };
  const before = read(running, true, (text) => syntax.parse(text));
  let differences: Difference[] = [];
  const after = read(intended, replace, (text) => {
    const root = syntax.predict(before, text, replace, notes);
    differences = diffTrees(before, root);
    checkNewLines(differences, text);
    return root;
  });
  for (const note of syntax.guesses?.(before, after, differences, !replace) ?? []) notes.push(note);
  const diff = printDiff(differences);
  if (diff === "") return { diff, commands: [], undo: [], notes: masked(notes) };
  if (replace && isMostlyGone(before, after))
    notes.push(
      `${intended.name} is taken as a whole config, and has under half as many lines. To merge it, give replace=False.`,
    );
  return {
    diff: maskLines(diff.split("\n")).join("\n"),
    commands: masked(syntax.commands(before, after)),
    undo: masked(syntax.commands(after, before)),
    notes: masked(notes),
  };
}

function isMostlyGone(before: ConfigNode, after: ConfigNode): boolean {
  const sizeOf = ({ items }: ConfigNode): number => items.reduce((sum, item) => sum + 1 + sizeOf(item), 0);
  const size = sizeOf(before);
  return size >= FEW_LINES && sizeOf(after) < size / 2;
}

/** A push would refuse such a line. A mask is no fault here, since files are often kept with their secrets masked. */
function checkNewLines(differences: Difference[], text: string): void {
  for (const difference of differences) {
    const shown = (changesLine(difference) && difference.after?.shown) || "";
    const why = whyNotPushable(shown.replaceAll("*", "_"));
    if (why !== undefined) {
      const [word = shown] = /[^ ]*[^ -~][^ ]*/.exec(shown) ?? [];
      throw new CommandError(`line ${text.slice(0, text.indexOf(word)).split("\n").length} ${why}`);
    }
    checkNewLines(difference.within, text);
  }
}
