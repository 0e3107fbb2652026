// Runs the master or a proxy in the foreground until a signal, whatever a module throws.
import { Console } from "node:console";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Writable } from "node:stream";
import { Option } from "commander";
import type { Command } from "commander";
import { codeOf, CommandError, errorOf } from "../base/errors.ts";
import { keepHeapSmall } from "../base/heap.ts";
import { log, LOG_FORMATS, logger, logToStderr, setLogFormat, setLogLevel, setLogSink } from "../base/log.ts";
import type { LogFormat } from "../base/log.ts";
import { closeOpenFolders } from "../base/permissions.ts";
import { scopeIfAny } from "../runtime/scope.ts";
import { failOwnerOf } from "../runtime/termination.ts";
import { traceOf } from "../runtime/trace.ts";
import type { CommonConfig } from "../settings/common.ts";
import type { CommonFlags } from "./command.ts";
import { UsageError } from "./flags/values.ts";

export interface DaemonFlags extends CommonFlags {
  logFile?: string;
  logFormat?: LogFormat;
}

const STOP_SECONDS = 40;
const minionLog = logger(() => scopeIfAny()?.runtime.id);

export function withDaemonFlags(program: Command): Command {
  return program
    .option("--log-file <file>", "log there, as well as to stderr")
    .addOption(new Option("--log-format <format>", "json gives one object a line").choices(LOG_FORMATS))
    .addOption(new Option("-d, --daemon").hideHelp())
    .on("option:daemon", () => {
      throw new UsageError(
        "--daemon is not supported: Brine stays in the foreground, so run it under systemd or the like",
      );
    });
}

export function startLogging(config: CommonConfig, flags: DaemonFlags): void {
  setLogLevel(flags.logLevel ?? config.log_level);
  setLogFormat(flags.logFormat ?? config.log_format);
  const file = flags.logFile ?? config.log_file;
  if (file) logAlsoTo(file);
  logTheConsole();
  for (const warning of config.warnings) log.warning(warning);
  for (const folder of closeOpenFolders(config.root_dir))
    log.warning(`${folder} was open to other users, and is now closed to them.`);
}

/** A stray error in one module's timer or promise is that minion's, and must not end its neighbours' sessions. */
export function surviveStrayErrors(): void {
  process.on("uncaughtException", (error) => {
    minionLog.error(`An error was thrown outside any job: ${traceOf(error)}`);
    failOwnerOf("a timer or callback threw", error);
  });
  process.on("unhandledRejection", (error) => {
    minionLog.error(`A promise failed that nothing awaited: ${traceOf(error)}`);
    failOwnerOf("a promise failed that nothing awaited", error);
  });
}

/**
 * Runs what `start` starts until SIGTERM or SIGINT, stops it, and ends the process. A fleet's process stops on
 * `supervisorGone` in place of SIGINT, which its supervisor uses to find where it is stuck.
 */
export async function serve(
  start: () => Promise<{ stop(): Promise<void>; settled?(): Promise<void> }>,
  supervisorGone?: Promise<string>,
): Promise<never> {
  const signal = new Promise<string>((resolve) => {
    process.on("SIGTERM", resolve);
    if (supervisorGone) void supervisorGone.then(resolve);
    else process.on("SIGINT", resolve);
    // It stops with a parent that gave it an IPC channel, as the lab does.
    const orphaned = (): void => resolve("the end of its parent");
    if (process.connected) process.on("disconnect", orphaned);
    else if (process.send) orphaned();
  });
  let hasStarted = false;
  keepHeapSmall(() => hasStarted);
  const service = await start();
  surviveStrayErrors();
  void Promise.allSettled([service.settled?.()]).then(() => (hasStarted = true));
  log.info(`Stopping on ${await signal}.`);
  setTimeout(() => {
    log.error(`The stop did not finish within ${STOP_SECONDS} s.`);
    process.exit(1);
  }, STOP_SECONDS * 1000);
  await service.stop();
  // Users' modules may have left timers behind.
  process.exit(0);
}

/** What users' modules print is masked, and has its minion's id, like any other line. */
function logTheConsole(): void {
  const into = (write: (message: string) => void): Writable =>
    new Writable({
      decodeStrings: false,
      write: (text: string, _, done) => (write(text.replace(/\n$/, "")), done()),
    });
  globalThis.console = new Console({
    stdout: into(minionLog.info),
    stderr: into(minionLog.warning),
    ignoreErrors: false,
  });
}

function logAlsoTo(file: string): void {
  // Opened for each line, so that logrotate needs no signal.
  const append = (line: string): void => appendFileSync(file, line, { mode: 0o600 });
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    append("");
  } catch (error) {
    throw new CommandError(`The log file ${file} cannot be written (${codeOf(error)}); correct log_file.`);
  }
  setLogSink((line) => {
    logToStderr(line);
    // A full disk must not stop the daemon, and stderr has the line.
    errorOf(() => append(line));
  });
}
