import type { Mapping, Value } from "../../base/values/value.ts";
import type { BoundValues } from "../escaping/bound-values.ts";
import type { DataRule } from "../escaping/placeholders.ts";
import type { RenderLimits } from "./limits.ts";

export interface TemplateFile {
  /** For messages, such as "salt://a/b.jinja" or an absolute path. */
  name: string;
  /** Relative to the root, for "./x" and "../x" imports. */
  path: string;
  text: string;
}

/** All that a template can reach outside itself. */
export interface TemplateHost {
  /** `path` is normalised, relative to the root, and never leaves it. */
  load(path: string): Promise<TemplateFile | undefined>;
  /** Runs `salt[name](...)`. An error thrown here is reported at the calling line, with its message. */
  call(name: string, args: Value[], kwargs: Mapping, onRetcode: (retcode: number) => void): Promise<Value>;
  has(name: string): Promise<boolean>;
}

export interface JinjaOptions {
  trimBlocks?: boolean;
  lstripBlocks?: boolean;
  /** Replaces some of the limits that stop a runaway template. */
  limits?: Partial<RenderLimits>;
  /** With it, the text has a placeholder for each value that is printed. */
  boundValues?: BoundValues;
  /** With it, printed values are tracked apart from the template's own text, and it checks and escapes them. */
  data?: DataRule;
  /** No parser will read the text, so the origins of its lines are not kept. */
  isFinal?: boolean;
}

export interface Rendered {
  text: string;
  /** The source line that produced a line of the output. Both count from 1. */
  origin(outputLine: number): { file: string; line: number };
}
