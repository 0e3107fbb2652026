// Functions' signatures, and jobs that are started from a form of one.
import type { Parameter } from "../../base/schema/parameters.ts";
import type { Mapping } from "../../base/values/value.ts";

/** `dry_run`: it writes, and with `test=True` it changes nothing. `writes`: it may write, and has no such promise. */
export type FunctionEffect = "reads" | "dry_run" | "writes";

export interface FunctionParameter extends Parameter {
  /** It is named like a secret, and is masked in a job's record. */
  secret?: true;
}

export interface FunctionSignature {
  name: string;
  effect: FunctionEffect;
  /** Empty for a function that was not declared. That one has only `*args`. */
  doc: string;
  example?: string;
  parameters: FunctionParameter[];
}

export interface ListedFunction extends FunctionSignature {
  /** How many of the matched minions have it. */
  minions: number;
  /** Two minions whose functions of this name take other arguments, or have another effect. */
  differs?: [string, string];
}

export interface FunctionList {
  functions: ListedFunction[];
  /** The matched minions that did not say which functions they have. */
  silent: string[];
}

export interface FormJob {
  ids: string[];
  fun: string;
  /** `read` and `dry_run` are refused unless the function has that effect, and go only to minions that say so. */
  mode: "read" | "dry_run" | "real";
  /** By parameter. Text stays text, and any other type is read as on the command line. */
  fields?: Record<string, string>;
  /** The remaining positions. Here `a=b` is no keyword. */
  args?: string[];
  /** The remaining keywords, each as `name=value`. */
  kwargs?: string[];
  /** The seconds for which a silent minion is waited for before it is asked whether it is at work. */
  timeout?: number;
  metadata?: Mapping;
  /** Reads the arguments, and starts nothing. */
  check?: boolean;
}

export interface FormOutcome {
  /** What is wrong, by parameter. With any, nothing was started. */
  errors: Record<string, string>;
  jid?: string;
}
