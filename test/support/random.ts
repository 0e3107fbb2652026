/** The same choices for the same seed. */
export class Random {
  #state: number;

  /** Streams of one seed are independent, so that a case can be made again without those before it. */
  constructor(seed: number, stream = 0) {
    this.#state = seed;
    this.#state = this.#word() ^ Math.imul(stream + 1, 0x85ebca6b);
  }

  /** From 0 up to, and without, `count`. */
  below(count: number): number {
    return Math.floor((this.#word() / 2 ** 32) * count);
  }

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(share: number): boolean {
    return this.#word() / 2 ** 32 < share;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  /** Calls one of `makers`. */
  oneOf<T>(...makers: (() => T)[]): T {
    return this.pick(makers)();
  }

  many<T>(least: number, most: number, make: (at: number) => T): T[] {
    return Array.from({ length: this.between(least, most) }, (_, at) => make(at));
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]!);
  }

  /** SplitMix32. */
  #word(): number {
    let mixed = (this.#state = (this.#state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (mixed ^ (mixed >>> 15)) >>> 0;
  }
}
