import type { Duplex } from "node:stream";

/**
 * Sends all that is written to `stream` in one tick together. ssh2 writes each packet in three parts, and each would
 * cost a system call and a TCP segment.
 */
export function gatherWrites(stream: Duplex): void {
  stream.write = write;
  stream.destroy = destroy;
}

const ownWay = (stream: Duplex): Duplex => Object.getPrototypeOf(stream) as Duplex;
const flush = (stream: Duplex): void => stream.uncork();

function write(this: Duplex, ...args: unknown[]): boolean {
  if (this.writableCorked === 0) {
    this.cork();
    process.nextTick(flush, this);
  }
  return ownWay(this).write.apply(this, args as Parameters<Duplex["write"]>);
}

/** Last words, such as why a connection ends, still go out. */
function destroy(this: Duplex, error?: Error): Duplex {
  this.uncork();
  return ownWay(this).destroy.call(this, error);
}
