// Changes to a device that has no candidate config: they are worked out here, and only `apply` types them.
import { errorOf, messageOf } from "../../../base/errors.ts";
import { getOrCreate } from "../../../base/maps.ts";
import { learnFromConfig, maskSecrets } from "../../../base/secrets/masker.ts";
import type { CliSession } from "../../cli/session.ts";
import { unpushableError, whyNotFreeText, whyNotPushable } from "../../pushable.ts";
import type { ApplyOptions, Draft, Lessons, Load, Outcome, Prediction } from "../applier.ts";
import { locked, nothingChanged } from "../errors.ts";
import { planCommands } from "../indented/commands.ts";
import { printConfig } from "../indented/parse.ts";
import type { ConfigTree } from "../indented/parse.ts";
import { Projection } from "../indented/projection.ts";
import { commandsOf, NUMBER_IN_USE, takesUsedNumber } from "../indented/step.ts";
import type { ConfigStep, LineEffect } from "../indented/step.ts";
import { linesWith, statementsOf } from "../indented/text.ts";
import { matches, meaningOf } from "../tree/contexts.ts";
import { changedParts, diffTrees } from "../tree/diff.ts";
import { sectionAt } from "../tree/node.ts";
import type { ConfigNode } from "../tree/node.ts";
import { printDiff } from "../tree/print.ts";
import { Application } from "./apply.ts";
import { configFile, isSpeltAsIn } from "./config-file.ts";
import { isUnseen, namedIn } from "./judge.ts";
import { LearnedForms } from "./lessons.ts";
import { conflictsIn, listed, outcomeOf } from "./outcome.ts";
import { PushRecord } from "./push.ts";
import { FileReplacement, replaceCommand } from "./replace-file.ts";
import type { LinesRules } from "./rules.ts";
import { isRunning, isSetUp, needsFile, noTimer, secondsFor } from "./timer.ts";
import { verify } from "./verify.ts";
import type { Verdict } from "./verify.ts";

const MAY_BE_SPOILT = /\*{3}|[^\x00-\x7f]/;

export class LinesDraft implements Draft {
  readonly #projection: Projection;
  readonly #forms: LearnedForms;
  /** Of the loads, once one of them is a whole config. */
  readonly #texts: string[] = [];

  constructor(
    private readonly session: CliSession,
    private readonly rules: LinesRules,
    readonly baseline: string,
    lessons: Lessons | undefined,
    private readonly parse: (snapshot: string) => ConfigTree,
  ) {
    const tree = parse(baseline);
    this.#forms = new LearnedForms(tree.root, lessons);
    this.#projection = new Projection(tree, this.#forms);
  }

  async load(load: Load): Promise<void> {
    if ("text" in load) {
      learnFromConfig(load.text);
      // A file would take the place of the whole config, and so of a line that someone has typed just now.
      if ((load.replace && load.editOf === undefined) || this.#texts.length > 0) this.#texts.push(load.text);
      if (MAY_BE_SPOILT.test(load.text)) checkPushable(load.text, this.baseline, this.rules);
    }
    this.#projection.load(load);
  }

  async predict({ revertSeconds }: ApplyOptions = {}): Promise<Prediction> {
    const { rules } = this;
    const { baseline, root } = this.#projection;
    const diff = printDiff(diffTrees(baseline.root, root));
    const steps = diff === "" ? [] : this.#typeable(this.#due);
    const file =
      diff === "" ? undefined : await this.#byFile(secondsFor(rules.timer, baseline.root, revertSeconds));
    const [old, fresh] = changedParts(baseline.root, root);
    const undo = diff === "" ? [] : planCommands({ ...baseline, root: fresh }, old);
    const isUnverified = ({ effects }: ConfigStep): boolean =>
      effects.some((effect) => effect.set && effect.set.source !== "printed" && isUnseen(effect, rules));
    return {
      before: baseline.root,
      after: root,
      endState: () => (diff === "" ? this.baseline : printConfig(root)),
      diff,
      commands: file ? [file.command] : commandsOf(diff === "" ? this.#due : steps),
      undo: () => commandsOf(undo),
      isUnseen: (path, line, isReplacing = false) => {
        const top = path[1]?.line ?? line.replace(/^no /, "");
        const isOfKind =
          matches(rules.unseen, top) && !baseline.root.startingWith(top).some((node) => !node.isHidden);
        return (isOfKind && !isReplacing) || this.#forms.didNotShow(path, line);
      },
      unverified: rules.unseen.length === 0 ? [] : steps.filter(isUnverified).map(({ text }) => text),
      notes: [
        ...listed(
          "If the device cannot take the config as a file, these lines are typed instead",
          file && !needsFile(rules.timer, revertSeconds) ? commandsOf(steps) : [],
        ),
        ...listed(
          "Brine has no rule for these lines, which the change may replace or remove",
          this.#atRisk(steps),
        ),
        ...listed(NUMBER_IN_USE, file ? [] : steps.filter(takesUsedNumber).map(({ text }) => text)),
        ...conflictsIn(this.#projection),
      ],
      whyNoUndo: undo.map((step) => this.#whyNotTypeable(step, true)).find(Boolean),
    };
  }

  async apply(options: ApplyOptions, stop?: AbortSignal): Promise<Outcome> {
    const { session, rules, baseline } = this;
    const projection = this.#projection;
    const { timer } = rules;
    const { root } = projection.baseline;
    const { revertSeconds, isUndo } = options;
    const seconds = secondsFor(timer, root, revertSeconds);
    if (timer && !isUndo && isSetUp(timer, root) && (await isRunning(session, rules)))
      throw locked("an earlier change waits to be confirmed, and reverting it would take this one too");
    const steps = isUndo
      ? this.#due.filter((step) => !this.#whyNotTypeable(step, true))
      : this.#typeable(this.#due);
    const file = isUndo || steps.length === 0 ? undefined : await this.#byFile(seconds);
    return new Application(
      session,
      rules,
      { baseline, projection, forms: this.#forms, steps, seconds, file, parse: this.parse },
      options,
      stop,
    ).run();
  }

  async close(): Promise<void> {}

  /** With no record of how far the push got, a line counts as typed if it or a later one shows. */
  assess(after: string): Outcome {
    const { rules, baseline } = this;
    const projection = this.#projection;
    const now = this.parse(after).root;
    const judged = (wasTyped: (step: ConfigStep) => boolean): Verdict =>
      verify(projection, { wasTyped, replyTo: () => undefined, further: [] }, now, rules);
    const isChange = ({ set, removed, path }: ConfigStep["effects"][number]): boolean =>
      removed.length > 0 ||
      (set !== undefined && !set.isHidden && !sectionAt(projection.baseline.root, path)?.same(set));
    const changes = judged(() => false).findings.filter(({ effect }) => isChange(effect));
    const last = changes.at(-1);
    const shown = changes.findLast(
      ({ result, sighting, effect }) => result === "done" && (sighting || effect.removed.length > 0),
    );
    const { steps } = projection;
    const typed = new Set(shown === last ? steps : steps.slice(0, shown ? steps.indexOf(shown.step) + 1 : 0));
    const verdict = judged((step) => typed.has(step));
    const why =
      verdict.remaining.length === 0 && last && shown !== last
        ? `the config does not show whether the last line, ${JSON.stringify(maskSecrets(last.step.text))}, was typed`
        : undefined;
    const record = new PushRecord();
    for (const { step, effect, result } of verdict.findings)
      if (result === "done" && isChange(effect) && !record.typed.has(step) && record.typed.add(step))
        record.applied.push(record.masked(step.text, step.depth));
    return outcomeOf({ baseline, after, projection, verdict, record, forms: this.#forms, rules, why });
  }

  /** The device's own replace command, if it is to be used. It only reads. */
  async #byFile(seconds: number | undefined): Promise<FileReplacement | undefined> {
    const { session, rules, baseline } = this;
    const isNeeded = needsFile(rules.timer, seconds);
    const command = rules.replaceFile && replaceCommand(rules.replaceFile, seconds);
    if (!command && isNeeded) throw noTimer("the platform's rules give no command that starts its timer");
    if (!command || (!isNeeded && this.#texts.length === 0)) return undefined;
    const file = configFile(baseline, this.#projection.baseline, this.#projection.root);
    if (!isNeeded && !isSpeltAsIn(file, [baseline, ...this.#texts])) return undefined;
    const replacement = new FileReplacement(session, rules.replaceFile!, file.text, command);
    const why = await replacement.whyNotPossible();
    if (why !== undefined && isNeeded)
      throw noTimer(`the device's timer needs the config as a file, and ${why}`);
    return why === undefined ? replacement : undefined;
  }

  get #due(): ConfigStep[] {
    let climbs = false;
    return this.#projection.steps.filter((step) => {
      const mustClimb = climbs && !step.climbs;
      climbs = step.isInEffect === true && (climbs || step.climbs);
      if (mustClimb) step.climbs = true;
      return !step.isInEffect;
    });
  }

  /** Found now, so that a dry run says so too, and no push stops half-way for it. */
  #typeable(steps: ConfigStep[]): ConfigStep[] {
    for (const step of steps) {
      const why = this.#whyNotTypeable(step, false);
      if (why !== undefined)
        throw nothingChanged(step.number === undefined ? why : `line ${step.number}, ${why}`);
    }
    return steps;
  }

  #whyNotTypeable({ text, free }: ConfigStep, isDevices: boolean): string | undefined {
    const { maxLine = Infinity, negation } = this.rules;
    const name = (): string => JSON.stringify(maskSecrets(text).replace(/(?<=^.{80}).+/, "..."));
    if (text.length > maxLine)
      return `${name()} has ${text.length} characters, and the device takes ${maxLine} on a line`;
    const spoilt = isDevices && !text.startsWith(`${negation} `) ? whyNotPushable(text) : undefined;
    if (spoilt !== undefined) return `${name()} ${spoilt}`;
    const fault = errorOf(() => {
      const [first = text, ...body] = linesWith(text, free);
      this.session.checkLine(first, body);
    });
    return fault && `${name()} cannot be typed: ${messageOf(fault).replace(/[.;] nothing was sent$/i, "")}`;
  }

  /** Old lines that look like the same setting as a new one, or like what a negation means. */
  #atRisk(steps: ConfigStep[]): string[] {
    const { baseline, root } = this.#projection;
    const lines = new Set<string>();
    const asked = new Map<ConfigNode, Set<string>>();
    const isNew = ({ set, replaced }: LineEffect): boolean =>
      set !== undefined && set.source !== "printed" && !replaced && set.isEmpty;
    const written = steps.filter(({ effects, number }) => number !== undefined && effects.some(isNew));
    for (const { path, set, line } of written.flatMap(({ effects }) => effects.filter(isNew))) {
      const section = sectionAt(baseline.root, path);
      if (!section || (section.isGroup && path.length > 1)) continue;
      const isGuess = set!.source === "guessed";
      if (!isGuess && meaningOf(section.context, line).kind !== "unknown") continue;
      const stem = isGuess ? line : stemOf(line);
      const stems = getOrCreate(asked, section, () => new Set<string>());
      if (stem === "" || stems.has(stem) || !stems.add(stem)) continue;
      const old = isGuess
        ? namedIn(section, line.slice(line.indexOf(" ") + 1))
        : section.startingWith(stem).filter((node) => stemOf(node.line) === stem);
      for (const node of isGuess || old.length === 1 ? old : [])
        if (sectionAt(root, path)?.same(node)) lines.add(node.shown);
    }
    return [...lines];
  }
}

/** The keywords before a line's values. */
function stemOf(line: string): string {
  return line.replace(/ \S*\d.*| \S+$|^\S+$/, "");
}

function checkPushable(text: string, running: string, rules: LinesRules): void {
  for (const { text: line, number, free, isComment } of statementsOf(text, rules)) {
    if (isComment) continue;
    const why = whyNotPushable(line);
    // Stars that did reach the device must be removable.
    const removed = why !== undefined && /^no ([^*]+\*{3,})/.exec(line)?.[1];
    if (why !== undefined && !(removed && running.includes(removed)))
      throw unpushableError(number, line, why);
    const isBanner = free?.until === undefined;
    for (const [at, inner] of free?.lines.entries() ?? []) {
      const why = isBanner ? whyNotFreeText(inner) : whyNotPushable(inner);
      if (why !== undefined) throw unpushableError(number + at + Number(!isBanner), inner, why);
    }
  }
}
