import assert from "node:assert/strict";
import { once } from "node:events";
import ssh2 from "ssh2";
import { generateKey } from "../../src/lab/router/index.ts";
import { dialTcp, negotiate } from "../../src/transport/ssh/connection.ts";

describe("a later key exchange", () => {
  it("offers each session's own algorithms, whatever other sessions offered", async () => {
    const clients = [];
    const server = new ssh2.Server({ hostKeys: [generateKey().private] }, (client) => {
      clients.push(client.on("error", () => {}).on("authentication", (attempt) => attempt.accept()));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const ciphers = ["aes128-ctr", "aes256-ctr", "aes128-ctr"];
    const connections = [];
    try {
      for (const cipher of ciphers) {
        const target = { host: "127.0.0.1", port: server.address().port, algorithms: { cipher: [cipher] } };
        const nextMethod = () => ({ type: "none", username: "lab" });
        const settings = { username: "lab", keyTypes: [], verify: async () => {}, nextMethod };
        connections.push(await negotiate(target, dialTcp(target), settings));
      }
      const agreed = connections.map(({ client }) => once(client, "handshake"));
      for (const client of clients) client.rekey();
      assert.deepEqual(
        (await Promise.all(agreed)).map(([{ cs }]) => cs.cipher),
        ciphers,
      );
    } finally {
      await Promise.all(connections.map((each) => each.close()));
      server.close();
    }
  });
});
