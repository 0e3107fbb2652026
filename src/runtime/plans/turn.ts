// A device's turn in a plan: push, watch, and then keep the change or take it back. Each stage can be taken up again.
import { KeyedQueue } from "../../base/async/queue.ts";
import { CommandError, messageOf } from "../../base/errors.ts";
import { maskSecrets } from "../../base/secrets/masker.ts";
import { newChangeId } from "../../network/config/change/change.ts";
import type { Change } from "../../network/config/change/change.ts";
import { checkNothingWaits } from "../../network/config/change/commit.ts";
import { conflictsOf } from "../../network/config/change/conflicts.ts";
import type { ChangeEngine } from "../../network/config/change/engine.ts";
import * as steps from "../../network/config/change/plan-turn.ts";
import type { PlanTurn } from "../../network/config/change/records.ts";
import { readGuards } from "../../network/guards.ts";
import type { DeviceReport, PlanOrders } from "../../protocol/plan.ts";
import { changeHost, withChangeEngine } from "../config-changes.ts";
import { currentMinion } from "../current-minion.ts";
import { __opts__ } from "../dunders.ts";
import { currentScope, runInScope } from "../scope.ts";
import { uninterrupted } from "../termination.ts";
import { checkNoUpgrade } from "../upgrade/alone.ts";
import { isRefusal, unreverted } from "./decide.ts";
import { finishTurn } from "./finish.ts";
import type { Pushed } from "./finish.ts";
import { unpackPart } from "./part.ts";
import type { PlanPart } from "./part.ts";
import { watchSeconds } from "./watch.ts";

/** Of the device's timer, beside the watch: to read the config and the guards, and for each line. */
const [SPARE_SECONDS, SECONDS_A_LINE, MOST_SECONDS] = [120, 1, 3600];

/** By minion. A job that finds a turn in the journal must know that no other is at work on it. */
const turns = new KeyedQueue();

/** A job that is told to end takes its change back first. */
function alone<T>(work: (stop: AbortSignal) => Promise<T>): Promise<T> {
  const scope = currentScope();
  return turns.run(scope.runtime.id, () =>
    runInScope({ ...scope, isFinishing: true, isPlanned: true }, () => uninterrupted(work)),
  );
}

function checkNotHeldBack(): void {
  if (__opts__.test)
    throw new CommandError("its pillar or its proxy's config says test: true, so it takes no change");
}

const journalled = (): Promise<PlanTurn | undefined> =>
  withChangeEngine(async ({ journal }) => journal.unfinished.turn);

/** Finishes a turn that was cut off, or whose end the master has not been told. */
export const recoverTurn = (): Promise<DeviceReport | undefined> =>
  alone(async (stop) => {
    const turn = await journalled();
    return turn && finishTurn(turn, stop);
  });

/** Throws unless the journal is then free, and the master knows all that it held. */
async function finishEarlier(stop: AbortSignal): Promise<void> {
  const turn = await journalled();
  if (!turn) return;
  await finishTurn(turn, stop);
  if (await journalled())
    throw new CommandError(`the master could not be told how the plan ${turn.plan} ended here; try again`);
}

/** Reads the device, and says whether the plan still fits it. */
export function checkPart(plan: string): Promise<DeviceReport> {
  const { plans } = currentMinion();
  return alone(async (stop) => {
    await finishEarlier(stop);
    const { part, status, step } = await plans.get(plan);
    const { change } = unpackPart(part);
    if (step !== undefined) {
      const report = await withChangeEngine((engine) => unjournalled(engine, change, step));
      if (report.status === "unknown") return report;
      await plans.end(plan, step, report);
      if (step === "revert") return report;
    } else if (["applied", "reverted", "failed"].includes(status)) return { status, comment: "" };
    if (change.diff !== "") {
      checkNotHeldBack();
      checkNoUpgrade();
    }
    const stale = await withChangeEngine((engine) => steps.staleReport(engine, change));
    return stale ?? { status: change.diff === "" ? "unchanged" : "planned", comment: "" };
  });
}

/** The master let a turn begin, and the journal has none. So nothing was sent, unless that was another proxy's journal. */
async function unjournalled(
  engine: ChangeEngine,
  change: Change,
  step: PlanTurn["step"],
): Promise<DeviceReport> {
  steps.checkAddress(engine, change);
  if (step === "revert") return unreverted(engine, change, "Its revert was cut off before it began.");
  if (!(await steps.showsPartOf(engine, change)))
    return { status: "not_attempted", comment: "It was cut off before it began." };
  return {
    status: "unknown",
    comment: "Its config shows lines of the plan, and this proxy's journal does not know of them.",
  };
}

export function takeTurn(plan: string, token: string, allowLockout: boolean): Promise<DeviceReport> {
  const { plans } = currentMinion();
  return alone(async (stop) => {
    await finishEarlier(stop);
    stop.throwIfAborted();
    checkNotHeldBack();
    const orders = await plans.begin(plan, token, currentScope().job!.jid!);
    const step = orders.step!;
    const turn: PlanTurn = { plan, step, changeId: newChangeId(Date.now()) };
    let journal: ChangeEngine["journal"] | undefined;
    const pushed = await withChangeEngine(
      async (engine) => {
        const part = unpackPart(orders.part);
        journal = engine.journal;
        return step === "apply"
          ? push(engine, turn, part, orders, stop)
          : beginRevert(engine, turn, part, allowLockout);
      },
      { ...changeHost(false), plan },
    ).catch((error: unknown) => troubleOf(step === "apply" ? "not_attempted" : "applied", error));
    const begun = journal?.unfinished.turn;
    if (!begun) return (await plans.end(plan, step, pushed.trouble!), pushed.trouble!);
    if (journal!.failure !== undefined)
      throw new CommandError(`the proxy cannot write its journal of changes (${journal!.failure})`);
    return finishTurn(begun, stop, pushed).catch((error: unknown) => {
      if (!(error instanceof CommandError)) throw error;
      return troubleOf("unknown", error).trouble!;
    });
  });
}

function troubleOf(status: DeviceReport["status"], error: unknown): Pushed {
  return { trouble: { status, comment: maskSecrets(messageOf(error)) } };
}

async function push(
  engine: ChangeEngine,
  turn: PlanTurn,
  { change, checks, hasTimer }: PlanPart,
  { guards, mayLose, settle, message }: PlanOrders,
  stop: AbortSignal,
): Promise<Pushed> {
  steps.checkAddress(engine, change);
  // What has yet to come back after a reboot would not be guarded.
  checkNoUpgrade();
  // A change that could cut the proxy off was allowed for its timer, which only a fresh login may end.
  const before = await readGuards(
    engine.device,
    hasTimer ? [...new Set([...guards, "login" as const])] : guards,
    "before",
  );
  const stale = await steps.staleReport(engine, change);
  if (stale) return { trouble: stale };
  const seconds = Math.min(
    watchSeconds(settle) + SPARE_SECONDS + SECONDS_A_LINE * change.commands.length,
    MOST_SECONDS,
  );
  const revertSeconds = hasTimer ? Math.ceil(seconds) : undefined;
  const watch = { before, mayLose, settle, checks };
  const begun = {
    ...turn,
    watch,
    save: change.options.save,
    answers: change.options.answers,
    deadline: revertSeconds && Date.now() + 1000 * revertSeconds,
  };
  try {
    const made = await steps.pushPlanned(engine, change, begun, { revertSeconds, message });
    return made
      ? { change: made }
      : troubleOf("stale", "The change would no longer be the one that was planned.");
  } catch (error) {
    // A lock passes, and a session comes back. A candidate that refuses a line would do so again.
    const isFinal = isRefusal(error) && !stop.aborted && !/\blocked\b/.test(error.message);
    return troubleOf(isFinal ? "failed" : "not_attempted", error);
  }
}

async function beginRevert(
  engine: ChangeEngine,
  turn: PlanTurn,
  { change }: PlanPart,
  allowLockout: boolean,
): Promise<Pushed> {
  steps.checkAddress(engine, change);
  if (change.status !== "half_made") await checkNothingWaits(engine);
  const conflicts = conflictsOf(engine.applier.syntax, change, await engine.snapshot());
  if (conflicts.length > 0) throw steps.conflictError(conflicts);
  const back = { change, allowLockout, report: { status: "reverted", comment: "" } } as const;
  await steps.noteTurn(engine, { ...turn, back });
  return {};
}
