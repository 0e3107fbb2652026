import { fstatSync } from "node:fs";

const QUIET_MS = 1000;
const REDRAW_MS = 200;
const ERASE = "\r\x1b[K";

/** One line on stderr that says how long work is going. Only on a terminal, and by itself after a second. */
export class StatusLine {
  private readonly timer?: NodeJS.Timeout;
  private readonly began = performance.now();
  private isDrawn = false;

  constructor(private readonly describe: () => string) {
    if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
    const stdout = fstatSync(process.stdout.fd);
    const isPiped = stdout.isFIFO() || stdout.isSocket();
    this.timer = setInterval(() => {
      // A reader such as grep or less now prints on this terminal, at times that are not known here.
      if (isPiped && process.stdout.bytesWritten > 0) return this.end();
      if (performance.now() - this.began >= QUIET_MS) this.draw();
    }, REDRAW_MS).unref();
  }

  /** For work that is about to leave no turn for the timer. */
  draw(): void {
    const text = this.timer && this.describe();
    if (!text) return;
    const line = `[${Math.floor((performance.now() - this.began) / 1000)} s] ${text}`.replace(
      /\p{Cc}/gu,
      " ",
    );
    process.stderr.write(ERASE + line.slice(0, (process.stderr.columns || 80) - 1));
    this.isDrawn = true;
  }

  /** Makes room for other output. The line comes back by itself. */
  clear(): void {
    if (this.isDrawn) process.stderr.write(ERASE);
    this.isDrawn = false;
  }

  end(): void {
    clearInterval(this.timer);
    this.clear();
  }
}
