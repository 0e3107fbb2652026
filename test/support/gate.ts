import { until } from "./wait.ts";

/** As `salt/_modules/gate.ts`: a job that calls `gate.wait` stops there until the test lets it go on. */
export const GATE_MODULE = `
  export const wait = () => new Promise((resolve) => (globalThis.openGate = resolve));
  export const reached = () => globalThis.openGate !== undefined;
  export const open = () => (globalThis.openGate(), delete globalThis.openGate);
`;

/** Starts a job, runs `meanwhile` while it waits at the gate, and gives what the job then returns. */
export async function whileWaiting(site, id, fun, meanwhile) {
  const job = site.job(id, fun);
  await until("the job to reach the gate", () => site.call(id, "gate.reached"));
  try {
    await meanwhile();
  } finally {
    await site.call(id, "gate.open");
  }
  return (await job).return;
}
