// A device's part of a plan, as the master stores it. It holds secrets, and the master never opens it.
import { gunzipSync, gzipSync } from "node:zlib";
import { CommandError } from "../../base/errors.ts";
import { learnFromConfig } from "../../base/secrets/masker.ts";
import { toValue } from "../../base/values/convert.ts";
import { decode, encode } from "../../base/values/wire.ts";
import type { Change } from "../../network/config/change/change.ts";
import type { RecordedStep } from "../../network/config/change/recorded-run.ts";
import type { PlanChecks } from "../../network/config/change/records.ts";

export interface PlanPart {
  change: Change;
  /** For a refresh. */
  steps: RecordedStep[];
  checks: PlanChecks;
  hasTimer: boolean;
}

const VERSION = 1;

export function packPart({ change, steps, ...rest }: PlanPart): Uint8Array {
  // Through JSON, in which what is undefined is left out. A state's arguments keep their own types.
  const plain = (value: object): unknown => JSON.parse(JSON.stringify(value));
  const kept = steps.map((step) => ("state" in step ? step : plain(step)));
  const packed = encode(
    toValue({ ...(plain(rest) as object), change: plain(change), steps: kept, version: VERSION }),
  );
  return gzipSync(packed, { level: 1 });
}

export function unpackPart(bytes: Uint8Array): PlanPart {
  const part = decode(gunzipSync(bytes)) as unknown as PlanPart & { version: number };
  if (part.version > VERSION) throw new CommandError("the plan comes from a later Brine; upgrade this proxy");
  // They may have left pillar since.
  for (const load of part.change.loads) if ("text" in load) learnFromConfig(load.text);
  return part;
}
