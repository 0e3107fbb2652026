import { closeSync, openSync } from "node:fs";
import { chmod, mkdir, rm } from "node:fs/promises";
import { connect, createServer } from "node:net";
import type { Socket } from "node:net";
import { basename, dirname } from "node:path";
import { codeOf, CommandError } from "../../base/errors.ts";
import { whenRoomOn } from "./backpressure.ts";
import { MAX_MESSAGE_BYTES, Peer } from "./peer.ts";
import type { Handler } from "./peer.ts";

/** Opens every frame on a local socket, so that a command and a daemon of different releases can tell. */
const SOCKET_VERSION = 1;
const HEADER_BYTES = 5;
/** The shortest limit on a socket's path among the systems that Node runs on. */
const MAX_PATH_BYTES = 103;
const SMALL_FRAME_BYTES = 2 ** 16;

/** Every daemon answers it at once, even while it starts. */
export const PING = "ping";

export interface LocalServer {
  close(): Promise<void>;
}

/** Serves on a socket that only its owner can reach. Resolves to nothing if a live process has it already. */
export async function serveLocally(path: string, handler: Handler): Promise<LocalServer | undefined> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await chmod(dirname(path), 0o700);
  const other = await connectLocally(path, "");
  if (other) return void other.close("it is in use");
  await rm(path, { force: true });
  const peers = new Set<Peer>();
  const serve: Handler = async (operation, body, caller) => {
    if (operation === PING) return;
    // A daemon that was paused reads the requests of commands that have since been interrupted.
    await checkStillThere(caller.gone);
    return handler(operation, body, caller);
  };
  const server = createServer((socket) => {
    const peer = peerOnSocket(socket, serve, "the command has gone");
    peers.add(peer);
    socket.on("close", () => peers.delete(peer));
  });
  const address = shortAddress(path);
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(address.path, resolve));
  await chmod(path, 0o600);
  return {
    async close() {
      for (const peer of peers) peer.close("the daemon is stopping");
      await new Promise((resolve) => server.close(resolve));
      address.release();
    },
  };
}

/** Throws if the caller has gone. The event loop looks at the sockets first, which it does between two immediates. */
export async function checkStillThere(gone: AbortSignal): Promise<void> {
  await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  if (gone.aborted) throw new CommandError("its caller has gone");
}

/** Resolves to nothing when no process listens there. `whenLost` is what a call fails with if it goes away. */
export async function connectLocally(path: string, whenLost: string): Promise<Peer | undefined> {
  let address: ReturnType<typeof shortAddress> | undefined;
  try {
    address = shortAddress(path);
    const socket = connect(address.path);
    await new Promise((resolve, reject) => socket.once("connect", resolve).on("error", reject));
    return peerOnSocket(socket, () => undefined, whenLost);
  } catch (error) {
    if (["ENOENT", "ECONNREFUSED", "ENOTSOCK", "ENOTDIR"].includes(codeOf(error) ?? "")) return undefined;
    if (codeOf(error) !== "EACCES") throw error;
    throw new CommandError(`Permission denied on ${path}; run this as the user that the daemon runs as.`);
  } finally {
    address?.release();
  }
}

/** A path past the system's limit would be cut short without a word; Linux lets an open folder stand for it. */
function shortAddress(path: string): { path: string; release(): void } {
  if (Buffer.byteLength(path) <= MAX_PATH_BYTES) return { path, release() {} };
  if (process.platform !== "linux")
    throw new CommandError(`The socket path ${path} is too long; use a shorter root_dir.`);
  const folder = openSync(dirname(path), "r");
  return { path: `/proc/self/fd/${folder}/${basename(path)}`, release: () => closeSync(folder) };
}

export function peerOnSocket(socket: Socket, handler: Handler, whenLost: string): Peer {
  /** The first frame of a burst leaves at once, since its sender may act on having sent it. The rest share a write. */
  const write = (bytes: Uint8Array): void => {
    socket.write(bytes);
    if (socket.writableCorked > 0) return;
    socket.cork();
    process.nextTick(() => socket.uncork());
  };
  const peer = new Peer(
    {
      send(frame) {
        if (socket.writableLength > 4 * MAX_MESSAGE_BYTES)
          return peer.close("the other side has stopped reading");
        const header = Buffer.from([SOCKET_VERSION, 0, 0, 0, 0]);
        header.writeUInt32BE(frame.length, 1);
        if (frame.length < SMALL_FRAME_BYTES) return write(Buffer.concat([header, frame]));
        socket.write(header);
        write(frame);
      },
      whenRoom: whenRoomOn(socket),
      setPaused: (isPaused) => void (isPaused ? socket.pause() : socket.resume()),
      close: () => (socket.writableLength > MAX_MESSAGE_BYTES ? socket.destroy() : socket.destroySoon()),
    },
    handler,
  );
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = HEADER_BYTES;
  socket.on("data", (chunk) => {
    chunks.push(chunk);
    buffered += chunk.length;
    if (buffered < needed) return;
    let rest = Buffer.concat(chunks);
    for (needed = HEADER_BYTES; rest.length >= needed; needed = HEADER_BYTES) {
      if (rest[0] !== SOCKET_VERSION || rest.readUInt32BE(1) > MAX_MESSAGE_BYTES) {
        return peer.close("The command and the daemon are of different releases; restart the daemon.");
      }
      needed += rest.readUInt32BE(1);
      if (rest.length < needed) break;
      peer.receive(rest.subarray(HEADER_BYTES, needed));
      rest = rest.subarray(needed);
    }
    [chunks, buffered] = [[rest], rest.length];
  });
  for (const event of ["error", "end", "close"]) socket.on(event, () => peer.close(whenLost));
  return peer;
}
