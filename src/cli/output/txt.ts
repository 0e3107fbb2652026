import { textOfBytes } from "../../data/json.ts";
import { prettyRepr } from "../../data/pretty-repr.ts";
import { str } from "../../data/repr.ts";
import { entries, isMapping } from "../../data/value.ts";
import type { Value } from "../../data/value.ts";
import { splitLines } from "./terminal.ts";

/** Every line starts with its minion's id, for grep. */
export function txt(data: Value): string {
  if (!isMapping(data)) return typeof data === "string" ? data : prettyRepr(data);
  return entries(data)
    .flatMap(([key, value]) =>
      splitLines(value instanceof Uint8Array ? textOfBytes(value) : str(value)).map(
        (line) => `${str(key)}: ${line}`,
      ),
    )
    .join("\n");
}
