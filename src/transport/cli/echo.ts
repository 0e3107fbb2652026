/** A command this long may not fit beside the prompt, and is then drawn in part. */
const MAY_SCROLL = 16;
const FRAGMENT = 10;

export const squeeze = (text: string): string => text.replace(/\s+/g, "");

/** Recognises a command's echo, however the device wrapped, scrolled or redrew it. */
export class Echo {
  readonly #command: string;
  #matched = 0;

  constructor(command: string) {
    this.#command = squeeze(command);
  }

  /**
   * Takes the lines that follow the sending of the command, and says which are its echo, and which ends it.
   * `output` is the first line after an echo that showed only the first of several commands.
   */
  take(line: string, prompt: string, isLog: boolean): "end" | "part" | "output" | "other" {
    const whole = squeeze(line);
    const lead = squeeze(prompt);
    const shown = whole.startsWith(lead) ? whole.slice(lead.length) : whole;
    const rest = this.#command.slice(this.#matched);
    if (shown.endsWith(rest)) return "end";
    if (isLog) return "other";
    if (rest.startsWith(shown)) {
      this.#matched += shown.length;
      return "part";
    }
    if (this.#matched > 0 && rest.startsWith(";")) return "output";
    return this.#command.length >= MAY_SCROLL && this.#sharesFragment(shown) ? "end" : "other";
  }

  /** Only the end of a scrolled or overdrawn command is sure to stay in view. */
  #sharesFragment(shown: string): boolean {
    const end = this.#command.slice(-8 * FRAGMENT);
    for (let at = end.length - FRAGMENT; at >= 0; at -= FRAGMENT) {
      if (shown.includes(end.slice(at, at + FRAGMENT))) return true;
    }
    return false;
  }
}
