import { CommandError } from "../data/errors.ts";
import type { Mapping, Value } from "../data/value.ts";
import type { GrainRule, Platform } from "./platform.ts";

const SECONDS = { year: 31_536_000, week: 604_800, day: 86_400, hour: 3600, minute: 60, second: 1 };

/** Runs each command that the platform's grains need, once, and reads them from the output. */
export async function readGrains(
  platform: Platform,
  run: (commands: string[]) => Promise<{ command: string; output: string }[]>,
): Promise<Mapping> {
  const replies = await run([...new Set(platform.grains.map((rule) => rule.command))]);
  const grains: Mapping = { os: platform.name, vendor: platform.vendor };
  for (const rule of platform.grains) {
    const value = extract(rule, replies.find((reply) => reply.command === rule.command)?.output ?? "");
    if (value === undefined && !rule.optional) {
      throw new CommandError(
        `found no ${rule.name} in the output of "${rule.command}"; is this device really ${platform.name}?`,
      );
    }
    grains[rule.name] = value ?? null;
  }
  return grains;
}

function extract({ patterns, type }: GrainRule, output: string): Value | undefined {
  const lines = output.split("\n");
  for (const pattern of patterns) {
    const found = lines.flatMap((line) => pattern.exec(line)?.[1]?.trim() || []);
    if (found[0] === undefined) continue;
    if (type === "list") return [...new Set(found)];
    return type === "duration" ? seconds(found[0]) : found[0];
  }
  return undefined;
}

/** From "1 year, 2 weeks, 5 minutes". */
function seconds(text: string): number | undefined {
  let total = 0;
  for (const part of text.split(",")) {
    const [, count, unit] = /^ *(\d+) (year|week|day|hour|minute|second)s? *$/.exec(part) ?? [];
    if (unit === undefined) return undefined;
    total += Number(count) * SECONDS[unit as keyof typeof SECONDS];
  }
  return total;
}
