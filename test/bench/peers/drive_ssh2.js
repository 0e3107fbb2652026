// The least that a Node program can do for the same requests: ssh2, and a wait for "#". It checks and stores nothing.
import { createInterface } from "node:readline";
import ssh2 from "ssh2";

const LOGINS_AT_ONCE = 100;
const sessions = new Map();

function logIn({ port }) {
  return new Promise((resolve, reject) => {
    const client = new ssh2.Client().on("error", reject);
    const open = (error, shell) => {
      if (error) return reject(error);
      let [reply, answer] = ["", () => resolve(send)];
      const send = (line) => new Promise((done) => ((answer = done), shell.write(`${line}\n`)));
      shell.on("data", (bytes) => {
        if (!(reply += bytes).endsWith("#")) return;
        answer(reply);
        reply = "";
      });
    };
    client.on("ready", () => client.shell(open));
    client.connect({ host: "127.0.0.1", port, username: "lab", password: "lab-password" });
    client.setNoDelay();
  });
}

for await (const line of createInterface(process.stdin)) {
  const routers = JSON.parse(line);
  const began = performance.now();
  const waiting = routers.filter(({ port }) => !sessions.has(port));
  const logInNext = async () => {
    for (let router; (router = waiting.pop());) {
      sessions.set(router.port, await logIn(router));
      await sessions.get(router.port)("terminal length 0");
    }
  };
  await Promise.all(Array.from({ length: LOGINS_AT_ONCE }, logInNext));
  const answers = await Promise.all(routers.map(({ port }) => sessions.get(port)("show version")));
  const right = answers.filter((each) => /Cisco IOS|Arista/.test(each)).length;
  console.log(JSON.stringify({ ms: performance.now() - began, right }));
}
