import { dumpJson } from "../../data/json.ts";
import type { Value } from "../../data/value.ts";
import type { OutputOptions } from "./terminal.ts";

export function json(data: Value, { indent = 4 }: OutputOptions): string {
  return dumpJson(data, indent < 0 ? {} : { indent });
}
