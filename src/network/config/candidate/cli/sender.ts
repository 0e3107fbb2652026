// Types config into the candidate, a window of lines at a time. A line that no rule knows has a window to itself.
import { CommandError } from "../../../../base/errors.ts";
import { squeeze } from "../../../../transport/cli/echo.ts";
import type { SendReply } from "../../../cli/session.ts";
import { landingOf } from "./ahead.ts";
import type { AheadRules, KnownSection, Landing } from "./ahead.ts";
import { LineError } from "./dialogue.ts";
import type { CandidateLine, Dialogue } from "./dialogue.ts";
import type { CandidateStep } from "./typed.ts";

/** A submode that a line has entered. */
interface Level {
  text: string;
  indent: number;
  outerPlace: string;
  hasChildren: boolean;
  known?: KnownSection;
}

/** A step, with the text's own `exit` lines that stand just before it. */
interface Entry {
  step: CandidateStep;
  exits: CandidateStep[];
}

export interface Lookahead {
  rules: AheadRules;
  /** Whether the session can tell the line's echo from all else. */
  takes(line: string): boolean;
  /** Is told of a window that brought an error in place of its replies. */
  onFailure(): void;
}

/** Types steps, and follows the prompt, so that each lands in the section that its indentation says. */
export class LineSender {
  readonly #levels: Level[] = [];
  readonly #top: string;
  #closes: (step: CandidateStep, level: Level) => boolean = () => false;
  readonly transcript: string[] = [];
  readonly notes: string[] = [];

  /** The dialogue is at the top of the candidate, and is left there. */
  constructor(
    private readonly dialogue: Dialogue,
    private readonly ahead: Lookahead | undefined,
  ) {
    this.#top = dialogue.place;
  }

  /** `isPrinted`: indentation alone says where a line stands, even if there is none. */
  async type(steps: CandidateStep[], isPrinted: boolean): Promise<void> {
    const isIndented = steps.some(({ indent }) => indent !== steps[0]?.indent);
    this.#closes = (step, level) =>
      !step.inBlock && (isPrinted ? step.indent <= level.indent : isIndented && isClosedBy(step, level));
    const entries: Entry[] = [];
    const exits: CandidateStep[] = [];
    for (const step of steps) {
      if (step.text === "exit") exits.push(step);
      else entries.push({ step, exits: exits.splice(0) });
    }
    for (let at = 0; at < entries.length;) {
      await this.#prepare(entries[at]!);
      const window = this.#windowAt(entries, at);
      await this.#send(window);
      at += window.length;
    }
    await this.#typeExits(exits);
    // Some sections, such as an access list, reach the candidate only when they are left.
    while (!this.#isAtTop) await this.#exit();
  }

  get #isAtTop(): boolean {
    return this.dialogue.place === this.#top;
  }

  /** `exit` could leave the candidate, so it is never sent ahead. It is left out where the next line does its work. */
  async #prepare(entry: Entry): Promise<void> {
    if (this.#landingOf(entry, this.#levels)) return;
    const { step } = entry;
    await this.#typeExits(entry.exits.splice(0));
    while (this.#levels.some((level) => this.#closes(step, level))) await this.#exit();
    if (step.trial) await this.#try(step, step.trial);
  }

  /** How many levels must be open when the step is taken. */
  #depthFor({ step, exits }: Entry, levels: Level[]): number {
    const closed = levels.findIndex((level) => this.#closes(step, level));
    return Math.min(levels.length - exits.length, closed < 0 ? Infinity : closed);
  }

  /** Only for a known line that reaches its section with no `exit`. */
  #landingOf(entry: Entry, levels: Level[]): Landing | undefined {
    const { text, body, trial } = entry.step;
    if (!this.ahead || body || trial) return undefined;
    const open = levels.map(({ known }) => known);
    const landing = landingOf(text, this.ahead.rules, open);
    const depth = this.#depthFor(entry, levels);
    return depth === levels.length || depth === landing?.depth ? landing : undefined;
  }

  /** It takes each line to do as its rule says, which the replies must then bear out. */
  #windowAt(entries: Entry[], from: number): Entry[] {
    const levels = this.#levels.map((level) => ({ ...level }));
    let [to, bytes] = [from, 0];
    for (; this.ahead && to < entries.length; to++) {
      const { text, indent } = entries[to]!.step;
      const landing = this.#landingOf(entries[to]!, levels);
      if (!landing || (bytes += text.length + 1) > this.ahead.rules.maxBytes) break;
      // The second of two equal lines would look like the first one drawn again.
      if (!this.ahead.takes(text) || (to > from && looksLike(text, entries[to - 1]!.step.text))) break;
      levels.length = landing.depth;
      noteChild(levels, indent);
      if (landing.opens)
        levels.push({ text, indent, outerPlace: "", hasChildren: false, known: landing.opens });
    }
    return entries.slice(from, Math.max(to, from + 1));
  }

  async #try(step: CandidateStep, { line, invalid }: NonNullable<CandidateStep["trial"]>): Promise<void> {
    const { dialogue } = this;
    const { place } = dialogue;
    const { refusal } = await dialogue.send(line, { isConfig: true });
    if (!dialogue.isInCandidate) throw new LeftCandidateError(step);
    if (refusal !== undefined && invalid.test(refusal))
      throw new LineError(
        step,
        `was not typed: it could be a command, and this is a dry run. The device takes no negation of it: ${refusal}`,
      );
    if (dialogue.place !== place) this.#returned(dialogue.place);
  }

  async #send(window: Entry[]): Promise<void> {
    const { dialogue } = this;
    const { step } = window[0]!;
    const ahead = window.slice(1).map((entry) => entry.step.text);
    let { prompt } = dialogue;
    const options = { body: step.body, invitation: step.invitation, isConfig: true, ahead };
    const last = await dialogue.send(step.text, options).catch((error: unknown) => {
      if (ahead.length > 0) this.ahead!.onFailure();
      throw error;
    });
    const replies = last.replies ?? [last];
    const left = replies.findIndex((reply) => !dialogue.isInside(reply));
    if (left >= 0 || !dialogue.isInCandidate) throw new LeftCandidateError(window[Math.max(left, 0)]!.step);
    if (replies.length !== window.length) throw new AheadError(step);
    for (const [at, reply] of replies.entries()) {
      if (ahead.length > 0 && !this.#isClear(reply)) throw new AheadError(window[at]!.step);
      this.#follow(window[at]!, prompt, reply);
      prompt = reply.prompt;
    }
  }

  #isClear({ output, refusal }: SendReply): boolean {
    const isNotice = (line: string): boolean => this.ahead!.rules.notices.some((each) => each.test(line));
    return refusal !== undefined || this.dialogue.wordsIn(output).every(isNotice);
  }

  /** `prompt` is the one at which the line was taken. */
  #follow(entry: Entry, prompt: string, reply: SendReply): void {
    const { dialogue } = this;
    const { step } = entry;
    const { text, indent } = step;
    const levels = this.#levels;
    const landing = this.#landingOf(entry, levels);
    if (!landing && this.#depthFor(entry, levels) < levels.length) throw new AheadError(step);
    this.transcript.push(prompt + text, ...(reply.output ? [reply.output] : []));
    if (reply.refusal !== undefined) throw new LineError(step, `was refused: ${reply.refusal}`);
    this.notes.push(...dialogue.wordsIn(reply.output, step.body));

    const [from, place] = [dialogue.placeIn(prompt), dialogue.placeIn(reply.prompt)];
    const [closed] = levels.splice(landing?.depth ?? levels.length);
    const outerPlace = closed?.outerPlace ?? from;
    const known = landing?.opens;
    if (closed) {
      const hasStayed = place === from && (!known || (known.namedInPrompt && text !== closed.text));
      if (hasStayed || (place === outerPlace) !== !known) throw new AheadError(step);
    }
    noteChild(levels, indent);
    if (place !== outerPlace && !this.#returned(place))
      levels.push({ text, indent, outerPlace, hasChildren: false, known });
  }

  async #typeExits(exits: CandidateStep[]): Promise<void> {
    for (const step of exits) {
      if (this.#isAtTop) throw new LineError(step, "would leave the candidate");
      await this.#exit();
    }
  }

  async #exit(): Promise<void> {
    const from = this.dialogue.place;
    this.notes.push(...this.dialogue.wordsIn(await this.dialogue.ask("exit")));
    if (!this.dialogue.isInCandidate || (this.dialogue.place === from && this.#levels.length === 0))
      throw new CommandError(`"exit" at ${from} did not lead to the section above`);
    if (!this.#returned(this.dialogue.place)) this.#levels.pop();
  }

  /** Forgets the levels that the prompt shows to have been left. */
  #returned(place: string): boolean {
    const at = this.#levels.findIndex(({ outerPlace }) => outerPlace === place);
    if (at >= 0) this.#levels.length = at;
    return at >= 0;
  }
}

const looksLike = (one: string, other: string): boolean => squeeze(one) === squeeze(other);

function noteChild(levels: Level[], indent: number): void {
  for (const level of levels) level.hasChildren ||= indent > level.indent;
}

/** A line at the same depth as its section's first line is still taken as part of it, unless something ended it. */
function isClosedBy({ indent, separator = Infinity }: CandidateStep, level: Level): boolean {
  return indent < level.indent || (indent === level.indent && (level.hasChildren || separator <= indent));
}

/** A line that no rule knows has left the candidate. */
export class LeftCandidateError extends LineError {
  constructor(line: CandidateLine) {
    super(line, "left the candidate, so no more was sent");
  }
}

/** What the candidate holds is in doubt. */
export class AheadError extends LineError {
  constructor(line: CandidateLine) {
    super(
      line,
      "or a line near it was sent ahead, and the device did not answer as its platform's rules expect",
    );
  }
}
