import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { startEosRouter } from "../../src/lab/router/eos/index.ts";

const PYTHON = "/usr/bin/python3";
const SCRIPT = `
import sys, netmiko
switch = netmiko.ConnectHandler(device_type="arista_eos", host="127.0.0.1", port=int(sys.argv[1]), username="lab", password="pw", secret="sesame", fast_cli=True)
switch.enable()
switch.send_config_set(["interface Et2", "description from netmiko"])
switch.send_config_set(["vlan 7", "commit"], config_mode_command="configure session mine")
switch.save_config()
print(switch.send_command("show running-config"))
switch.disconnect()
`;

describe("the lab's EOS router", () => {
  it("is configured by Python's netmiko, directly and in a session", async function () {
    if (spawnSync(PYTHON, ["-c", "import netmiko"]).status !== 0) {
      console.log("Skipping the check with netmiko: python3-netmiko is not installed.");
      this.skip();
    }
    const router = await startEosRouter({
      hostname: "r3",
      username: "lab",
      password: "pw",
      enablePassword: "sesame",
    });
    try {
      const { stdout } = await promisify(execFile)(PYTHON, ["-c", SCRIPT, String(router.port)]);
      assert.match(stdout, /interface Ethernet2\n {3}description from netmiko\n!/);
      assert.deepEqual([router.eos.commits, router.eos.startup.has("vlan 7")], [1, true]);
    } finally {
      await router.close();
    }
  });
});
