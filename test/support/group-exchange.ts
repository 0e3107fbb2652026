// A device that offers only group exchange, with an 8192-bit prime. It hangs up once the client has answered that.
import { getDiffieHellman } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/** `sent` gains the number of each SSH message that a client sends. */
export async function startGroupExchange() {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const field = (data) => Buffer.concat([uint32(data.length), Buffer.from(data)]);
  const packet = (...parts) => {
    const payload = Buffer.concat(parts);
    const padding = 16 - ((payload.length + 5) % 8);
    return field(Buffer.concat([Buffer.of(padding), payload, Buffer.alloc(padding)]));
  };
  const twice = ["aes256-ctr", "hmac-sha2-256", "none", ""].flatMap((name) => [name, name]);
  const offer = ["diffie-hellman-group-exchange-sha256", "ssh-ed25519", ...twice].map(field);
  const prime = Buffer.concat([Buffer.of(0), getDiffieHellman("modp18").getPrime()]);
  const sent = [];
  const device = createServer((socket) => {
    let unread = Buffer.alloc(0);
    socket.on("error", () => {}).write("SSH-2.0-old\r\n");
    socket.write(packet(Buffer.of(20), Buffer.alloc(16), ...offer, Buffer.alloc(5)));
    socket.on("data", (bytes) => {
      unread = Buffer.concat([unread, bytes]);
      if (unread[0] === "S".charCodeAt(0)) unread = unread.subarray(unread.indexOf("\n") + 1);
      while (unread.length > 4 && unread.length >= 4 + unread.readUInt32BE(0)) {
        sent.push(unread[5]);
        if (unread[5] === 34) socket.write(packet(Buffer.of(31), field(prime), field([2])));
        if (unread[5] === 32) socket.destroy();
        unread = unread.subarray(4 + unread.readUInt32BE(0));
      }
    });
  });
  await once(device.listen(0, "127.0.0.1"), "listening");
  return { device, sent };
}
