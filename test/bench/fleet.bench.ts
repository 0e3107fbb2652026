import { survey } from "./survey.ts";

export async function measure() {
  const [few, many] = [await survey(100), await survey(1000)];
  const further = (name) => (many.memory[name] - few.memory[name]) / 900;
  return [
    {
      what: "PSS of each further packed device, connected",
      value: further("proxy"),
      unit: "MiB",
      target: 0.15,
      detail: `${few.memory.proxy.toFixed(0)} MiB with 100 and ${many.memory.proxy.toFixed(0)} MiB with 1,000; the master adds ${further("master").toFixed(3)} MiB each`,
    },
    { what: "1,000 packed, from spawn to all up", value: many.start / 1000, unit: "s", target: 15 },
    {
      what: "`show version` on 1,000, the whole command",
      value: many.command / 1000,
      unit: "s",
      target: 1,
      detail: `test.ping takes ${(many.ping / 1000).toFixed(2)} s`,
    },
    { what: "a pillar edit to its effect on 1,000", value: many.refresh / 1000, unit: "s", target: 2 },
  ];
}
