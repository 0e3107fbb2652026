import { CommandError } from "../../data/errors.ts";
import { str } from "../../data/repr.ts";
import type { Value } from "../../data/value.ts";
import { grouped } from "./grouped.ts";
import { highstate } from "./highstate.ts";
import { json } from "./json.ts";
import { key } from "./key.ts";
import { nested } from "./nested.ts";
import { table } from "./table.ts";
import type { OutputOptions } from "./terminal.ts";
import { txt } from "./txt.ts";
import { yaml } from "./yaml.ts";

export type { OutputOptions };

const BY_NAME = new Map<string, (data: Value, options: OutputOptions) => string>(
  Object.entries({ nested, json, yaml, txt, raw: str, quiet: () => "", key, highstate, grouped, table }),
);

export const OUTPUTTERS: readonly string[] = [...BY_NAME.keys()];

/** The text that Salt prints for `--out=name`: it ends in one newline, or is empty. */
export function format(name: string, data: Value, options: OutputOptions): string {
  const outputter = BY_NAME.get(name);
  if (!outputter)
    throw new CommandError(`there is no outputter "${name}"; use one of ${OUTPUTTERS.join(", ")}`);
  const text = outputter(data, options).trimEnd();
  return text && `${text}\n`;
}
