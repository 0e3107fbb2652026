// The last events that were heard, with a mark wherever some may have been missed.
import { estimateBytes } from "../../base/values/size.ts";
import type { BrineEvent } from "../../client/transport.ts";

export const MAX_EVENTS = 1000;
const MAX_BYTES = 32 * 2 ** 20;

export interface LogEntry {
  number: number;
  time: number;
  /** Without one, it marks a gap. */
  event?: BrineEvent;
  bytes: number;
}

export class EventLog {
  /** How many events it has been given, also those that it no longer holds. */
  heard = 0;
  #entries: LogEntry[] = [];
  #bytes = 0;
  #count = 0;

  add(event?: BrineEvent): void {
    if (event) this.heard++;
    else if (this.#count > 0 && !this.#entries.at(-1)?.event) return;
    const bytes = event ? estimateBytes(event.data) : 0;
    this.#entries.push({ number: this.#count++, time: Date.now(), event, bytes });
    this.#bytes += bytes;
    while (this.#entries.length > MAX_EVENTS || (this.#bytes > MAX_BYTES && this.#entries.length > 1))
      this.#bytes -= this.#entries.shift()!.bytes;
  }

  newestFirst(): LogEntry[] {
    return [...this.#entries].reverse();
  }
}

/** A call to a runner or a wheel function that only looks something up, as every open console does all day. */
export function isRoutineRead({ tag, data: { fun } }: BrineEvent): boolean {
  return (
    /^salt\/(run|wheel)\//.test(tag) &&
    typeof fun === "string" &&
    /^(runner\.(backup\.(blame|changes|compare|diff|list|log|search|show)|credentials\.braked|drift\.list|inventory\.(list|status)|jobs\.(list_jobs?|lookup_jid)|manage\.(devices|history)|mine\.(age|get)|net\.(find|topology)|plan\.(audit|list|show))|wheel\.key\.(finger|list|list_all))$/.test(
      fun,
    )
  );
}
