// `npm run bench [-- NAME...]`. Each NAME.bench.ts here exports `measure()`, which gives a list of figures.
import { readdirSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import type { Figure } from "./support.ts";

const known = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no measurement '${unknown}'; choose from ${known.join(", ")}.`);
  process.exit(64);
}

console.log(`Node ${process.versions.node}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0]}`);
for (const name of asked.length > 0 ? asked : known) {
  const figures: Figure[] = await (await import(`./${name}.bench.ts`)).measure();
  for (const { what, value, unit, target, atLeast, detail } of figures) {
    const met = atLeast ? value >= target : value <= target;
    const goal = `target ${target} or ${atLeast ? "more" : "less"}`;
    console.log(
      `${name}: ${what}: ${value.toFixed(value < 10 ? 2 : 1)} ${unit} (${goal}): ${met ? "met" : "MISSED"}`,
    );
    if (detail) console.log(`  ${detail}`);
    if (!met) process.exitCode = 1;
  }
}
