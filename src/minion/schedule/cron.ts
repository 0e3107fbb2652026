import { Cron } from "croner";
import { CommandError, messageOf } from "../../data/errors.ts";

/** The first run after an instant, if there is one. */
export type NextRun = (after: number) => number | undefined;

const offsetAt = (instant: number): number => -new Date(instant).getTimezoneOffset() * 60_000;

/**
 * A cron line in the proxy's time zone. Over a daylight-saving shift, a line for every hour goes on in real time;
 * any other runs once for each time on the clock, so a skipped one comes just after the gap.
 */
export function readCron(line: string): NextRun {
  const fields = line.trim().split(/\s+/);
  if (fields.length !== 5 && fields.length !== 6 && !/^@\w+$/.test(line))
    throw new CommandError("'cron' needs five fields, as in '*/15 * * * *'");
  // Salt's sixth field is the seconds; the library wants them first.
  const pattern = [...fields.slice(5), ...fields.slice(0, 5)].join(" ");
  let cron: Cron;
  try {
    cron = new Cron(pattern, { utcOffset: 0, sloppyRanges: true });
  } catch (error) {
    throw new CommandError(`'cron' cannot be read (${messageOf(error).replace(/^CronPattern: /, "")})`);
  }
  /** In clock readings, counted as if they were UTC. */
  const nextReading = (reading: number): number | undefined => cron.nextRun(new Date(reading))?.getTime();
  if (nextReading(0) === undefined) throw new CommandError("'cron' names a day that never comes");
  const isHourly = fields[1] === "*" || line === "@hourly";
  return (after) =>
    isHourly ? inRealTime(nextReading, after, offsetAt(after)) : byTheClock(nextReading, after);
}

function inRealTime(nextReading: NextRun, after: number, offset: number): number | undefined {
  const reading = nextReading(after + offset);
  if (reading === undefined || offsetAt(reading - offset) === offset) return reading && reading - offset;
  let [before, shifted] = [after, reading - offset];
  while (shifted - before > 1) {
    const middle = Math.floor((before + shifted) / 2);
    if (offsetAt(middle) === offset) before = middle;
    else shifted = middle;
  }
  return inRealTime(nextReading, before, offsetAt(shifted));
}

function byTheClock(nextReading: NextRun, after: number): number | undefined {
  // From the offset of a moment ago, so that the readings which a shift has just skipped are not passed over.
  let reading: number | undefined = after + Math.min(offsetAt(after), offsetAt(after - 3_600_000));
  while ((reading = nextReading(reading)) !== undefined) {
    const instant = new Date(new Date(reading).toISOString().slice(0, -1)).getTime();
    if (instant > after) return instant;
  }
  return undefined;
}
