import { setTimeout as pause } from "node:timers/promises";

/** Resolves to the first truthy thing that `check` gives. A throw counts as "not yet", until the time is up. */
export async function until(what, check, seconds = 20) {
  const deadline = Date.now() + seconds * 1000;
  for (let delay = 5; ; delay = Math.min(delay * 1.5, 100)) {
    let cause;
    try {
      const found = await check();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline)
      throw new Error(`Gave up waiting for ${what}${cause ? `: ${cause.message}` : ""}`);
    await pause(delay);
  }
}
