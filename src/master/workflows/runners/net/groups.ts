// The grains and pillar fields by which a map groups devices.
import { resultOrUndefined } from "../../../../base/errors.ts";
import { MASK, maskValue } from "../../../../base/secrets/masker.ts";
import { sortedNaturally } from "../../../../base/values/key-order.ts";
import { lookup } from "../../../../base/values/lookup.ts";
import { entries, isMapping, mapping } from "../../../../base/values/value.ts";
import type { Value } from "../../../../base/values/value.ts";
import type { Run } from "../runner.ts";
import type { NetServices } from "./survey.ts";

type Source = "grains" | "pillar";

/** Fields are offered from this many devices, so that a large fleet's pillar is not walked whole. */
const SAMPLE = 40;
const MAX_DEPTH = 3;
const MAX_FIELDS = 200;

export interface DeviceGroups {
  field: string | null;
  groups: ReadonlyMap<string, string>;
  fields: string[];
}

/** `wanted` is `grains:PATH`, `pillar:PATH`, or a path, which means the one of the two that more devices have. */
export function deviceGroups(
  { limits }: Run,
  { minions }: NetServices,
  ids: string[],
  wanted = "",
): DeviceGroups {
  const readsPillar = resultOrUndefined(
    () => (limits?.checkTarget({ tgt: "a:b", tgt_type: "pillar" }), true),
  );
  const sources: Source[] = readsPillar ? ["grains", "pillar"] : ["grains"];
  const masked = (id: string, source: Source, key?: string): Value => {
    const all = minions.candidate(id, true)[source] ?? {};
    const part = key === undefined ? all : mapping([[key, lookup(all, key) ?? null]]);
    return maskValue(part, { about: [id], settings: source === "pillar" });
  };

  const [, named, path = ""] = /^(?:(grains|pillar):)?(.*)$/s.exec(wanted)!;
  const [best] = sources
    .filter((source) => path && (named ?? source) === source)
    .map((source) => {
      const names = ids.map(
        (id) => [id, nameOf(lookup(masked(id, source, path.split(":")[0]), path))] as const,
      );
      return { field: `${source}:${path}`, groups: new Map(names.filter(([, name]) => name)) };
    })
    .filter(({ groups }) => groups.size > 0)
    .sort((a, b) => b.groups.size - a.groups.size);

  const sample = ids.filter((_, at) => at % Math.ceil(ids.length / SAMPLE) === 0);
  const paths = new Set(
    sources.flatMap((source) => sample.flatMap((id) => pathsIn(masked(id, source), source))),
  );
  const depthOf = (each: string): number => each.split(":").length;
  const fields = [...paths].sort((a, b) => depthOf(a) - depthOf(b)).slice(0, MAX_FIELDS);
  return { field: null, groups: new Map(), ...best, fields: sortedNaturally(fields) };
}

/** Empty for what cannot name a group. */
function nameOf(value: Value | undefined): string {
  if (Array.isArray(value)) return value.every(nameOf) ? value.map(nameOf).join(", ") : "";
  const text = ["string", "number", "bigint", "boolean"].includes(typeof value) ? String(value) : "";
  return text.includes(MASK) ? "" : text;
}

function pathsIn(value: Value, path: string, depth = 0): string[] {
  if (!isMapping(value)) return nameOf(value) && !path.includes(MASK) ? [path] : [];
  if (depth === MAX_DEPTH) return [];
  return entries(value).flatMap(([key, each]) => pathsIn(each, `${path}:${String(key)}`, depth + 1));
}
