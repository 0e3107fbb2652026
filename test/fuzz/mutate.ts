// Turns well-formed input into nearly well-formed input.
import type { Random } from "../support/random.ts";

/** A part repeated to this length shows cost that is not linear, and recursion that has no limit. */
const PUMPED_LENGTH = 150_000;
const ODD = [..."\0\t\n\r \x1b\x85\xa0\u2028\uFEFFéßİ😀\\'\"", "\ud800", "\r\n", "__proto__", "constructor"];
const NUMBERS = ["0", "-1", "255", "65536", "4294967296", "9007199254740993", "1e309", "9".repeat(400)];

/** Leaves a third as it is. `words` are the language's own. */
export function mutate(text: string, random: Random, words: readonly string[] = ODD): string {
  if (random.chance(0.33)) return text;
  for (let left = random.between(1, 3); left > 0; left--) {
    const from = random.below(text.length + 1);
    const to = from + random.below(random.pick([2, 4, 12, 40]));
    const [head, part, tail] = [text.slice(0, from), text.slice(from, to), text.slice(to)];
    const word = random.pick(random.pick([words, words, ODD, NUMBERS]));
    if (random.chance(0.02)) return head + pumped(random.pick([part, word])) + part + tail;
    text = random.oneOf(
      () => head + tail,
      () => head + part,
      () => head + word + tail,
      () => head + word + part + tail,
      () => head + part + part + tail,
      () => head + tail + part,
    );
  }
  return text;
}

function pumped(part: string): string {
  return part.repeat(PUMPED_LENGTH / (part.length || 1));
}

const MARKS = [0, 1, 0x7f, 0x80, 0x81, 0x91, 0xa1, 0xff, ...Array.from({ length: 32 }, (_, at) => 0xc0 + at)];
const BYTE_WORDS = [
  ...MARKS.map((byte) => String.fromCharCode(byte)),
  "\xff\xff\xff\xff",
  "\x01\0\0\0",
  "\xdd\x01\0\0\0",
  "\xdc\xff\xff",
];

/** Bytes are kept as Latin-1 text, so that every input can be printed and shrunk in one way. */
export function mutateBytes(bytes: Uint8Array, random: Random, words = BYTE_WORDS): string {
  return bytesOf(mutate(Buffer.from(bytes).toString("latin1"), random, words)).toString("latin1");
}

export function bytesOf(text: string): Buffer {
  return Buffer.from(text, "latin1");
}

/** Ways in which the network may deliver `bytes`, other than whole. */
export function splittings(bytes: Buffer): Buffer[][] {
  return [1, 2, 7, 4096].map((size) =>
    Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    ),
  );
}
