// npm run fuzz -- [SUBJECT...] [--seconds N] [--seed N] [--case N]
import { randomInt } from "node:crypto";
import { Argument, Command } from "commander";
import { wholeNumber } from "../support/flags.ts";
import { describeFinding, fuzz } from "./fuzz.ts";
import { SUBJECTS } from "./subjects/index.ts";

const program = new Command("npm run fuzz --")
  .addArgument(new Argument("[subjects...]", "default: all").choices(Object.keys(SUBJECTS)))
  .option("--seconds <n>", "for each subject", wholeNumber, 10)
  .option("--seed <n>", "chooses the cases", wholeNumber, randomInt(2 ** 31))
  .option("--case <n>", "run only this case", wholeNumber)
  .parse();
const { seed, seconds, case: only } = program.opts();
const names = program.args.length > 0 ? program.args : Object.keys(SUBJECTS);

// A case that hangs would outlive a parent that ended without its exit handlers.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
console.log(`npm run fuzz -- --seed ${seed} --seconds ${seconds}`);
const { counts, findings } = await fuzz(
  { names, seed, seconds, first: only ?? 0, cases: only === undefined ? 2 ** 31 : only + 1 },
  (report) => console.log(describeFinding(report, seed)),
);
console.table(counts);
console.log(`Findings: ${findings.length}.`);
process.exitCode = Number(findings.length > 0);
