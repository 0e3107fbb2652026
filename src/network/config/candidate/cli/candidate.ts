// A candidate on a command line. The session stays in it between calls, and it is made again if it had to leave.
import { CommandError, messageOf } from "../../../../base/errors.ts";
import { log } from "../../../../base/log.ts";
import { maskLines, maskSecrets } from "../../../../base/secrets/masker.ts";
import type { CliSession, OnEvict } from "../../../cli/session.ts";
import type { DraftStart } from "../../applier.ts";
import { changedMeanwhile, nothingChanged, UnknownOutcomeError } from "../../errors.ts";
import type { ConfigSyntax } from "../../tree/syntax.ts";
import type {
  CandidateConfig,
  CandidateLoad,
  CommitReply,
  CommitRequest,
  DeviceWords,
  EndState,
} from "../datastore.ts";
import { checkCandidate, commitCandidate } from "./commit.ts";
import { layDiff, hasChanges } from "./device-diff.ts";
import { Dialogue, LineError, linesOf, printedLinesOf } from "./dialogue.ts";
import { HeldCommit } from "./held-commit.ts";
import { abandoned, checkNoTimer, cleanUp, nameFor, openCandidate } from "./lock.ts";
import { checkPasted, paste } from "./pasted.ts";
import { NO_DIFF } from "./rules.ts";
import type { CandidateRules, TypedLoadRules } from "./rules.ts";
import { CommandScreen } from "./screen.ts";
import { AheadError, LeftCandidateError, LineSender } from "./sender.ts";
import type { Lookahead } from "./sender.ts";
import { typeSetCommands, UNPRINTED } from "./set-commands.ts";
import { planSteps } from "./typed.ts";

/** The addresses of devices that lost track of lines sent ahead. They get one line at a time from then on. */
const oneAtATime = new Set<string>();

function stopSendingAhead({ address }: CliSession): void {
  oneAtATime.add(address);
  log.warning(`${address} did not answer lines that were sent ahead as expected, and now gets one at a time`);
}

export class CliCandidate implements CandidateConfig {
  readonly prefersCommands: boolean;
  readonly #name: string;
  /** Where it is: in the device's own session, or in the one that will hold its commit. */
  #session: CliSession;
  #dialogue: Dialogue | undefined;
  #baseline: string | undefined;
  #screen: CommandScreen | undefined;
  /** From the last replacement on. */
  #loads: CandidateLoad[] = [];
  #hasFailed = false;

  constructor(
    private readonly main: CliSession,
    private readonly rules: CandidateRules,
    private readonly syntax: ConfigSyntax,
    private readonly start: DraftStart,
  ) {
    this.#session = main;
    this.#name = nameFor(start.id);
    this.prefersCommands = !("formats" in rules.load);
  }

  get baseline(): string {
    return this.#baseline!;
  }

  async open(): Promise<this> {
    await this.#inside(async () => {}).catch(async (error: unknown) => {
      await this.close();
      throw error;
    });
    return this;
  }

  async load(load: CandidateLoad): Promise<DeviceWords> {
    if (load.replace) this.#loads = [];
    if (this.#hasFailed) await this.close();
    const { address } = this.main;
    const wasAhead = !oneAtATime.has(address);
    const type = (): Promise<DeviceWords> => this.#inside((dialogue) => this.#type(dialogue, load));
    const words = await type().catch(async (error: unknown) => {
      // Only a new candidate is sure to hold nothing of the first attempt.
      if (!wasAhead || !oneAtATime.has(address)) throw error;
      await this.close();
      if (!this.main.isOpen) throw error;
      return type();
    });
    this.#loads.push(load);
    return words;
  }

  endState(): Promise<EndState> {
    const { rules, baseline } = this;
    return this.#inside(async (dialogue) => {
      const printed = await dialogue.candidate(this.#isReplacing);
      const isShown = rules.diff.style === "headed";
      if (printed !== undefined && !isShown) return { snapshot: this.#withoutNegations(printed) };
      if (rules.diff === NO_DIFF) throw nothingChanged(UNPRINTED);
      const lines = await dialogue.diff(this.#isReplacing);
      const diff = isShown && hasChanges("headed", lines) ? lines.filter(Boolean).join("\n") : undefined;
      return {
        diff,
        ...(printed === undefined ? layDiff(rules, this.syntax, lines, baseline) : { snapshot: printed }),
      };
    });
  }

  async check({ revertSeconds }: CommitRequest): Promise<string[]> {
    if (revertSeconds !== undefined && this.rules.timer?.holdsSession) {
      await this.close();
      this.#session = await this.main.openAnother().catch((error: unknown) => {
        throw nothingChanged(`revert_in needs a second session here, and there is none: ${reasonIn(error)}`);
      });
    }
    return this.#inside((dialogue) => checkCandidate(dialogue, this.baseline));
  }

  async commit(request: CommitRequest): Promise<CommitReply> {
    const [name, replacing, session] = [this.#name, this.#isReplacing, this.#session];
    const sentAt = Date.now();
    const reply = await this.#inside((dialogue) =>
      commitCandidate(dialogue, { ...request, name, replacing }),
    );
    if (request.revertSeconds === undefined) return { ...reply, isArmed: false };
    if (session === this.main)
      return { ...reply, isArmed: await this.#inside((dialogue) => dialogue.isPending(name)) };
    if (reply.refusal !== undefined) return { ...reply, isArmed: false };
    const deadline = sentAt + request.revertSeconds * 1000;
    const held = new HeldCommit(session, this.#dialogue!, this.#stay, name, deadline);
    [this.#session, this.#dialogue] = [this.main, undefined];
    return { ...reply, isArmed: await held.isPending(this.main) };
  }

  async close(): Promise<void> {
    const session = this.#session;
    if (this.#dialogue) await session.converse(this.#stay, { stay: this.#stay }).catch(() => {});
    await session.endStay(this.#stay).catch(() => {});
    if (session !== this.main) await session.close();
    this.#session = this.main;
  }

  get #isReplacing(): boolean {
    return this.#loads[0]?.replace === true;
  }

  /** Drops the candidate. */
  readonly #stay: OnEvict = async (send) => {
    const [dialogue, hasFailed] = [this.#dialogue, this.#hasFailed];
    [this.#dialogue, this.#hasFailed] = [undefined, false];
    if (!dialogue) return;
    dialogue.typeLine = send;
    try {
      await (hasFailed ? cleanUp(dialogue) : dialogue.discard());
    } catch (error) {
      if (this.rules.sessions) abandoned.add(this.#name);
      throw error;
    }
  };

  #inside<T>(work: (dialogue: Dialogue) => Promise<T>): Promise<T> {
    return this.#session.converse(
      async (send) => {
        try {
          if (this.#dialogue) this.#dialogue.typeLine = send;
          else await this.#enter(new Dialogue(send, this.rules));
          return await work(this.#dialogue!);
        } catch (error) {
          this.#hasFailed = true;
          throw error;
        }
      },
      { stay: this.#stay },
    );
  }

  async #enter(dialogue: Dialogue): Promise<void> {
    const { sessions } = this.rules;
    await checkNoTimer(dialogue);
    // With no lock, it is read first: a change just before the session opens must not pass unseen.
    const given = this.#baseline === undefined ? this.start.baseline : undefined;
    const early = sessions && (given ?? (await dialogue.snapshot()));
    await openCandidate(dialogue, this.#name).catch((error: unknown) => {
      if (sessions && (error as Error).name === "SessionLostError") abandoned.add(this.#name);
      throw error;
    });
    this.#dialogue = dialogue;
    const running = early ?? (await dialogue.snapshot());
    if ((this.#baseline ??= running) !== running) throw changedMeanwhile();
    for (const load of this.#loads) await this.#type(dialogue, load);
  }

  async #type(dialogue: Dialogue, load: CandidateLoad): Promise<DeviceWords> {
    const rules = this.rules.load;
    try {
      if (!("formats" in rules)) return await this.#typeLines(dialogue, rules, load);
      if (!load.isPrinted) checkPasted(load.text);
      return await paste(dialogue, rules, load.text, load.replace);
    } catch (error) {
      if (error instanceof AheadError) stopSendingAhead(this.main);
      throw error instanceof CommandError ? await this.#loadFailure(dialogue, error, load.text) : error;
    }
  }

  async #typeLines(dialogue: Dialogue, rules: TypedLoadRules, load: CandidateLoad): Promise<DeviceWords> {
    const sender = new LineSender(dialogue, this.#lookahead(rules));
    if (rules.clear === undefined) return typeSetCommands(dialogue, sender, rules, this.syntax, load);
    const { text, replace, isPrinted } = load;
    const steps = planSteps(linesOf(text), rules);
    const screen = (this.#screen ??= new CommandScreen(rules, this.baseline));
    if (!isPrinted) screen.check(steps);
    screen.checkAliases(steps);
    if (!isPrinted && this.main.isDryRun?.()) screen.addTrials(steps);
    if (replace && steps.length === 0)
      throw new CommandError("the config is empty, and would erase the device's");
    if (replace) await dialogue.ask(rules.clear);
    await sender.type(steps, isPrinted);
    return { notes: sender.notes, output: sender.transcript.join("\n") };
  }

  #lookahead({ ahead }: TypedLoadRules): Lookahead | undefined {
    const session = this.#session;
    if (!ahead || !session.mayTypeAhead || oneAtATime.has(session.address)) return undefined;
    return {
      rules: ahead,
      takes: (line) => session.takesAhead(line),
      onFailure: () => session.isOpen || stopSendingAhead(session),
    };
  }

  async #loadFailure(dialogue: Dialogue, error: CommandError, text: string): Promise<CommandError> {
    const number = error instanceof LineError ? error.line.number : undefined;
    // Masked in its place, since its section may make a secret of it.
    const shown = number && maskLines(text.split(/\r\n?|\n/, number)).at(-1);
    const problem =
      (shown ? `line ${number}, "${shown.trim().replace(/\p{Cc}/gu, " ")}", ` : "") + reasonIn(error);
    if (!(error instanceof LeftCandidateError)) return nothingChanged(problem);
    const after = await dialogue.snapshot().catch(() => undefined);
    if (after === this.baseline) return new CommandError(`${problem}. The running config is as it was.`);
    return new UnknownOutcomeError(
      `${problem}. ${after === undefined ? "It may have changed the device" : "The running config has changed, and that was NOT undone"}.`,
    );
  }

  /** A replacement that is kept apart is printed as it was typed, with negations that have nothing to remove. */
  #withoutNegations(printed: string): string {
    const { load, commit } = this.rules;
    if (!this.#isReplacing || commit.forReplace === undefined || "formats" in load) return printed;
    const held = new Set(this.baseline.split("\n"));
    const lines = printed.split("\n");
    for (const { number, text, inBlock } of planSteps(printedLinesOf(printed), load))
      if (!inBlock && load.negations.includes(text.split(" ")[0]!) && !held.has(lines[number - 1]!))
        lines[number - 1] = "";
    return lines.join("\n");
  }
}

/** Without what the error says of the outcome, which the caller knows better. */
function reasonIn(error: unknown): string {
  return maskSecrets(messageOf(error))
    .replace(/ (The outcome is unknown|Nothing was changed).*/, "")
    .replace(/\.$/, "");
}
