// Loaded into each daemon of a soak run. On SIGUSR2 it prints what the process holds, after garbage collection.
import { readdirSync } from "node:fs";
import { queryObjects } from "node:v8";

const timer = setTimeout(() => {});
clearTimeout(timer);

process.on("SIGUSR2", () => {
  // This collects garbage, and unlike the list of active resources it finds timers that are unref'd.
  const all = queryObjects(timer.constructor, { format: "summary" });
  const timers = all.filter((shown) => shown.includes("_destroyed: false")).length;
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const held = { heap: heapUsed + arrayBuffers, descriptors: readdirSync("/dev/fd").length, timers };
  process.stdout.write(`held ${JSON.stringify(held)}\n`);
});
