import { SourceError } from "../../base/errors.ts";
import type { Value } from "../../base/values/value.ts";
import type { LoadOptions } from "./build.ts";
import { YAML_LIMITS } from "./limits.ts";
import { YamlSource } from "./source.ts";
import { readDocument } from "./syntax.ts";

export { YAML_LIMITS };
export type { LoadOptions, NearNumber } from "./build.ts";

const FORBIDDEN = /[\0-\x08\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;

/** One YAML document as Salt reads it, except that near-numbers stay text. Aliases share their anchor's object. */
export function loadYaml(text: string, file: string, options: LoadOptions = {}): Value {
  if (text.length > YAML_LIMITS.characters) {
    throw new SourceError(
      `this is more than ${YAML_LIMITS.characters} characters of YAML; split it up`,
      file,
    );
  }
  const source = new YamlSource(text.replace(/\r\n?|\x85/g, "\n"), file);
  const fence = /^\s*```/.exec(source.text);
  if (fence)
    source.fail("this is a Markdown code fence; remove it, and the one at the end", fence[0].length - 1);
  const forbidden = source.text.search(FORBIDDEN);
  if (forbidden >= 0) {
    source.fail(
      'YAML allows no control character; remove it, or write it in double quotes as "\\x03"',
      forbidden,
    );
  }
  return readDocument(source, options);
}
