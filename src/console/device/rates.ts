// Rates from readings of counters. Where no true rate can be had there is a gap, and never a guess.

type Count = number | bigint | null | undefined;
export type PortCounters = Record<string, Count>;

/** In bits a second, over the time since the point before. */
export interface RatePoint {
  time: number;
  in: number | null;
  out: number | null;
}

interface PortTraffic {
  points: RatePoint[];
  /** What the next rate is counted from. */
  base?: { time: number; counters: PortCounters };
  /** Errors since the watch began. */
  newErrors: number;
}

const KEPT_POINTS = 300;
/** Many devices update their counters only every ten seconds, and read the same in between. */
const UPDATE_MS = 12_000;

export class Traffic {
  readonly ports = new Map<string, PortTraffic>();
  private time = -Infinity;

  /** `time` is in milliseconds. A reading sooner than `minMs` after the last would give mostly noise. */
  add(time: number, all: Record<string, PortCounters>, minMs = 0): void {
    if (time >= this.time && time - this.time <= minMs) return;
    // The master's clock was set back.
    if (time < this.time) this.ports.clear();
    this.time = time;
    for (const [name, port] of this.ports) if (!Object.hasOwn(all, name)) breakLine(port);
    for (const [name, counters] of Object.entries(all)) {
      const port = this.ports.get(name) ?? { points: [], newErrors: 0 };
      this.ports.set(name, port);
      advance(port, time, counters);
    }
  }

  /** A reading was missed. */
  miss(): void {
    this.ports.forEach(breakLine);
  }
}

/** A platform gives -1 or null for a counter that it does not have. */
export function known(count: Count): bigint | undefined {
  if (typeof count === "number")
    return count >= 0 && Number.isFinite(count) ? BigInt(Math.round(count)) : undefined;
  return typeof count === "bigint" && count >= 0 ? count : undefined;
}

function advance(port: PortTraffic, time: number, counters: PortCounters): void {
  const { base, points } = port;
  if (!base) return void (port.base = { time, counters });
  const growth = (name: string): number | null => {
    const [before, now] = [known(base.counters[name]), known(counters[name])];
    return before === undefined || now === undefined ? null : Number(now - before);
  };
  // Octets that were cleared may already have passed their old count, so any counter that fell tells of it. Nor is
  // this reading counted from, since a zero may be a glitch.
  if (Object.keys(counters).some((name) => (growth(name) ?? 0) < 0)) return breakLine(port);
  const [received, sent] = [growth("rx_octets"), growth("tx_octets")];
  const isStill = !received && !sent && (received ?? sent) !== null;
  const last = points.at(-1);
  const wasIdle = last !== undefined && !last.in && !last.out && (last.in ?? last.out) !== null;
  if (isStill && !wasIdle && time - base.time < UPDATE_MS) return;
  const rate = (octets: number | null): number | null =>
    octets === null ? null : (8000 * octets) / (time - base.time);
  points.push({ time, in: rate(received), out: rate(sent) });
  points.splice(0, points.length - KEPT_POINTS);
  port.newErrors += (growth("rx_errors") ?? 0) + (growth("tx_errors") ?? 0);
  port.base = { time, counters };
}

function breakLine(port: PortTraffic): void {
  if (port.base && port.points.length > 0)
    port.points.push({ time: port.base.time + 1, in: null, out: null });
  port.base = undefined;
}

const UNITS = ["bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s"];

/** With three digits, as in "12.5 Mbit/s". */
export function rateText(bits: number): string {
  const rounded = Number(bits.toPrecision(3));
  const step = Math.max(0, Math.min(UNITS.length - 1, Math.floor(Math.log10(rounded) / 3)));
  return `${Number((rounded / 1000 ** step).toPrecision(3))} ${UNITS[step]}`;
}
