// The config in a file that was saved from a terminal, without what the session put around and into it.
import { CommandError } from "../../../base/errors.ts";
import { Terminal } from "../../../transport/cli/terminal.ts";
import type { Platform } from "../../platform/index.ts";
import { matches } from "../tree/patterns.ts";

const SHOWS_CONFIG =
  /^(?:do |run )?(?:sh(?:ow?)? +(?:run|star|conf)|sh(?:ow?)? *(?:\||$)|wr\w* +t|more +\S*config|cat +\S*config)/i;
const HEADING = /^(?:Building configuration|Current configuration)/;

const DRAWS = /[\x00\x07\x08\x1b]/;
const PROMPT_END = /[#>$%]/g;
const PAGER_MARK = /^ ?(?:<?-{2,3} ?\(?more(?: \d+%)?\)? ?-{2,3}>?)/i;
const LOG_STAMP = /^(?:=~=~.* log |Script (?:started|done) on )/;
const LONGEST_PROMPT = 120;

/** Lines that are no config become blank, so that an error has the file's own line number. */
export function configInCapture(text: string, platform: Platform): string {
  const given = text.split("\n");
  const lines = (DRAWS.test(text) ? given.map(drawn) : given).map(withoutPager);
  const { start, end } = replyIn(lines, platform);
  const isNoise = (line: string): boolean => matches(platform.backup.volatile, line) || LOG_STAMP.test(line);
  const kept = lines.map((line, at) => (at < start || at >= end || isNoise(line) ? "" : line));
  const isAround = (line: string): boolean =>
    line.trim() === "" ||
    promptOf(line, platform)?.command === "" ||
    platform.abovePrompt?.test(line.trim()) === true ||
    SHOWS_CONFIG.test(line);
  const [first, last] = [
    kept.findIndex((line) => !isAround(line)),
    kept.findLastIndex((line) => !isAround(line)),
  ];
  const config = kept.map((line, at) => (at < first || at > last ? "" : line));
  const refused = [first, last].find((at) => platform.errors.some((error) => error.test(config[at] ?? "")));
  if (refused !== undefined)
    throw new CommandError(`line ${refused + 1}: this is a device's error message, and no config`);
  const typed = promptOf(config[first] ?? "", platform);
  if (typed && !/^[!#]/.test(typed.prompt))
    throw new CommandError(
      `line ${first + 1}: this is a prompt and what was typed at it; keep only the config`,
    );
  // A device that begins like this also marks the end.
  const isCut =
    lines.some((line) => HEADING.test(line)) && platform.backup.lastLine?.test(config[last] ?? "") === false;
  if (isCut && first >= 0)
    throw new CommandError(
      `line ${last + 1}: the config does not end here as a whole one does; save all of it again`,
    );
  return config.every((line, at) => line === given[at]) ? text : config.join("\n");
}

/** As the screen showed it, after colours and backspaces. */
function drawn(line: string): string {
  if (!DRAWS.test(line)) return line;
  let shown = "";
  new Terminal((text) => (shown = Buffer.from(text, "latin1").toString())).write(Buffer.from(`${line}\n`));
  return shown;
}

function withoutPager(line: string, at: number): string {
  const mark = PAGER_MARK.exec(line)?.[0];
  if (mark === undefined) return line;
  if (line.trimEnd() === mark) return "";
  throw new CommandError(
    `line ${at + 1}: a pager's ${mark.trim()} hides how far this line is indented; take it out, or save the config with paging off`,
  );
}

function promptOf(line: string, { modes }: Platform): { prompt: string; command: string } | undefined {
  for (PROMPT_END.lastIndex = 0; PROMPT_END.test(line) && PROMPT_END.lastIndex <= LONGEST_PROMPT;) {
    const prompt = line.slice(0, PROMPT_END.lastIndex);
    if (modes.some((mode) => mode.prompt.test(prompt)))
      return { prompt, command: line.slice(prompt.length).trim() };
  }
  return undefined;
}

/** The lines from the command that shows the config up to the next prompt; all, if there is no such command. */
function replyIn(lines: string[], platform: Platform): { start: number; end: number } {
  const asked: { at: number; prompt: string }[] = [];
  lines.forEach((line, at) => {
    const found = promptOf(line, platform);
    if (found && SHOWS_CONFIG.test(found.command)) asked.push({ at, prompt: found.prompt });
  });
  const [only, second] = asked;
  if (second)
    throw new CommandError(`lines ${only!.at + 1} and ${second.at + 1} each show a config; keep one of them`);
  if (!only) return { start: 0, end: lines.length };
  const next = lines.findIndex((line, at) => at > only.at && line.startsWith(only.prompt));
  return { start: only.at + 1, end: next < 0 ? lines.length : next };
}
