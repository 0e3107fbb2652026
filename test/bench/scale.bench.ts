import { median } from "./support.ts";
import { sum, survey } from "./survey.ts";

export async function measure() {
  const [small, large] = [await survey(1000), await survey(10_000)];
  const { memory, peak, idle, answers } = large;
  const both = ({ master, proxy }, unit) =>
    `master ${master.toFixed(1)}${unit}, proxy ${proxy.toFixed(1)}${unit}`;
  const growth = (name) => ({
    what: `${name} with 10,000 against 1,000`,
    value: large[name] / small[name],
    unit: "times",
    target: 12,
    detail: `${(large[name] / 1000).toFixed(2)} s and ${(small[name] / 1000).toFixed(2)} s`,
  });
  return [
    {
      what: "PSS of master and proxy with 10,000 devices, at its highest",
      value: Math.max(peak, sum(memory)) / 1024,
      unit: "GiB",
      target: 2,
      detail: `read after each command and refresh; when idle, ${both(memory, " MiB")}`,
    },
    ...["start", "command", "refresh"].map(growth),
    {
      what: "idle CPU with 10,000",
      value: sum(idle),
      unit: "% of a core",
      target: 5,
      detail: `over ${idle.seconds} s: ${both(idle, "%")}; the median 10 s take ${idle.median.toFixed(1)}%`,
    },
    {
      what: "the slowest ping of another proxy while 10,000 pillars compile",
      value: Math.max(...answers),
      unit: "ms",
      target: 500,
      detail: `of ${answers.length}; the median is ${median(answers).toFixed(0)} ms`,
    },
  ];
}
