import { append, getOrCreate } from "../maps.ts";

/** A text is looked up by its first characters, so none may be shorter than this. */
export const SHORTEST = 4;
/** A longer text is kept in chunks, which bounds the cost of a near miss. */
const CHUNK = 256;
const FILTER_BITS = 16;

export type SecretSpan = [start: number, end: number];

type Counts = (secret: string, start: number, end: number) => boolean;

/** Finds any of many texts in one pass, at a cost that does not grow with their number. Adding one is as cheap. */
export class SecretIndex {
  /** Each chunk, and the secrets that it stands for. */
  private readonly chunks = new Map<string, string[]>();
  /** By the hash of a beginning: the lengths of the chunks that begin so. */
  private readonly lengths = new Map<number, number[]>();
  /** Spares most positions the look-up in `lengths`. */
  private readonly filter = new Uint8Array(2 ** FILTER_BITS);
  private removed = 0;

  /** `text` is a way in which `secret` may be written. */
  add(text: string, secret = text): void {
    for (const chunk of chunksOf(text)) {
      append(this.chunks, chunk, secret);
      this.list(chunk);
    }
  }

  remove(text: string, secret = text): void {
    for (const chunk of chunksOf(text)) {
      const left = this.chunks.get(chunk)?.filter((each) => each !== secret) ?? [];
      if (left.length > 0) this.chunks.set(chunk, left);
      else if (this.chunks.delete(chunk)) this.removed++;
    }
    if (this.removed <= this.chunks.size) return;
    this.removed = 0;
    this.lengths.clear();
    this.filter.fill(0);
    for (const chunk of this.chunks.keys()) this.list(chunk);
  }

  /** Every place where one occurs, and `counts`. One that does not count changes nothing about the others. */
  find(text: string, counts: Counts = () => true): SecretSpan[] {
    const spans: SecretSpan[] = [];
    if (this.chunks.size === 0) return spans;
    const { filter } = this;
    for (let at = 0, hash = 0, size = text.length; at < size; at++) {
      hash = roll(hash, text.charCodeAt(at));
      const start = at + 1 - SHORTEST;
      if (filter[slotOf(hash)] === 0 || start < 0) continue;
      const length = this.longestAt(text, start, hash, counts);
      if (length === undefined) continue;
      const [last, end] = [spans.at(-1), start + length];
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else spans.push([start, end]);
    }
    return spans;
  }

  /** Apart from `find`, whose loop would else allocate these functions' variables at every character. */
  private longestAt(text: string, start: number, hash: number, counts: Counts): number | undefined {
    return this.lengths.get(hash)?.find((each) => {
      const secrets = start + each <= text.length && this.chunks.get(text.slice(start, start + each));
      return secrets && secrets.some((secret) => counts(secret, start, start + each));
    });
  }

  private list(chunk: string): void {
    let hash = 0;
    for (let at = 0; at < SHORTEST; at++) hash = roll(hash, chunk.charCodeAt(at));
    this.filter[slotOf(hash)] = 1;
    const known = getOrCreate(this.lengths, hash, () => []);
    if (known.includes(chunk.length)) return;
    known.push(chunk.length);
    known.sort((a, b) => b - a);
  }
}

/** After four steps of seven bits, a character has left the hash. */
function roll(hash: number, code: number): number {
  return ((hash << 7) ^ code) & 0xfffffff;
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);
}

function chunksOf(text: string): string[] {
  if (text.length <= CHUNK) return [text];
  return Array.from({ length: Math.ceil(text.length / CHUNK) }, (_, at) => {
    const start = Math.min(at * CHUNK, text.length - CHUNK);
    return text.slice(start, start + CHUNK);
  });
}
