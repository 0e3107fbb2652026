// Finds any of some words in one pass, in any case. A regular expression tries each of them at every character.
import { append } from "../maps.ts";

/** A word is looked up by its first three characters. */
const LEAD = 3;

export class KeywordSearch {
  /** Each word's place in `words`, by the hash of its beginning. */
  private readonly byLead = new Map<number, number[]>();
  /** A bit for each hash, which spares most positions the look-up. */
  private readonly filter = new Int32Array(2 ** (5 * LEAD) / 32);
  /** Too short to be looked up, or not in ASCII. They count as being in any text. */
  private readonly everywhere: number[] = [];

  /** They are in lower case. */
  constructor(private readonly words: readonly string[]) {
    for (const [place, word] of words.entries()) {
      if (word.length < LEAD || /[^ -~]/.test(word)) {
        this.everywhere.push(place);
        continue;
      }
      let hash = 0;
      for (let at = 0; at < LEAD; at++) hash = roll(hash, word.charCodeAt(at));
      this.filter[hash >> 5]! |= 1 << hash;
      append(this.byLead, hash, place);
    }
  }

  /** Where the first one at or after `from` begins, or -1. */
  first(text: string, from = 0): number {
    return this.everywhere.length > 0 ? from : this.next(text, from);
  }

  /** The places in `words` of all that the text has. One may come twice. */
  all(text: string): number[] {
    const found = [...this.everywhere];
    for (let at = this.next(text, 0, found); at >= 0;) at = this.next(text, at + 1, found);
    return found;
  }

  private next(text: string, from: number, found?: number[]): number {
    const { filter } = this;
    const { length } = text;
    for (let at = from, hash = 0; at < length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      if ((filter[hash >> 5]! & (1 << hash)) === 0) continue;
      const start = at + 1 - LEAD;
      if (start >= from && this.beginsAt(text, start, hash, found)) return start;
    }
    return -1;
  }

  private beginsAt(text: string, start: number, hash: number, found?: number[]): boolean {
    let isThere = false;
    for (const place of this.byLead.get(hash)!) {
      if (!standsAt(this.words[place]!, text, start)) continue;
      isThere = true;
      found?.push(place);
    }
    return isThere;
  }
}

/** The five lowest bits of a letter are the same in both cases. */
function roll(hash: number, code: number): number {
  return ((hash << 5) | (code & 31)) & 0x7fff;
}

function standsAt(word: string, text: string, start: number): boolean {
  if (start + word.length > text.length) return false;
  for (let at = 0; at < word.length; at++) {
    const code = text.charCodeAt(start + at);
    if ((code >= 65 && code <= 90 ? code + 32 : code) !== word.charCodeAt(at)) return false;
  }
  return true;
}
