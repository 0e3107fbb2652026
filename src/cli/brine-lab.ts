import { constants } from "node:os";
import { codeOf, CommandError, prefixErrors } from "../base/errors.ts";
import { parseFault } from "../lab/devices.ts";
import { LabFolder } from "../lab/folder.ts";
import { TOUR_DEVICES, TOUR_STEPS } from "../lab/tour-steps.ts";
import { runTour } from "../lab/tour.ts";
import { stayUp } from "../lab/up.ts";
import { command, runCommand } from "./command.ts";
import { countUpTo, UsageError } from "./flags/values.ts";
import { StatusLine } from "./output/status-line.ts";

type Flags = { devices?: number; masters?: number; fault?: string[]; with?: string; bare?: boolean };

const [DEFAULT_DEVICES, MAX_DEVICES] = [3, 5000];
const MAX_MASTERS = 9;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const program = command(
  "brine-lab",
  "Runs a master, proxies and simulated routers on this machine's loopback address.",
  ["brine-lab tour", "brine-lab up --devices 50"],
)
  .argument("[action]", "up: run until Ctrl-C; tour: run, show and check some everyday commands, then stop")
  .option("--devices <n>", `with up, how many routers (default: ${DEFAULT_DEVICES})`, countUpTo(MAX_DEVICES))
  .option(
    "--masters <n>",
    "with up, how many masters; more than one needs nats-server (default: 1)",
    countUpTo(MAX_MASTERS),
  )
  .option("--with <dir>", "with up, a folder to copy over the lab's files, such as one of examples/")
  .option("--bare", "with up, leave out the API, the console, the sites and the history")
  .option(
    "--fault <router=fault>",
    "with up, make a router misbehave, as in r2=stuck-pager; may be repeated",
    (fault: string, earlier: string[] = []) => [...earlier, fault],
  );

// BRINE_CONFIG_DIR and /etc/brine name a real site, so only -c itself says where a lab goes.
Object.assign(program.options.find(({ short }) => short === "-c") ?? {}, {
  description: "a new or empty folder for the lab's files, which is kept (default: a temporary one)",
  envVar: undefined,
  defaultValue: undefined,
});
program.setOptionValue("configDir", undefined);

await runCommand<Flags>(program, async (options, [action]) => {
  const { devices = DEFAULT_DEVICES, masters = 1, fault = [], configDir, logLevel } = options;
  if (action !== "up" && action !== "tour") throw new UsageError("say what to do: up or tour");
  if (logLevel) throw new UsageError("--log-level is not supported: the lab's daemons log at info");
  const misplaced =
    action === "tour" && ["devices", "fault", "with", "masters", "bare"].find((name) => name in options);
  if (misplaced) throw new UsageError(`--${misplaced} goes with up only`);
  if (masters > 1 && options.with !== undefined)
    throw new UsageError("--with is not supported with several masters");
  const faults = prefixErrors("", () => fault.map((text) => parseFault(text, devices)), UsageError);
  const { Lab } = await import("../lab/lab.ts");
  const lab = new Lab(new LabFolder(configDir), options.with, action === "tour" || options.bare === true);
  for (const signal of SIGNALS) process.on(signal, () => lab.interrupt(signal));
  try {
    const status = new StatusLine(() => lab.stage);
    await lab.start(action === "tour" ? TOUR_DEVICES : devices, faults, masters).finally(() => status.end());
    await (action === "tour" ? runTour(lab, TOUR_STEPS, (text) => process.stdout.write(text)) : stayUp(lab));
    return 0;
  } catch (error) {
    const signal = SIGNALS.find((name) => name === lab.signal.reason);
    // A signal is how `up` is meant to end, but a tour that is cut short has not passed.
    if (signal) return action === "up" ? 0 : 128 + constants.signals[signal];
    if (codeOf(error) !== "EMFILE") throw lab.signal.reason ?? error;
    throw new CommandError("The lab needs two open files a device; raise ulimit -n, or use fewer devices.");
  } finally {
    await lab.close();
  }
});
