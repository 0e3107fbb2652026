// A process of the lab's routers: `routers.ts FIRST COUNT`. It sends their ports. Then it takes faults by
// host name, and answers each such message with the count of logins.
import { startDevice } from "../../src/lab/devices.ts";

const [first, count] = process.argv.slice(2).map(Number);
const routers = [];
for (let number = first; number < first + count; number++)
  routers.push(await startDevice(number, "lab-password", []));

process.on("disconnect", () => process.exit());
process.on("message", (faults) => {
  for (const router of routers) router.faults = faults[router.hostname] ?? router.faults;
  process.send(routers.reduce((sum, { logins }) => sum + logins, 0));
});
process.send(routers.map((router) => ({ port: router.port, platform: "eos" in router ? "eos" : "ios" })));
