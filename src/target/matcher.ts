import type { Mapping } from "../data/value.ts";

export interface Candidate {
  id: string;
  grains: Readonly<Mapping>;
  pillar: Readonly<Mapping>;
}

export interface TargetOptions {
  nodegroups?: Readonly<Mapping>;
  /** Between the keys of a grain or pillar target. A word in a compound target brings its own. */
  delimiter?: string;
  /** For a minion's own queries, which could otherwise guess another's secret a letter at a time. */
  exactPillar?: boolean;
}

/** A compiled expression, or a part of one. */
export interface Matcher {
  test(candidate: Candidate): boolean;
  listed?: readonly string[];
  usesGrains?: boolean;
  usesPillar?: boolean;
  usesRegex?: boolean;
}

export function combine(how: "every" | "some", parts: Matcher[]): Matcher {
  if (parts.length === 1 && parts[0]) return parts[0];
  return {
    test: (candidate) => parts[how]((part) => part.test(candidate)),
    listed: [...new Set(parts.flatMap((part) => part.listed ?? []))],
    usesGrains: parts.some((part) => part.usesGrains),
    usesPillar: parts.some((part) => part.usesPillar),
    usesRegex: parts.some((part) => part.usesRegex),
  };
}

/** Nobody waits for an id that was named only to leave it out. */
export function negate(part: Matcher): Matcher {
  return { ...part, test: (candidate) => !part.test(candidate), listed: [] };
}
