// Types a change, reads it back, and goes on towards what was asked for as long as that gets anywhere.
import { CommandError, messageOf } from "../../../base/errors.ts";
import { maskLines, maskSecrets } from "../../../base/secrets/masker.ts";
import type { CliSession, Send } from "../../cli/session.ts";
import type { ApplyOptions, Outcome } from "../applier.ts";
import { nothingChanged, UnknownOutcomeError } from "../errors.ts";
import { planCommands } from "../indented/commands.ts";
import type { IsInTheWay } from "../indented/commands.ts";
import { isAddress, leadOf } from "../indented/likeness.ts";
import type { ConfigTree } from "../indented/parse.ts";
import type { Projection } from "../indented/projection.ts";
import type { ConfigStep } from "../indented/step.ts";
import { patchTree } from "../tree/patch.ts";
import type { LearnedForms } from "./lessons.ts";
import { outcomeOf, quoted } from "./outcome.ts";
import { Push, PushRecord } from "./push.ts";
import type { Refusal } from "./push.ts";
import { readSnapshot } from "./read.ts";
import type { FileReplacement } from "./replace-file.ts";
import type { LinesRules } from "./rules.ts";
import { ReplyCheck } from "./settle.ts";
import { isRunning, needsFile, withTime } from "./timer.ts";
import { verify } from "./verify.ts";
import type { Verdict } from "./verify.ts";

export interface LinesChange {
  baseline: string;
  projection: Projection;
  forms: LearnedForms;
  steps: ConfigStep[];
  /** For the device's timer. */
  seconds: number | undefined;
  /** To try before any line is typed. */
  file: FileReplacement | undefined;
  parse(snapshot: string): ConfigTree;
}

/** One line can take others with it, or stand in the way of one, which a further round mends. */
const ROUNDS = 5;
/** Left of the timer, to finish a line and read the config. */
const TIMER_MARGIN_MS = 5000;

export class Application {
  readonly #record = new PushRecord();
  readonly #further: ConfigStep[] = [];
  #revertAt: number | undefined;
  #stopped: string | undefined;
  /** The device's own replace command has changed the config, or may have. */
  #isReplaced = false;
  readonly #check: ReplyCheck;
  readonly #notes: string[] = [];

  constructor(
    private readonly session: CliSession,
    private readonly rules: LinesRules,
    private readonly change: LinesChange,
    private readonly options: ApplyOptions,
    private readonly stop: AbortSignal | undefined,
  ) {
    this.#check = new ReplyCheck(rules, change.projection, this.#record.replies);
  }

  async run(): Promise<Outcome> {
    try {
      return await this.#converge();
    } catch (error) {
      const { applied, typed } = this.#record;
      if (!(error instanceof CommandError)) throw error;
      const { leftover = "" } = this.change.file ?? {};
      const reason = maskSecrets(`${messageOf(error)} ${leftover}`.trim()).replace(/\.$/, "");
      if (typed.size === 0 && !this.#isReplaced) throw this.session.isOpen ? nothingChanged(reason) : error;
      const progress =
        applied.length > 0
          ? `\n${applied.length} line(s) had been applied, and were not undone:\n${quoted(applied)}`
          : "";
      const unknown = /outcome is unknown/.test(reason)
        ? ""
        : " The config could not be read back, so the outcome is unknown.";
      throw new UnknownOutcomeError(`${reason}.${unknown}${progress}`, applied);
    }
  }

  async #converge(): Promise<Outcome> {
    const { session, rules, change } = this;
    const { projection } = change;
    const tried = new Set<string>();
    if (change.file) await this.#replace(change.file);
    let steps = this.#isReplaced ? [] : change.steps;
    for (let round = 1; ; round++) {
      // Whether such a line is still there, only the device can say.
      const tentative = steps.findIndex(({ isTentative }) => isTentative);
      const due = tentative < 0 ? steps : withoutOpenHeaders(steps.slice(0, tentative));
      const refusal = await this.#type(due, round === 1);
      const read = (): Promise<string> => session.converse((send) => readSnapshot(send, rules));
      // A device may still be busy with the lines, and one more try can spare an unknown outcome.
      const after = await read().catch((error: Error) => (session.isOpen ? read() : Promise.reject(error)));
      const now = change.parse(after);
      const verdict = this.#verify(now);
      if (this.#revertAt !== undefined) await this.#checkTimer(verdict, refusal);
      const spoken = verdict.findings.find(
        ({ result, step }) => result === "contradicted" && this.#record.replies.has(step),
      );
      const refused =
        refusal ??
        (spoken && { step: spoken.step, said: this.#record.replies.get(spoken.step)!, isKnown: false });
      const isFinal =
        this.#stopped !== undefined ||
        round === ROUNDS ||
        (!projection.isWhole && verdict.findings.some((finding) => finding.isFinal)) ||
        (refused && !this.#mayRetry(refused, verdict, now));
      steps = isFinal || verdict.remaining.length === 0 ? [] : this.#nextSteps(verdict, now, tried);
      if (steps.length > 0) continue;
      const isSettled =
        verdict.remaining.length === 0 && (this.options.isUndo || (projection.isWhole && !refusal));
      const why = this.#stopped ?? (refused && !isSettled ? this.#record.describe(refused) : undefined);
      const outcome = outcomeOf({ ...change, after, verdict, record: this.#record, why, rules });
      return { ...outcome, notes: [...this.#notes, ...outcome.notes], revertAt: this.#revertAt };
    }
  }

  async #checkTimer({ remaining }: Verdict, refusal: Refusal | undefined): Promise<void> {
    const isLeft = await isRunning(this.session, this.rules);
    if (isLeft === false) {
      this.#revertAt = undefined;
      this.#stopped =
        "the device's timer ran out, or was ended, before the change was whole. Give a longer revert_in";
    } else if (isLeft === undefined && !this.#isReplaced && !refusal && remaining.length > 0)
      // Typed again, the lines would have no timer.
      this.#stopped ??= "the config lacks a part of the change, and the device's timer may have run out";
  }

  /** Whatever the device's own command leaves to do is typed afterwards. */
  async #replace(file: FileReplacement): Promise<void> {
    const { session, rules } = this;
    const { baseline, seconds, steps } = this.change;
    const hasChanged = async (send: Send): Promise<boolean> => (await readSnapshot(send, rules)) !== baseline;
    let begun = 0;
    const { output, whyNot } = await file.run(async (send) => {
      if (await hasChanged(send))
        return "someone changed the config meanwhile, and their lines would be lost";
      [this.#isReplaced, begun] = [true, Date.now()];
      return undefined;
    }, this.stop);
    // A timer that only this command starts counts from its end.
    const isOnlyTimer = needsFile(rules.timer, seconds);
    const from = isOnlyTimer ? Date.now() : begun;
    if (whyNot === undefined) for (const step of steps) this.#record.typed.add(step);
    else if (file.isSent) this.#isReplaced = await session.converse(hasChanged);
    if (file.isSent) this.#record.dialogue.push(file.command, output);
    if (this.#isReplaced)
      for (const list of [this.#record.commands, this.#record.applied]) list.push(file.command);
    if (file.leftover) this.#notes.push(file.leftover);
    const why = whyNot && maskLines(whyNot.split("\n")).join("\n  ");
    if (why && isOnlyTimer) {
      this.#stopped = `revert_in needs the device's own replace command, which failed: ${why}`;
      if (!this.#isReplaced) throw new CommandError(this.#stopped);
    } else if (why) this.#notes.push(`The device's own replace command did not make the change: ${why}`);
    if (seconds === undefined || !file.isSent || this.#stopped !== undefined) return;
    if ((await isRunning(session, rules)) !== false) this.#revertAt = from + seconds * 1000;
    else if (this.#isReplaced) this.#stopped = "the device did not start its timer";
  }

  #verify(now: ConfigTree): Verdict {
    const { typed, replies } = this.#record;
    const later = new Map(
      this.#further
        .filter((step) => typed.has(step))
        .flatMap((step) => step.effects.map((effect) => [nameOf(effect), step] as const)),
    );
    const again = (step: ConfigStep): ConfigStep =>
      (later.size > 0 && step.effects[0] && later.get(nameOf(step.effects[0]))) || step;
    const typing = {
      wasTyped: (step: ConfigStep): boolean => typed.has(again(step)) || step.isInEffect === true,
      replyTo: (step: ConfigStep): string | undefined => replies.get(again(step)),
      further: [...later.values()],
      isReplaced: this.#isReplaced,
    };
    for (const step of this.change.steps) if (again(step) !== step) moveReply(replies, again(step), step);
    return verify(this.change.projection, typing, now.root, this.rules);
  }

  /** Brine's own order of commands may be what the device objects to. A user's lines are not tried another way. */
  #mayRetry({ step, isKnown }: Refusal, verdict: Verdict, now: ConfigTree): boolean {
    if (this.options.isUndo) return true;
    if (step.number !== undefined || isKnown || !this.change.projection.isWhole) return false;
    if (step.mayBeAbsent) return true;
    const isInTheWay = obstaclesTo(verdict);
    let isFound = false;
    planCommands(now, this.#target(verdict, now), (path, node) => (isFound ||= isInTheWay(path, node)));
    return isFound;
  }

  #target({ own, remaining }: Verdict, now: ConfigTree): ConfigTree["root"] {
    return patchTree(now.root, own, this.change.projection.root, remaining).root;
  }

  /** None, if the same has been tried on the same config. */
  #nextSteps(verdict: Verdict, now: ConfigTree, tried: Set<string>): ConfigStep[] {
    const typed = new Set([...this.#record.typed].map(({ text }) => text));
    const { isWhole } = this.change.projection;
    const isObstacle = obstaclesTo(verdict);
    // A section that would not go as a whole is emptied.
    const isInTheWay: IsInTheWay = (path, node) =>
      isObstacle(path, node) || typed.has(`${this.rules.negation} ${path.at(-1)!.shown}`);
    const steps = planCommands(now, this.#target(verdict, now), isWhole ? isInTheWay : undefined).map(
      (step) =>
        step.otherwise !== undefined && typed.has(step.text)
          ? { ...step, text: step.otherwise, otherwise: undefined }
          : step,
    );
    const plan = steps.map(({ text }) => text).join("\n");
    if (tried.has(plan)) return [];
    tried.add(plan);
    for (const step of steps) this.#further.push(step);
    return steps;
  }

  async #type(steps: ConfigStep[], isFirst: boolean): Promise<Refusal | undefined> {
    const { session, rules, options } = this;
    const { seconds, projection } = this.change;
    if (steps.length === 0) return undefined;
    return session.converse(async (send) => {
      const push = new Push(send, rules, this.#record, {
        answers: [...(options.answers ?? []), ...rules.answers],
        settle: async (some, outside) =>
          options.isUndo ? undefined : this.#check.firstContradicted(some, send, outside),
        // A line that would not go does no harm by staying for another round.
        goesOn: ({ step, isKnown }) =>
          options.isUndo === true ||
          (projection.isWhole && !isKnown && step.number === undefined && step.mayBeAbsent === true),
        isStopped: () => this.#isStopped(),
      });
      try {
        if (isFirst && seconds !== undefined && this.#revertAt === undefined)
          await this.#startTimer(push, seconds);
        else await push.enter(rules.enter);
        return await push.type(steps);
      } catch (error) {
        if (!(error instanceof CommandError) || !session.isOpen || this.#record.typed.size === 0) throw error;
        this.#stopped = maskSecrets(messageOf(error));
        return undefined;
      }
    });
  }

  async #startTimer(push: Push, seconds: number): Promise<void> {
    const { enter, armed } = this.rules.timer!;
    const revertAt = Date.now() + seconds * 1000;
    const { refusal, output } = await push.enter([withTime(enter!, seconds)]);
    if (!armed?.test(output))
      throw new CommandError(`the device did not start its timer: ${refusal ?? output.trim()}`);
    this.#revertAt = revertAt;
  }

  #isStopped(): boolean {
    if (this.stop?.aborted) this.#stopped = "the job was stopped";
    else if (Date.now() + TIMER_MARGIN_MS > (this.#revertAt ?? Infinity))
      this.#stopped =
        "the push takes longer than revert_in, which the device counts from the first line. Give a longer revert_in";
    return this.#stopped !== undefined;
  }
}

const nameOf = ({ path, line }: ConfigStep["effects"][number]): string =>
  [...path.map(({ key }) => key), line].join("\0");

function moveReply(replies: Map<ConfigStep, string>, from: ConfigStep, to: ConfigStep): void {
  const said = replies.get(from);
  if (said === undefined) replies.delete(to);
  else replies.set(to, said);
}

function withoutOpenHeaders(steps: ConfigStep[]): ConfigStep[] {
  return steps.slice(0, steps.findLastIndex(({ isHeader, effects }) => !isHeader || effects.length > 0) + 1);
}

/** The old lines that may have kept a typed one from taking effect: its like in its section, or those with its address. */
function obstaclesTo({ findings }: Verdict): IsInTheWay {
  const blocked = findings.filter(
    ({ result, wasTyped, effect }) => result === "contradicted" && wasTyped && effect.set,
  );
  const placeOf = (path: { key: string }[], line: string): string =>
    [...path.map(({ key }) => key), leadOf(line)].join("\0");
  const places = new Set(blocked.map(({ effect }) => placeOf(effect.path, effect.line)));
  const networksIn = (line: string): string[] =>
    line
      .split(" ")
      .filter((word) => isAddress(word) && !/^(?:255|0)\./.test(word))
      .map((word) => word.replace(/[.:][\da-f]*(?:\/\d+)?$/, ""));
  const networks = new Set(
    blocked.flatMap(({ effect }) =>
      networksIn(effect.line).map((network) => `${leadOf(effect.line)} ${network}`),
    ),
  );
  return (path, { line }) =>
    places.has(placeOf(path, line)) ||
    networksIn(line).some((network) => networks.has(`${leadOf(line)} ${network}`));
}
