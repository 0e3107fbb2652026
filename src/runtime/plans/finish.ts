// Takes a journalled turn to its end, from whichever stage the journal and the device show.
import { CommandError, messageOf } from "../../base/errors.ts";
import type { Change } from "../../network/config/change/change.ts";
import type { ChangeEngine } from "../../network/config/change/engine.ts";
import { changeOf, noteTurn } from "../../network/config/change/plan-turn.ts";
import type { PlanTurn, TurnEnding } from "../../network/config/change/records.ts";
import type { DeviceReport, GuardResult, TurnStage } from "../../protocol/plan.ts";
import { LinkDownError } from "../../protocol/rpc/peer.ts";
import { changeHost, withChangeEngine } from "../config-changes.ts";
import { currentMinion } from "../current-minion.ts";
import { decide, endBack, isInEffect, lostSentence } from "./decide.ts";
import { packPart } from "./part.ts";
import { resultsOf, watch, whenReachable } from "./watch.ts";

/** For a device that is out of reach to return, once its timer has run out. */
const RETURN_MS = 60_000;

/** What a push gave, or what it comes to if it threw before it sent anything. After a crash, neither is known. */
export interface Pushed {
  change?: Change;
  trouble?: DeviceReport;
}

/** A job that is told to end stops a push. It never stops what takes one back. */
function withEngineFor<T>(plan: string, work: (engine: ChangeEngine) => Promise<T>): Promise<T> {
  const host = changeHost(false);
  const { signal } = new AbortController();
  return withChangeEngine(work, {
    ...host,
    plan,
    uninterrupted: (step) => host.uninterrupted(() => step(signal)),
  });
}

/** If this throws, the turn stays in the journal, and its outcome is unknown. */
export async function finishTurn(
  turn: PlanTurn,
  stop: AbortSignal,
  pushed: Pushed = {},
): Promise<DeviceReport> {
  const notes = pushed.trouble ? [pushed.trouble.comment] : [];
  const reach = <T>(work: (engine: ChangeEngine) => Promise<T>): Promise<T> =>
    whenReachable(Math.max(turn.deadline ?? 0, Date.now()) + RETURN_MS, stop, () =>
      withEngineFor(turn.plan, work),
    ).catch((error: unknown) => {
      if (!(error instanceof CommandError)) throw error;
      const next = `The proxy finishes this when it can reach the device: ${messageOf(error)}`;
      throw new CommandError([...notes, next].join("\n"));
    });
  const change = turn.watch && (pushed.change ?? (await reach((engine) => changeOf(engine, turn))));
  if (isInEffect(change)) tellStage(turn, "watching", resultsOf(turn.watch!, "watching"));
  const losses = isInEffect(change) ? await watch(turn.watch!, stop) : undefined;
  const watched = losses && resultsOf(turn.watch!, stop.aborted && losses.length === 0 ? "skipped" : losses);
  if (watched) tellStage(turn, losses.length > 0 || stop.aborted ? "taking_back" : "confirming", watched);
  if (losses?.length) notes.push(lostSentence(losses));
  return reach(async (engine) => {
    // An earlier try may have got further.
    const now = engine.journal.unfinished.turn!;
    const seen = { losses, trouble: pushed.trouble, notes: change?.notes ?? [], isStopped: stop.aborted };
    const found = now.ending ?? (await (now.back ? endBack(engine, now) : decide(engine, now, seen)));
    const ending = watched ? { ...found, report: { ...found.report, watched } } : found;
    if (!now.ending) await noteTurn(engine, { ...now, watch: undefined, back: undefined, ending });
    await deliver(engine, now, ending);
    return ending.report;
  });
}

/** The turn does not wait for this, and goes on if the master is away or of an earlier release. */
function tellStage({ plan, watch }: PlanTurn, stage: TurnStage, watched: GuardResult[]): void {
  if (watch!.settle === 0) return;
  currentMinion()
    .plans.stage(plan, stage, watched)
    .catch(() => {});
}

/** A master that is away is told when it is back. */
async function deliver(engine: ChangeEngine, turn: PlanTurn, { report, made }: TurnEnding): Promise<void> {
  const change = made && { ...made, loads: [], predicted: undefined, edits: undefined };
  const part = change && packPart({ change, steps: [], checks: { calls: [] }, hasTimer: false });
  try {
    await currentMinion().plans.end(turn.plan, turn.step, report, part);
  } catch (error) {
    if (error instanceof LinkDownError) return;
    throw error;
  }
  await engine.journal.amend({ turn: undefined });
}
