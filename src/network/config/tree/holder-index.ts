// Finds a section's children by the lines under them, such as the ports that have `channel-group 7`.
import { WordIndex } from "./word-index.ts";

export class HolderIndex {
  readonly #byLine = new WordIndex();
  /** Lists, and those that have sections in turn. They may hold anything. */
  readonly #deep = new Set<string>();
  readonly #order = new Map<string, number>();

  /** The child at `place` has this line now. */
  add(place: string, line: string, isSection: boolean): void {
    this.#byLine.add(place, line);
    if (isSection) this.#deep.add(place);
  }

  addPlace(place: string, isList: boolean): void {
    if (isList) this.#deep.add(place);
    if (!this.#order.has(place)) this.#order.set(place, this.#order.size);
  }

  /** The places of all that have a line which begins with one of `leads`, and maybe of a few more, in order. */
  find(leads: readonly string[]): string[] {
    const places = new Set(this.#deep);
    for (const lead of leads) for (const place of this.#byLine.find(lead.trimEnd())) places.add(place);
    return [...places].sort((a, b) => this.#order.get(a)! - this.#order.get(b)!);
  }
}
