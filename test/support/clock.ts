/** A clock that moves only when told to. */
export class FakeClock {
  #elapsed = 0;
  #offset;
  #timers = new Set();
  #listeners = new Set();

  constructor(start = "2027-01-04T12:00:00") {
    this.#offset = new Date(start).getTime();
  }

  now = () => this.#offset + this.#elapsed;
  elapsed = () => this.#elapsed;

  after(millis, action) {
    const timer = { at: this.#elapsed + Math.max(0, Math.ceil(millis)), action };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  onJump(action) {
    this.#listeners.add(action);
    return () => this.#listeners.delete(action);
  }

  /** Timers and listeners that are still set. */
  get pending() {
    return this.#timers.size + this.#listeners.size;
  }

  /** Lets time pass. Promises settle between one timer and the next. */
  async pass(minutes) {
    const end = this.#elapsed + minutes * 60_000;
    for (;;) {
      await new Promise(setImmediate);
      const next = [...this.#timers].reduce((a, b) => (b.at < a.at ? b : a), { at: Infinity });
      if (next.at > end) break;
      this.#timers.delete(next);
      this.#elapsed = next.at;
      next.action();
    }
    this.#elapsed = end;
  }

  /** Sets the wall clock forward or back. */
  jump(minutes) {
    this.#offset += minutes * 60_000;
    for (const listener of [...this.#listeners]) listener();
  }
}
