// One line and all that follows it, up to the next prompt: its body, its questions and its errors.
import { CommandError, messageOf } from "../../base/errors.ts";
import type { Channel } from "./channel.ts";
import type { LineFault } from "./held-line.ts";
import { errorIn, withoutHeading } from "./input.ts";
import type { SendOptions } from "./input.ts";
import type { Prompt } from "./reply-lines.ts";

export interface SentLine {
  lines: string[];
  /** Where in `lines` a log line came, unless a question was answered. */
  logsAt?: number[];
  /** Those that were answered. */
  questions: string[];
  refusal?: string;
  isWithdrawn?: boolean;
  /** After lines that were typed ahead: one for each line, or none if they could not be matched. */
  replies?: (SentLine & { prompt: Prompt })[];
}

const INTERRUPT = "\x03";
const INTERRUPT_SECONDS = 10;
const FAULTS: Record<LineFault, string> = {
  cut: "the line is longer than the device's line buffer, which cut it",
  helped: "the device showed help for a character of the line, in spite of the platform's quote_key",
};

export async function sendLine(
  channel: Channel,
  command: string,
  options: SendOptions & { timeout: number },
  sizes?: Map<string, number>,
): Promise<SentLine> {
  const { timeout, answers = [], body, invitation, isConfig, shownAs, ahead } = options;
  const shown = shownAs ?? command;
  const { dialect } = channel;
  const step = { timeout, isConfig, shownAs, expect: answers.map(({ match }) => match) };
  let response = await channel.exchange({ ...step, input: command, body, invitation, sizes, ahead });
  const { skippedBody, withdrawn } = response;
  const replies = response.replies?.map(({ lines, prompt }) => {
    const said = withoutHeading(lines, dialect);
    return { lines: said, questions: [], refusal: errorIn(said, dialect, true), prompt };
  });
  if (replies) return { lines: [], questions: [], replies };
  if (withdrawn) {
    const refusal = `${FAULTS[withdrawn.fault]}, so it was not entered`;
    if (!withdrawn.isWiped) await interrupt(channel, `${channel.quote(shown)}: ${refusal}`, timeout);
    return { lines: [], questions: [], refusal, isWithdrawn: true };
  }
  let lines = options.keepHeading ? response.lines : withoutHeading(response.lines, dialect);
  const logsAt = response.logsAt?.map((at) => Math.max(0, at - (response.lines.length - lines.length)));
  let refusal = errorIn(lines, dialect, isConfig) ?? response.failure;
  const questions: string[] = [];
  while (response.question !== undefined) {
    const question = response.question.trimEnd();
    const asked = [response.question, question];
    const { send } = answers.find(({ match }) => asked.some((text) => text.search(match) >= 0)) ?? {};
    lines = lines.concat(question);
    if (send === undefined || questions.includes(question) || body) {
      if (!isConfig) giveUp(channel, shown, question);
      const quoted = JSON.stringify(channel.masker.reply(question));
      refusal = `it asked ${quoted}, which nothing in \`answers\` settles`;
      await interrupt(channel, `after ${channel.quote(shown)} ${refusal}`, timeout);
      return { lines, questions, refusal, isWithdrawn: true };
    }
    questions.push(question);
    // Enter after a single key would answer whatever is asked next.
    const isKey = send !== "" && dialect.takesOneKey?.test(question) === true;
    const input = { answer: isKey ? send.charAt(0) : send, withEnter: !isKey };
    response = await channel.exchange({ ...step, input });
    lines = lines.concat(response.lines);
    refusal ??= errorIn(response.lines, dialect, isConfig);
  }
  if (skippedBody) refusal ??= "the device did not wait for the text, which was not sent";
  return { lines, logsAt, questions, refusal };
}

/** Presses Ctrl-C. Unless a prompt follows, the session ends, since the next command could be taken for an answer. */
async function interrupt(channel: Channel, why: string, timeout: number): Promise<void> {
  const input = { answer: INTERRUPT, withEnter: false };
  try {
    await channel.exchange({ input, timeout: Math.min(timeout, INTERRUPT_SECONDS) });
  } catch (error) {
    channel.end(messageOf(error));
    throw new CommandError(`${why}. Ctrl-C brought no prompt, and the session was closed`, { cause: error });
  }
}

function giveUp(channel: Channel, command: string, question: string): never {
  channel.end("the device asked a question");
  throw new CommandError(
    `the device did not take the answers to ${channel.quote(command)}, and asked ${JSON.stringify(channel.masker.reply(question))}. The session was closed`,
  );
}
