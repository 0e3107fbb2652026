// A stand-in for NetBox's list of devices.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const common = { platform: { id: 1, slug: "demo" }, primary_ip: { address: "127.0.0.1/8" } };

createServer((_, response) => {
  const results = JSON.parse(readFileSync("devices.json", "utf8")).map((each) => ({ ...common, ...each }));
  response.end(JSON.stringify({ count: results.length, next: null, results }));
}).listen(8642, "127.0.0.1");
