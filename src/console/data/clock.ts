// The master's time. Ages are reckoned by it, since a browser's clock may be hours off.
import { signal } from "@preact/signals";

/** A response's date has whole seconds, and takes a while to arrive. */
const TOLERANCE_MS = 3000;

/** How far the master's clock is ahead of the browser's, in milliseconds. */
export const clockLead = signal(0);

export const masterNow = (): number => Date.now() + clockLead.peek();

export function setClockBy({ headers }: Response): void {
  const lead = Date.parse(headers.get("date") ?? "") + 500 - Date.now();
  if (Math.abs(lead - clockLead.peek()) > TOLERANCE_MS) clockLead.value = lead;
}
