// Configs that are written as indented lines.
import { readDefinition } from "../../../base/schema/index.ts";
import { isMapping } from "../../../base/values/value.ts";
import type { Value } from "../../../base/values/value.ts";
import type { ConfigNode } from "../tree/node.ts";
import type { OfflineSyntax } from "../tree/syntax.ts";
import { parseConfig, printConfig, treeOf } from "./parse.ts";
import type { ConfigTree } from "./parse.ts";
import { Projection } from "./projection.ts";
import { replacementOf } from "./replacement.ts";
import { INDENTED_RULES } from "./rules.ts";
import type { IndentedRules } from "./rules.ts";
import { commandsOf, NUMBER_IN_USE, takesUsedNumber } from "./step.ts";
import type { ConfigStep } from "./step.ts";
import { guessesIn, hasNewSection, keepDefaults, planUnjudged } from "./unjudged.ts";

const PLAIN = { end: "end", comment: "^!", replace: {}, contexts: { top: {} } };

/** `data` has the keys of `INDENTED_KEYS`, none of which is required here. */
export function indentedSyntax(data: Value | undefined, file: string): OfflineSyntax {
  return syntaxOf(
    readDefinition(INDENTED_RULES, isMapping(data) ? { ...PLAIN, ...data } : (data ?? PLAIN), file),
  );
}

function replaced(tree: ConfigTree, text: string): ConfigNode {
  const after = replacementOf(tree, text);
  if (hasNewSection(tree.root, after))
    keepDefaults([after], tree.root, parseConfig(text, tree.rules, tree.speller).root);
  return after;
}

export function syntaxOf(rules: IndentedRules): OfflineSyntax {
  const parsed = new WeakMap<ConfigNode, ConfigTree>();
  /** A merge types the text as it is written. */
  const merges = new WeakMap<ConfigNode, { root: ConfigNode; steps: ConfigStep[] }>();
  const treeAt = (root: ConfigNode): ConfigTree => parsed.get(root) ?? treeOf(root, rules);
  const merged = (tree: ConfigTree, text: string): ConfigNode => {
    const projection = new Projection(tree);
    const steps = projection.load({ text, replace: false });
    merges.set(projection.root, { root: tree.root, steps });
    return projection.root;
  };
  return {
    parse(text, earlier) {
      const tree = parseConfig(text, rules, earlier ? parsed.get(earlier)?.speller : undefined);
      parsed.set(tree.root, tree);
      return tree.root;
    },
    print: printConfig,
    predict: (root, text, replace) => (replace ? replaced : merged)(treeAt(root), text),
    guesses(before, after, differences, isMerge) {
      const taking =
        merges
          .get(after)
          ?.steps.filter(takesUsedNumber)
          .map(({ text }) => text) ?? [];
      const notes = guessesIn(before, after, differences, isMerge);
      return taking.length === 0 ? notes : [...notes, [`${NUMBER_IN_USE}:`, ...taking].join("\n")];
    },
    commands(from, to) {
      const merge = merges.get(to);
      return commandsOf(merge?.root === from ? merge.steps : planUnjudged(treeAt(from), to));
    },
  };
}
