// Loads on a device that takes only `set` and `delete`, and cannot empty its candidate.
import { CommandError } from "../../../../base/errors.ts";
import { maskSecrets } from "../../../../base/secrets/masker.ts";
import type { SetSyntax } from "../../braces/index.ts";
import type { ConfigSyntax } from "../../tree/syntax.ts";
import type { CandidateLoad, DeviceWords } from "../datastore.ts";
import { LineError } from "./dialogue.ts";
import type { CandidateLine, Dialogue } from "./dialogue.ts";
import { checkPasted } from "./pasted.ts";
import type { TypedLoadRules } from "./rules.ts";
import type { LineSender } from "./sender.ts";

export const UNPRINTED =
  "the device did not print its candidate config, as this platform's config.yaml expects";

/** No line is typed as it was written: each is read as words, and written again with their quotes. */
export async function typeSetCommands(
  dialogue: Dialogue,
  sender: LineSender,
  rules: TypedLoadRules,
  syntax: ConfigSyntax | SetSyntax,
  { text, replace, isPrinted }: CandidateLoad,
): Promise<DeviceWords> {
  if (!("requoted" in syntax))
    throw new CommandError("the platform's config.yaml needs typed:clear, or a tree.yaml with syntax: set");
  if (!isPrinted) checkPasted(text);
  const lines = replace ? await replacement(dialogue, rules, syntax, text) : syntax.requoted(text);
  const broken = lines.find((line) => /[\x00-\x1f\x7f]/.test(line.text));
  if (broken) throw new CommandError(`a value has a tab or a line break, in ${quoted(broken)}; take it out`);
  const steps = lines.map((line) => ({ ...line, indent: 0, inBlock: false }));
  await sender.type(steps, true).catch((error: unknown) => {
    // A command that was worked out is no line of the user's text.
    if (error instanceof LineError && (replace || isPrinted)) {
      error.message = `${quoted(error.line)} ${error.message}`;
      error.line.number = 0;
    }
    throw error;
  });
  return { notes: sender.notes, output: sender.transcript.join("\n"), typed: lines.map((line) => line.text) };
}

const quoted = ({ text }: CandidateLine): string => JSON.stringify(maskSecrets(text));

async function replacement(
  dialogue: Dialogue,
  { needs }: TypedLoadRules,
  syntax: SetSyntax,
  text: string,
): Promise<CandidateLine[]> {
  const target = syntax.parse(text);
  if (target.isEmpty || needs?.test(syntax.print(target)) === false)
    throw new CommandError(
      "replace=True needs a whole config, and this is none. All that it leaves out would be removed",
    );
  const current = await dialogue.candidate(false);
  if (current === undefined) throw new CommandError(UNPRINTED);
  return syntax.commands(syntax.parse(current), target).map((command) => ({ number: 0, text: command }));
}

/** A snapshot with each value that a commit hashes in the place of its old hash. */
export function withHashed(snapshot: string, { typed, stored }: { typed: RegExp; stored: string }): string {
  const lines = snapshot.split("\n");
  const starts = lines.flatMap((line) => typed.exec(line)?.[0].replace(typed, stored) ?? []);
  return lines
    .filter((line) => !starts.some((start) => line.startsWith(start)))
    .map((line) => line.replace(typed, stored))
    .join("\n");
}
