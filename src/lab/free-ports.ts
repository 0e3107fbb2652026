// Ports for servers that must know each other's before any of them starts. They lie below those that the kernel hands
// out, one of which any new connection could take meanwhile.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { CommandError } from "../base/errors.ts";

const [LOWEST, RANGE] = [20_000, 12_000];
/** It only rises, so no port is given twice. Two labs seldom begin near each other. */
let next = randomInt(RANGE);

export async function freePorts(count: number): Promise<number[]> {
  const ports: number[] = [];
  for (let tries = 0; ports.length < count; tries++) {
    if (tries === RANGE)
      throw new CommandError(`no port from ${LOWEST} to ${LOWEST + RANGE} is free on 127.0.0.1`);
    const port = LOWEST + (next++ % RANGE);
    if (await isFree(port)) ports.push(port);
  }
  return ports;
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, "127.0.0.1");
  if (!(await once(server, "listening").catch(() => false))) return false;
  await once(server.close(), "close");
  return true;
}
