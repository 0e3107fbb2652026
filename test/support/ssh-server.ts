// An SSH server on loopback that forwards to loopback, and hands each exec request to the test.
import { once } from "node:events";
import { connect } from "node:net";
import ssh2 from "ssh2";
import { generateKey } from "../../src/lab/router/index.ts";

/** As Cisco's does, it allows a connection one session channel. */
export async function startSshServer({ port = 0, hostKeys = [generateKey().private], exec, sftp } = {}) {
  const clients = new Set();
  const state = {
    logins: 0,
    refusals: 0,
    connections: 0,
    forwards: true,
    password: "hop-password",
    commands: [],
  };
  const server = new ssh2.Server({ hostKeys }, (client) => {
    let sessions = 0;
    state.connections++;
    clients.add(client);
    client.setNoDelay(true);
    client.on("error", () => {}).on("close", () => clients.delete(client));
    client.on("authentication", (login) => {
      if (login.method !== "password") return login.reject(["password"]);
      if (login.password === state.password) return (state.logins++, login.accept());
      state.refusals++;
      login.reject(["password"]);
    });
    client.on("tcpip", (accept, refuse, { destIP, destPort }) => {
      if (!state.forwards || destIP !== "127.0.0.1") return refuse();
      const socket = connect({ host: destIP, port: destPort, noDelay: true }).on("error", refuse);
      client.once("close", () => socket.destroy());
      socket.on("connect", () => {
        const channel = accept();
        socket.off("error", refuse).on("error", () => channel.close());
        channel
          .on("error", () => {})
          .pipe(socket)
          .pipe(channel);
      });
    });
    client.on("session", (accept) => {
      if (sessions++ > 0) return client.end();
      const session = accept();
      if (exec)
        session.on("exec", (start, _, { command }) => (state.commands.push(command), exec(start(), command)));
      if (sftp) session.on("sftp", (start) => sftp(start()));
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const drop = () => clients.forEach((client) => client.end());
  return Object.assign(state, {
    port: server.address().port,
    open: () => clients.size,
    drop,
    close: () => (drop(), new Promise((resolve) => server.close(resolve))),
  });
}

/** In a `describe`: starts servers that are closed after each test. */
export function useSshServers() {
  const servers = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));
  return (options) => startSshServer(options).then((server) => (servers.push(server), server));
}
