// A user's lines: which section each belongs to, what they leave behind, and what is to be typed.
import { CommandError } from "../../../base/errors.ts";
import { maskSecrets } from "../../../base/secrets/masker.ts";
import { matches, meaningOf, UNKNOWN } from "../tree/contexts.ts";
import { sectionAt } from "../tree/node.ts";
import type { ConfigNode } from "../tree/node.ts";
import { passesOn } from "./parse.ts";
import type { ConfigTree } from "./parse.ts";
import type { Predictor } from "./predict.ts";
import type { IndentedRules } from "./rules.ts";
import { inFull } from "./shorthand.ts";
import type { SpeltCommand } from "./spell.ts";
import type { ConfigStep, LineEffect } from "./step.ts";
import { MAX_DEPTH, statementsOf } from "./text.ts";
import type { ConfigStatement } from "./text.ts";

/** A section that the text is in. A line that names several, such as a range of ports, opens them all. */
interface Open {
  paths: ConfigNode[][];
  node: ConfigNode;
  indent: number;
  hasIndented: boolean;
  step?: ConfigStep;
}

type Reader = (section: ConfigNode) => readonly SpeltCommand[];

const CONTROL_CHARACTER = /[\x00-\x08\x0a-\x1f\x7f-\x9f]/;

/**
 * Runs the text on the predictor's tree. `config` is the device's own, which tells whole words from shorthand.
 * `take` is given each step, which a later line may still mark as a header.
 */
export function runScript(
  predictor: Predictor,
  text: string,
  config: ConfigNode,
  take: (step: ConfigStep) => void,
  byIndent = false,
): void {
  const { rules, root } = predictor.tree;
  const statements = withoutFrame(statementsOf(text, rules), rules);
  const lines = statements.filter(({ isComment }) => !isComment);
  const isIndented = lines.some(({ indent }) => indent !== lines[0]!.indent);
  const open: Open[] = [{ paths: [[root]], node: root, indent: -1, hasIndented: true }];
  /** The line before, if it may turn out to be a section. */
  let last: Open | undefined;
  let [climbs, isAfterBreak, count] = [true, false, 0];
  for (const statement of statements) {
    const { text, indent, number, free } = statement;
    if (statement.isComment) {
      isAfterBreak ||= indent <= (open[1]?.indent ?? -1);
      continue;
    }
    const next = lines[++count];
    if (last && indent > last.indent) open.push(last);
    if (open.length > MAX_DEPTH)
      throw new CommandError(`line ${number} is nested more than ${MAX_DEPTH} deep`);
    const isExit = matches(rules.exits, text);
    // It closes an empty section that the rules do not know, if the text goes on in the one around that.
    const closesLast =
      isExit && last?.indent === indent && isIndented && staysIn(open.at(-1)!, indent, next, rules);
    last = undefined;
    if (isExit && !closesLast) take(leave(open, statement, climbs));
    else if (!isExit) {
      const read = commandReader(text, config, predictor.tree);
      const hasLines = next !== undefined && next.indent > indent;
      const deepest = open.at(-1)!;
      const { depth, isMeant } =
        open.length === 1 || (indent > deepest.indent && (byIndent || fits(deepest, read)))
          ? { depth: open.length - 1, isMeant: false }
          : placeOf(open, indent, read, { isIndented, isAfterBreak, hasLines });
      climbs ||= isMeant && depth < open.length - 1;
      while (open.length > depth + 1) open.pop();
      const section = open[depth]!;
      section.hasIndented ||= indent > section.indent;
      if (section.step) section.step.isHeader = true;
      const commands = read(section.node);
      checkIsConfig(statement, section, commands[0]!, config, rules);
      const effects = new Array<LineEffect>(section.paths.length * commands.length);
      let at = 0;
      for (const path of section.paths)
        for (const command of commands) effects[at++] = predictor.run(path, command, free);
      const mayBeAbsent = commands[0]!.verb !== "" && effects.every(({ removed }) => removed.length === 0);
      const step = {
        text,
        depth,
        climbs,
        effects,
        free,
        mayBeAbsent,
        number,
        isHeader: undefined,
        isInEffect: undefined,
      };
      take(step);
      const opened = free || commands[0]!.verb ? undefined : openedBy(step, commands[0]!, indent);
      if (opened?.isSection) open.push(opened);
      else last = opened;
    }
    climbs = closesLast;
    isAfterBreak = false;
  }
}

/** The line as the commands that it is in a section. */
function commandReader(text: string, config: ConfigNode, { rules, speller }: ConfigTree): Reader {
  const known: (readonly SpeltCommand[])[] = [];
  return ({ context }) => {
    for (const commands of known) if (commands[0]!.context === context) return commands;
    known.push(speller.commandsIn(inFull(text, context, config, rules.negation), context));
    return known.at(-1)!;
  };
}

function openedBy(
  step: ConfigStep,
  typed: SpeltCommand,
  indent: number,
): (Open & { isSection: boolean }) | undefined {
  const { set: node, path } = step.effects[0]!;
  const parent = path.at(-1)!;
  if (!node || (parent.isGroup && path.length > 1)) return undefined;
  const { opens, kind } =
    node.line === typed.command ? typed.in(parent.context).meaning : meaningOf(parent.context, node.line);
  const isSection = opens !== undefined || !node.isEmpty;
  if (!isSection && kind !== "unknown") return undefined;
  const paths = step.effects.filter(({ set }) => set).map(({ path, set }) => path.concat(set!));
  return { paths, node, indent, hasIndented: false, step, isSection };
}

function staysIn(
  section: Open,
  indent: number,
  next: ConfigStatement | undefined,
  rules: IndentedRules,
): boolean {
  if (!next || indent <= section.indent) return false;
  return next.indent > section.indent || (next.indent === section.indent && matches(rules.exits, next.text));
}

function leave(open: Open[], { text, indent, number }: ConfigStatement, climbs: boolean): ConfigStep {
  const named = open.findLastIndex(({ node }) => node.context.closer === text);
  const depth = named > 0 ? named : open.findLastIndex((each) => each.indent <= indent);
  const step = { text, depth, climbs: climbs || depth < open.length - 1, effects: [], isExit: true, number };
  const isOthers = named < 0 && text.includes("-") && open[depth]!.node.context !== UNKNOWN;
  open.length = Math.max(1, isOthers ? depth + 1 : depth);
  return step;
}

function fits({ node }: Open, read: Reader): boolean {
  const typed = read(node)[0]!;
  return typed.isDescribed || node.get(typed.command) !== undefined || passesOn(node, typed);
}

/** `isMeant`: the layout says so, where the device alone might have stayed in the section. */
function placeOf(
  open: Open[],
  indent: number,
  read: Reader,
  { isIndented, isAfterBreak, hasLines }: Record<"isIndented" | "isAfterBreak" | "hasLines", boolean>,
): { depth: number; isMeant: boolean } {
  const deepest = open.length - 1;
  const isFitting = (section: Open): boolean => fits(section, read);
  const opens = ({ node }: Open): boolean => read(node)[0]!.meaning.opens !== undefined;
  const byIndent = open.findLastIndex((each) => each.indent < indent);
  const isUnknown = open[deepest]!.node.context === UNKNOWN;
  const isLaidOut =
    open.findLastIndex(({ hasIndented }) => hasIndented) > byIndent || (isUnknown && isIndented);
  const isOutside = byIndent < deepest;
  if (
    isOutside &&
    isAfterBreak &&
    byIndent === 0 &&
    (isFitting(open[0]!) || (isIndented && !open.slice(1).some(isFitting)))
  )
    return { depth: 0, isMeant: true };
  // A line with lines under it is a section, though an empty one before it has a setting of that name.
  if (isOutside && hasLines && opens(open[byIndent]!) && !open.slice(byIndent + 1).some(opens))
    return { depth: byIndent, isMeant: true };
  if (isOutside && isLaidOut && isFitting(open[byIndent]!)) return { depth: byIndent, isMeant: true };
  const owner = open.findLastIndex(isFitting);
  if (isOutside && isLaidOut) return { depth: owner > byIndent ? owner : byIndent, isMeant: true };
  if (owner < 0 || owner === deepest) return { depth: deepest, isMeant: false };
  const { node } = open[owner]!;
  const isOnlyThere = matches(node.context.onlyHere, read(node)[0]!.command);
  const isTrusted = isOutside
    ? !isUnknown || isOnlyThere || opens(open[owner]!)
    : !isUnknown && opens(open[owner]!);
  return { depth: isTrusted ? owner : deepest, isMeant: false };
}

/** Drops an opening `configure terminal` and a closing `end`. */
function withoutFrame(all: ConfigStatement[], rules: IndentedRules): ConfigStatement[] {
  const first = all.find(({ isComment }) => !isComment);
  const last = all.findLast(({ isComment }) => !isComment);
  return all.filter(
    (each) =>
      !(each === first && matches(rules.opening, each.text)) &&
      !(each === last && each.text.toLowerCase() === rules.end),
  );
}

/** A line that the device's own config has in that place, or that the rules know there, is config whatever it looks like. */
function checkIsConfig(
  { text, number, free }: ConfigStatement,
  { paths, node }: Open,
  { line, command }: SpeltCommand,
  config: ConfigNode,
  rules: IndentedRules,
): void {
  const refuse = (why: string): Error =>
    new CommandError(`line ${number}, ${JSON.stringify(maskSecrets(text))}, ${why}. Nothing was changed.`);
  if (CONTROL_CHARACTER.test(text) || free?.lines.some((each) => CONTROL_CHARACTER.test(each)))
    throw refuse("has a control character");
  const isTyped = free?.until !== undefined && rules.blocks.find(({ match }) => match.test(text))!.prompts;
  const isConfig = (): boolean =>
    sectionAt(config, paths[0]!)
      ?.startingWith(line)
      .some((each) => each.line === line) === true || matches(node.context.allowed, command);
  if (
    (matches(rules.forbidden, text) && !isConfig()) ||
    (isTyped && free.lines.some((each) => matches(rules.forbidden, each)))
  )
    throw refuse("is not config: it would leave configuration mode, or run a command. Take it out");
}
