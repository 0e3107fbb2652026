// Planned commands as the steps that type them: each under its headers, and members of a set on one line.
import { groupBy } from "../../../base/maps.ts";
import type { ConfigNode, FreeText } from "../tree/node.ts";
import { writeMembers } from "../tree/print.ts";
import { isFlat } from "./parse.ts";
import type { ConfigStep, LineEffect } from "./step.ts";

export interface PlannedCommand extends Pick<
  ConfigStep,
  "text" | "mayBeAbsent" | "otherwise" | "isTentative"
> {
  /** The sections that it is typed in. */
  headers: ConfigNode[];
  /** The line that it sets or removes. One that it sets is open afterwards, if it is a section. */
  node?: ConfigNode;
  free?: FreeText;
  effect?: LineEffect;
}

export function stepsOf(commands: PlannedCommand[]): ConfigStep[] {
  const blocks: { node: ConfigNode | undefined; steps: ConfigStep[] }[] = [];
  const open: { node: ConfigNode; step: ConfigStep }[] = [];
  for (const { headers: all, node, effect, text, free, mayBeAbsent, otherwise, isTentative } of commands) {
    // To open the section would make the device show all its lines there.
    if (node && isFlat(node)) continue;
    const headers = node?.written ? all.slice(0, -1) : all;
    let depth = headers.findIndex((header, at) => open[at]?.node.line !== header.line);
    if (depth < 0) depth = headers.length;
    if (depth === 0) blocks.push({ node: headers[0] ?? node, steps: [] });
    const { steps } = blocks.at(-1)!;
    while (open.length > depth) open.pop();
    for (const header of headers.slice(depth)) {
      const step = { text: header.shown, depth: open.length, climbs: true, effects: [] };
      steps.push(step);
      open.push({ node: header, step });
    }
    for (const { step } of open) step.isHeader = true;
    const step = {
      text,
      depth: open.length,
      climbs: true,
      effects: effect ? [effect] : [],
      free,
      mayBeAbsent,
      otherwise,
      isTentative,
    };
    steps.push(step);
    if (effect?.set && node) open.push({ node, step });
  }
  const steps: ConfigStep[] = [];
  const hasMembers = blocks.some(({ node }) => node?.member);
  for (const block of hasMembers ? joined(blocks) : blocks.map((each) => each.steps))
    for (const step of block) steps.push(step);
  return steps;
}

/** Neighbours that do the same to members of one set become one block. */
function joined(blocks: { node: ConfigNode | undefined; steps: ConfigStep[] }[]): ConfigStep[][] {
  const PLACE = "\0";
  const blanked = (text: string | undefined, { member }: ConfigNode): string | undefined =>
    text?.replace(
      new RegExp(`(?<=${member!.head.replace(/^no /, "").replace(/\W/g, "\\$&")})${member!.number}(?!\\d)`),
      PLACE,
    );
  let run = 0;
  const groups = groupBy(blocks, (block) => {
    const { node, steps } = block;
    const form = node?.member && blanked(steps[0]!.text, node);
    if (!form?.includes(PLACE)) return run++;
    return [run, form, ...steps.slice(1).map(({ text }) => text)].join("\n");
  });
  return [...groups.values()].flatMap((group) => {
    const { node, steps } = group[0]!;
    if (group.length === 1) return [steps];
    const texts = writeMembers(group.map((block) => block.node!.member!));
    return texts.map((numbers, part) =>
      steps.map((step, at) => ({
        ...step,
        ...(at === 0 && {
          text: blanked(step.text, node!)!.replace(PLACE, numbers),
          otherwise: blanked(step.otherwise, node!)?.replace(PLACE, numbers),
        }),
        // They can all be judged once the last part is typed.
        effects: part < texts.length - 1 ? [] : group.flatMap((block) => block.steps[at]!.effects),
      })),
    );
  });
}
