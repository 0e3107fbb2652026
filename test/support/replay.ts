import { once } from "node:events";
import { createServer } from "node:net";
import ssh2 from "ssh2";
import type { ServerChannel } from "ssh2";
import { sharedHostKey } from "../../src/lab/router/host-key.ts";

export interface Script {
  /** All that is shown before the first key, in parts. A key moves on to the next part. */
  login: string[];
  /** The same for the reply to a line, with its echo and its prompt. `state` is the session's own, for the script to use. */
  reply(line: string, state: Record<string, unknown>): (string | Buffer)[];
  /** Answers a command that has no terminal, and may leave its channel open. */
  exec?(command: string, channel: ServerChannel): unknown;
  /** Cuts a text into packets. */
  packets?(bytes: Buffer): Buffer[];
  /** Each key is echoed as it is typed, so a reply lacks the line. */
  echoes?: boolean;
  /** Of what is typed. */
  encoding?: "utf8" | "latin1";
}

/** An SSH server on loopback that shows scripted text. `typed` gains each line, and each key between parts. */
export async function startReplay(script: Script) {
  const { login, reply, packets = (bytes) => [bytes], encoding = "utf8", echoes } = script;
  const typed: string[] = [];
  const sockets = new Set<{ destroy(): void }>();
  const serve = (channel) => {
    let [parts, line] = [[...login], ""];
    const state = {};
    let sending = Promise.resolve();
    const show = (text = parts.shift() ?? "") => {
      const pieces = packets(Buffer.from(text));
      sending = sending.then(async () => {
        for (const piece of pieces) {
          if (piece.length > 0 && channel.writable) channel.write(piece);
          await new Promise(setImmediate);
        }
      });
    };
    const take = (keys: string) => {
      if (echoes) show(keys.replace(/[\n\x16]/g, ""));
      for (const key of keys) {
        if (parts.length > 0) typed.push(key);
        else if (key !== "\n" && key !== "\x04") {
          line += key;
          continue;
        } else {
          typed.push(key === "\n" ? line : key);
          [parts, line] = [[...reply(typed.at(-1)!, state)], ""];
        }
        show();
      }
    };
    // A line editor shows a line only when it has answered the one before.
    channel.on("data", (bytes) =>
      bytes
        .toString(encoding)
        .split(/(?<=\n)/)
        .forEach(take),
    );
    show();
  };
  const ssh = new ssh2.Server({ hostKeys: [sharedHostKey()] }, (client) => {
    client.on("error", () => {});
    client.on("authentication", (auth) =>
      auth.method === "password" ? auth.accept() : auth.reject(["password"]),
    );
    client.on("session", (accept) =>
      accept()
        .on("pty", (allow) => allow?.())
        .on("exec", (allow, refuse, { command }) => {
          typed.push(command);
          if (script.exec) script.exec(command, allow());
          else refuse();
        })
        .on("shell", (allow) => serve(allow())),
    );
  });
  const listener = createServer(
    { noDelay: true },
    (socket) => (sockets.add(socket), ssh.injectSocket(socket)),
  );
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return {
    port: (listener.address() as { port: number }).port,
    typed,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(listener.close(), "close");
    },
  };
}

/** Packets of 1 to `longest` bytes, the same for the same seed. */
export function randomPackets(seed: number, longest: number): (bytes: Buffer) => Buffer[] {
  return (bytes) => {
    const pieces = [];
    for (let at = 0; at < bytes.length; at += pieces.at(-1).length) {
      seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0;
      pieces.push(bytes.subarray(at, at + 1 + ((seed >>> 8) % longest)));
    }
    return pieces;
  };
}
