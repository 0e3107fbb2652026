// Watches a device after a change, for what it has lost.
import { setTimeout } from "node:timers/promises";
import { CommandError } from "../../base/errors.ts";
import { maskSecrets } from "../../base/secrets/masker.ts";
import type { PlanWatch } from "../../network/config/change/records.ts";
import { lossesOf, readableIn, readGuards, unread } from "../../network/guards.ts";
import type { Loss } from "../../network/guards.ts";
import type { GuardName, GuardResult } from "../../protocol/plan.ts";
import { currentMinion } from "../current-minion.ts";
import { withDevice } from "../device.ts";
import { failedChecks } from "./checks.ts";

const AGAIN_SECONDS = 1;
const RECONNECT_SECONDS = 3;

const pause = (seconds: number, signal: AbortSignal): Promise<void> =>
  seconds > 0 ? setTimeout(seconds * 1000, undefined, { signal }).catch(() => {}) : Promise.resolve();

/** The longest that `watch` waits. */
export const watchSeconds = (settle: number): number => 1.5 * settle;

/**
 * What counts is the state after `settle` seconds. What was still there half-way gets half as long again to return,
 * so that a bounce just at the end is not held against the change. Once `stop` aborts, it judges nothing.
 */
export async function watch(wanted: PlanWatch, stop: AbortSignal): Promise<Loss[]> {
  const { before, checks, settle } = wanted;
  const guards = readableIn(before);
  if (guards.length + checks.calls.length === 0) return [];
  const began = performance.now();
  const elapsed = (): number => (performance.now() - began) / 1000;
  await pause(settle / 2, stop);
  if (stop.aborted) return [];
  // A login that is refused may count toward the account's lockout, so it is tried once.
  const states = guards.filter((name) => name !== "login");
  const early = new Set(settle > 0 ? (await lossesNow(wanted, states)).map(({ name }) => name) : []);
  await pause(settle - elapsed(), stop);
  while (!stop.aborted) {
    const losses = [...(await lossesNow(wanted, states)), ...(await failedChecks(checks))];
    if (losses.length === 0) return guards.includes("login") ? lossesNow(wanted, ["login"]) : [];
    if (elapsed() >= watchSeconds(settle) || losses.some(({ name }) => early.has(name))) return losses;
    await pause(AGAIN_SECONDS, stop);
  }
  return [];
}

/** Of each guard and check, by what `watch` gave, or with one result for all that have not been judged. */
export function resultsOf(
  { before, checks }: PlanWatch,
  losses: Loss[] | "watching" | "skipped",
): GuardResult[] {
  const judge = (name: string, isGuard: boolean): GuardResult["result"] => {
    if (typeof losses === "string") return losses;
    if (losses.some((loss) => loss.name === name || (isGuard && loss.name.startsWith(`${name}:`))))
      return "lost";
    // The login is tried only if all else has passed.
    return name === "login" && losses.length > 0 ? "skipped" : "passed";
  };
  return [
    ...Object.entries(before).map(([name, reading]): GuardResult => {
      if ("failure" in reading) return { name, result: "unread" };
      return { name, result: judge(name, true), ...(name !== "login" && { count: reading.items.length }) };
    }),
    ...checks.calls
      .map(({ name }) => `check:${maskSecrets(name)}`)
      .map((name) => ({ name, result: judge(name, false) })),
  ];
}

export async function lossesNow(
  { before, mayLose }: Pick<PlanWatch, "before" | "mayLose">,
  guards: GuardName[],
): Promise<Loss[]> {
  if (guards.length === 0) return [];
  const now = await withDevice((device) => readGuards(device, guards)).catch((error: unknown) =>
    Object.fromEntries(guards.map((name) => [name, unread(error)])),
  );
  return lossesOf(before, now, mayLose);
}

/** Tries `work` again while the device is out of reach, up to the time `until`. */
export async function whenReachable<T>(until: number, stop: AbortSignal, work: () => Promise<T>): Promise<T> {
  const minion = currentMinion();
  for (;;) {
    const { connects } = minion.status();
    try {
      return await work();
    } catch (error) {
      const now = minion.status();
      const isLost = (error as Error).name === "SessionLostError";
      const isCutOff = isLost || now.state !== "up" || now.connects !== connects;
      if (!(error instanceof CommandError) || !isCutOff || stop.aborted || Date.now() > until) throw error;
      await pause(RECONNECT_SECONDS, stop);
      // Its own attempts come ever more rarely. And a session that ended in another mode stays this job's until then.
      const { state } = minion.status();
      if ((state === "down" || (isLost && state === "up")) && !stop.aborted)
        await minion.reconnect().catch(() => {});
    }
  }
}
