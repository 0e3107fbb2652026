import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import { equal } from "../../../src/base/values/value.ts";
import { encode } from "../../../src/base/values/wire.ts";
import { Terminal } from "../../../src/transport/cli/terminal.ts";
import { Deframer, frame } from "../../../src/transport/netconf/framing.ts";
import { Envelope } from "../../../src/link/salt/envelope.ts";
import { pack, unpack } from "../../../src/link/salt/msgpack.ts";
import { Peer } from "../../../src/protocol/rpc/peer.ts";
import { peerOnSocket } from "../../../src/protocol/rpc/socket.ts";
import type { Random } from "../../support/random.ts";
import { bytesOf, mutateBytes, splittings } from "../mutate.ts";
import { outcomeOf } from "../subject.ts";
import type { Subject } from "../subject.ts";
import { anyValue } from "./values.ts";

function sameHoweverSplit(text: string, read: (pieces: Buffer[]) => unknown): void {
  const whole = read([bytesOf(text)]);
  for (const pieces of splittings(bytesOf(text)))
    assert.deepEqual(read(pieces), whole, "the result depends on how the bytes were split");
}

const FRAMING = ["]]>", "]]>]]>", "]", "\n#", "\n##\n", "\n#1\n", "#", "\n", "<a/>", "é"];

export const netconf: Subject = {
  make(random) {
    const isChunked = random.chance(0.6);
    const message = (): string => random.many(1, 6, () => random.pick(FRAMING)).join("");
    const stream = frame("<hello/>", false) + random.many(1, 3, () => frame(message(), isChunked)).join("");
    return [
      mutateBytes(Buffer.from(stream), random, FRAMING),
      isChunked ? "1.1" : "1.0",
      random.pick(["20", "1000000"]),
    ];
  },

  run: (stream, version, limit) =>
    sameHoweverSplit(stream, (pieces) => {
      const deframer = new Deframer(Number(limit));
      const messages: string[] = [];
      const end = outcomeOf(() => {
        for (const piece of pieces) {
          for (const message of deframer.push(piece)) {
            messages.push(message.toString("latin1"));
            deframer.isChunked = version === "1.1";
          }
        }
      });
      return [messages, end];
    }),
};

const DRAWING = [
  ..."ab \r\n\b\x07\x03\x1b\0",
  "\r\n",
  "r1#",
  ..."[K [1K [2J [3D [9999C [5G [7m ]0;t P (B [".split(" ").map((rest) => `\x1b${rest}`),
];

export const terminal: Subject = {
  make: (random) => [
    mutateBytes(bytesOf(random.many(0, 40, () => random.pick(DRAWING)).join("")), random, DRAWING),
  ],

  run: (stream) =>
    sameHoweverSplit(`${stream}\n`, (pieces) => {
      const lines: string[] = [];
      const screen = new Terminal((line) => lines.push(line));
      for (const piece of pieces) screen.write(piece);
      return lines;
    }),
};

const message = (random: Random): Buffer =>
  encode([
    random.below(6),
    random.below(3),
    random.chance(0.7) ? "return" : anyValue(random),
    anyValue(random),
  ]);

/** The types that the library adds to MessagePack, each as its first bytes. */
const EXTENSIONS = [..."\0\x42\x62\x65\x69\x70\x72\x73\x74\x78\xff"].flatMap((type) => [
  `\xd4${type}\x40`,
  `\xd6${type}\0\0\0\x01`,
]);

export const link: Subject = {
  make: (random) => [mutateBytes(message(random), random, random.chance(0.3) ? EXTENSIONS : undefined)],

  run(bytes) {
    const heard: unknown[] = [];
    const open = (): Peer => new Peer({ send() {}, close() {} }, (_, body) => heard.push(body));
    const peer = open();
    peer.call("waiting", {}, () => {}).catch(() => {});
    peer.receive(bytesOf(bytes));
    // All links share one decoder.
    open().receive(encode([1, 0, "notice", { a: [64, "b"] }]));
    assert.deepEqual(heard.at(-1), { a: [64, "b"] }, "a frame on one link changed how another's is read");
  },
};

export const localSocket: Subject = {
  make(random) {
    const framed = (body: Buffer): Buffer =>
      Buffer.concat([Buffer.of(1, 0, 0, body.length >> 8, body.length & 255), body]);
    return [mutateBytes(Buffer.concat(random.many(1, 4, () => framed(message(random)))), random)];
  },

  run: (stream) =>
    sameHoweverSplit(stream, (pieces) => {
      const heard: unknown[] = [];
      const socket = Object.assign(new EventEmitter(), {
        write() {},
        cork() {},
        uncork() {},
        destroySoon() {},
      });
      const peer = peerOnSocket(
        socket as unknown as Socket,
        (name, body) => heard.push([name, encode(body).toString("hex")]),
        "lost",
      );
      for (const piece of pieces) if (!peer.gone.aborted) socket.emit("data", piece);
      return [heard, peer.gone.reason?.message];
    }),
};

const envelope = new Envelope(Buffer.alloc(56, 1).toString("base64"));

export const saltLink: Subject = {
  make: (random) => [
    mutateBytes(random.pick([pack, pack, (value) => envelope.seal(value)])(anyValue(random)), random),
  ],

  run(bytes) {
    const value = envelope.open(bytesOf(bytes)) ?? unpack(bytesOf(bytes));
    assert.ok(equal(unpack(pack(value)), value, true), "what is packed reads back changed");
  },
};
