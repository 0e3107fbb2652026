import type { Mapping } from "../data/value.ts";

/** What a state function returns. `result` is null for a change that a dry run held back. */
export interface StateResult {
  name: string;
  result: boolean | null;
  changes: Mapping;
  comment: string;
}
