// A verdict, as what is told to the user and what is learned.
import { maskLines } from "../../../base/secrets/masker.ts";
import type { Outcome } from "../applier.ts";
import { printConfig } from "../indented/parse.ts";
import type { Projection } from "../indented/projection.ts";
import { meaningOf } from "../tree/contexts.ts";
import { filterDifferences } from "../tree/diff.ts";
import { ConfigList } from "../tree/list.ts";
import { sectionAt } from "../tree/node.ts";
import type { ConfigNode } from "../tree/node.ts";
import { printDiff } from "../tree/print.ts";
import { isNegation, isUnseen, namedIn } from "./judge.ts";
import type { LearnedForms } from "./lessons.ts";
import type { PushRecord } from "./push.ts";
import type { LinesRules } from "./rules.ts";
import type { LineFinding, Verdict } from "./verify.ts";

export interface Ending {
  baseline: string;
  after: string;
  projection: Projection;
  verdict: Verdict;
  record: PushRecord;
  forms: LearnedForms;
  rules: LinesRules;
  /** Why it stopped, if it did. */
  why: string | undefined;
}

const LINES_QUOTED = 20;

export function quoted(lines: string[]): string {
  const more = lines.length > LINES_QUOTED ? [`and ${lines.length - LINES_QUOTED} more`] : [];
  return [...maskLines(lines.slice(0, LINES_QUOTED)), ...more].map((line) => `  ${line}`).join("\n");
}

/** A sentence with its lines under it, or none if there are none. */
export function listed(lead: string, lines: string | string[]): string[] {
  const all = typeof lines === "string" ? lines.split("\n").filter(Boolean) : lines;
  return all.length === 0 ? [] : [`${lead}:\n${quoted(all)}`];
}

export function outcomeOf(ending: Ending): Outcome {
  const { baseline, after, projection, verdict, record, forms, why } = ending;
  const { findings, own, ownDifferences, others, remaining, reordered } = verdict;
  const problem =
    why ??
    listed("the config that was read back contradicts the change. It still needs", printDiff(remaining))[0];
  if (problem === undefined) for (const finding of findings) learn(finding, ending);
  const unverified = findings.filter(({ result }) => result === "unverified").map(({ step }) => step);
  const unforeseen = filterDifferences(ownDifferences, ({ before, after }, parents) => {
    const path = [own, ...parents.map((parent) => (parent.before ?? parent.after)!)];
    const isIn = (root: ConfigNode): boolean => sectionAt(root, path)?.same(before!) !== undefined;
    // A remark that has moved is one that goes and one that comes.
    return !after && !before!.context.hiddenIfEmpty && isIn(projection.root) && !isIn(own);
  });
  const notices = [...record.notices.values()].filter(({ said }) => !why?.includes(said));
  return {
    after,
    own: others.length === 0 ? after : ownDifferences.length === 0 ? baseline : printConfig(own),
    diff: printDiff(ownDifferences),
    problem,
    applied: record.applied,
    commands: record.commands,
    unverified: [
      ...[...new Set(unverified)].map(({ text }) => text),
      ...reordered.map((line) => `the order under ${line}`),
    ],
    notes: [
      ...listed(
        "The device said",
        notices.flatMap(({ line, said, count }) => {
          const [masked] = maskLines([line]) as [string];
          const words = `${said.replaceAll(line, "...")}${count > 1 ? ` (and so for ${count - 1} more)` : ""}`;
          // After a secret, they would be masked with it.
          return masked === line ? `${line}: ${words}` : [masked, `  ${words}`];
        }),
      ),
      ...listed(
        "The device also removed these lines, which was not predicted",
        problem === undefined ? printDiff(unforeseen) : "",
      ),
      ...listed(
        "These lines changed meanwhile. They are not this change's, and were left as they are",
        printDiff(others),
      ),
      ...conflictsIn(projection),
    ],
    output: record.dialogue.join("\n"),
    lessons: forms.lessons,
  };
}

export const conflictsIn = ({ conflicts }: Projection): string[] =>
  listed("These lines are left out, since someone has changed or removed what they set", conflicts);

/** Only what is visible: the line that a typed one became, or that it left nothing. */
function learn(
  { effect, step, result, sighting }: LineFinding,
  { forms, verdict, record, rules }: Ending,
): void {
  const { path, line, set } = effect;
  if (!record.typed.has(step)) return;
  if (set && result === "done") forms.learnShowed(path, set.line);
  else if (set && result === "unverified" && (sighting || !isUnseen(effect, rules)))
    forms.learnDidNotShow(path, set.line, verdict.readBack.section(path));
  if (result !== "done") return;
  if (sighting?.how === "stored")
    forms.learnStoredForm(path, [line, ...(step.free?.lines ?? [])].join("\n"), sighting.node);
  if (sighting || !isNegation(line) || isUnseen(effect, rules)) return;
  const place = path.at(-1) instanceof ConfigList ? path.slice(0, -1) : path;
  const section = verdict.readBack.section(place);
  const command = line.slice(line.indexOf(" ") + 1);
  const { kind } = meaningOf(place.at(-1)!.context, command);
  const wouldBeSent = set !== undefined || kind === "unknown" || namedIn(section, command).length > 0;
  if (wouldBeSent && step.number !== undefined) forms.learnLeftNothing(place, line, section);
}
