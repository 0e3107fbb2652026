import type { Difference } from "./diff.ts";
import type { ConfigNode } from "./node.ts";

/** One way of writing a config: indented lines, braces or XML. */
export interface ConfigSyntax {
  /** Reads a config as a device prints it. No line of it is lost. `earlier` is a like config, whose work it may reuse. */
  parse(text: string, earlier?: ConfigNode): ConfigNode;
  /** Text that the device loads, and that `parse` reads as the same tree. */
  print(root: ConfigNode): string;
}

/** A syntax whose commands are known well enough to work out a change with no device. */
export interface OfflineSyntax extends ConfigSyntax {
  /** What loading a user's text would leave of `root`, which stays as it is. It adds to `notes` what the text does in vain. */
  predict(root: ConfigNode, text: string, replace: boolean, notes?: string[]): ConfigNode;
  /** Sentences on those `differences` of a prediction that are a guess. */
  guesses?(before: ConfigNode, after: ConfigNode, differences: Difference[], isMerge: boolean): string[];
  /** The commands that take one config to another, indented by section, in an order that is safe. */
  commands(from: ConfigNode, to: ConfigNode): string[];
}
