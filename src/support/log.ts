import { maskSecrets } from "../data/secrets.ts";

export const LOG_LEVELS = ["trace", "debug", "info", "warning", "error", "critical", "quiet"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
export type Logger = Record<Exclude<LogLevel, "quiet">, (message: string) => void>;

let threshold: number = LOG_LEVELS.indexOf("warning");
let sink = (line: string): void => void process.stderr.write(line);

export function setLogLevel(level: LogLevel): void {
  threshold = LOG_LEVELS.indexOf(level);
}

export function setLogSink(write: (line: string) => void): void {
  sink = write;
}

/** `subject` names whom a line is about, a minion as a rule. */
export function logger(subject: () => string | undefined = () => undefined): Logger {
  const at = (level: LogLevel) => (message: string) => {
    if (LOG_LEVELS.indexOf(level) < threshold) return;
    const who = subject();
    const text = printable(maskSecrets(`${who ? `${who}: ` : ""}${message}`));
    sink(`${new Date().toISOString()} [${level.toUpperCase()}] ${text}\n`);
  };
  return {
    trace: at("trace"),
    debug: at("debug"),
    info: at("info"),
    warning: at("warning"),
    error: at("error"),
    critical: at("critical"),
  };
}

export const log: Logger = logger();

/** A device's text can neither drive the terminal nor pass for a log line of its own. */
function printable(text: string): string {
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, "?").replaceAll("\n", "\n    ");
}
