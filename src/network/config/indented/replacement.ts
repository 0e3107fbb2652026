// A user's whole config, as the tree that is to take the place of the device's.
import { CommandError } from "../../../base/errors.ts";
import { matches, resetOf } from "../tree/contexts.ts";
import { ConfigNode } from "../tree/node.ts";
import { nothingChanged } from "../errors.ts";
import { addImplied } from "./parse.ts";
import type { ConfigTree } from "./parse.ts";
import { Predictor } from "./predict.ts";
import type { KnownForms } from "./predict.ts";
import { runScript } from "./script.ts";
import { takesUsedNumber } from "./step.ts";
import type { ConfigStep } from "./step.ts";

export function replacementOf(current: ConfigTree, text: string, forms?: KnownForms): ConfigNode {
  const { rules } = current;
  if (!rules.replace) throw nothingChanged("replace=True is not supported on this platform");
  const { needs, keeps, printed, inOrder } = rules.replace;
  const root = new ConfigNode("", rules.contexts);
  // What a line leaves may depend on those that stay anyway, such as a profile of defaults.
  for (const node of inOrder ? current.root.items : [])
    if (matches(keeps, node.line) && !matches(needs, node.line)) root.adopt(node.clone());
  const typed: string[] = [];
  runScript(
    new Predictor({ ...current, root }, { forms, replacing: current.root }),
    text,
    current.root,
    (step) => {
      if (takesUsedNumber(step)) checkOnlyRemark(step);
      for (const { line } of step.effects) typed.push(line);
    },
    rules.replace.byIndent,
  );
  const lines = root.items.filter((node) => !node.isHidden).map(({ line }) => line);
  const lacking = needs.find((pattern) => !lines.some((line) => pattern.test(line)));
  if (
    lacking ||
    (lines.every((line) => matches(keeps, line)) && !text.trimEnd().endsWith(`\n${rules.end}`))
  ) {
    const missing = lacking
      ? `line like "${/\w[\w ]+/.exec(lacking.source)?.[0]}"`
      : `settings, and no closing "${rules.end}"`;
    throw new CommandError(
      `replace=True needs a whole config, and this has no ${missing}. All that it leaves out would be removed. Nothing was changed.`,
    );
  }
  if (printed && lines.some((line) => matches(printed.has, line)) && !printed.ends.test(text))
    throw nothingChanged(
      "replace=True needs a whole config, and this one stops short of the last lines that a device prints. Give all of it",
    );
  // A default that the text sets leaves no line, and still takes the place of one that would be kept.
  let set: Set<string> | undefined;
  const isSet = (line: string): boolean => (set ??= new Set(typed.map(withoutNo))).has(withoutNo(line));
  const isKept = (section: ConfigNode, { line }: ConfigNode): boolean =>
    (matches(section.context.kept, line) ||
      section.context.initial.includes(line) ||
      (section === current.root && matches(keeps, line))) &&
    !(section === current.root && isSet(line));
  keepLines(current.root, root, isKept);
  addImplied({ ...current, root });
  return root;
}

/** One of two entries would be lost. Some releases do print a remark under its entry's number. */
function checkOnlyRemark({ effects, number }: ConfigStep): void {
  if (
    effects.some(({ line, replaced }) => [line, replaced?.line].some((each) => each?.startsWith("remark ")))
  )
    return;
  throw nothingChanged(`line ${number} has the number of an earlier entry of its list; give each its own`);
}

const withoutNo = (line: string): string => line.replace(/^no /, "");

/** Gives `target` the lines of `current` that cannot go, or that `isKept` picks, unless it has others for them. */
export function keepLines(
  current: ConfigNode,
  target: ConfigNode,
  isKept: (section: ConfigNode, node: ConfigNode) => boolean,
): void {
  for (const node of current.items) {
    if (node.isGroup) continue;
    const own = target.same(node) ?? target.get(node.key);
    const reset = own ? undefined : resetOf(current.context, node.key);
    if (!own && isKept(current, node)) target.adopt(node.clone());
    else if (reset?.startsWith("no "))
      target.set(node.key, node.line === reset ? node.with() : new ConfigNode(reset));
    else if (own ? !node.isEmpty : node.context.permanent)
      keepLines(node, own ?? target.set(node.key, node.with()), isKept);
  }
}
