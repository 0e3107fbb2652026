// Ports that stay free while their server is down: they lie below those that the kernel hands out, in a block that
// this process holds against the tests running beside it.
import { once } from "node:events";
import { createServer } from "node:net";

const [LOWEST, BLOCK] = [10_000, 500];
let block;
let given = 0;

async function take(port) {
  const server = createServer().listen(port, "127.0.0.1");
  return (await once(server, "listening").catch(() => false)) && server;
}

/** Whoever listens on a block's first port has the block. */
async function holdBlock() {
  for (let first = LOWEST; ; first += BLOCK) {
    const guard = await take(first);
    if (guard) return (guard.unref(), first);
  }
}

export async function freePort() {
  const first = await (block ??= holdBlock());
  for (;;) {
    const port = first + 1 + (given++ % (BLOCK - 1));
    const server = await take(port);
    if (server) return new Promise((resolve) => server.close(() => resolve(port)));
  }
}
