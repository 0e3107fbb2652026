import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import type { Mapping } from "../../src/data/value.ts";
import { parsePrompt } from "../../src/device/cli/reading.ts";
import { readGrains } from "../../src/device/grains.ts";
import { parsePlatform } from "../../src/device/definition.ts";
import { loadYaml } from "../../src/render/yaml/load.ts";
import { findPlatform } from "../../src/device/platform.ts";
import { packagePath } from "../../src/package.ts";

describe("platforms", () => {
  it("are found by name or alias, and parsed once", () => {
    assert.equal(findPlatform("cisco_xe"), findPlatform("ios"));
    assert.throws(() => findPlatform("../ios"), {
      name: "ConfigError",
      message: /names known are .*frr.*cisco_ios/,
    });
  });

  it("name the key of a fault in their file", () => {
    const text = readFileSync(packagePath("proxies/platforms/frr/platform.yaml"), "utf8");
    const broken = (from: string, to: string) => () => parsePlatform("x", loadYaml(text.replace(from, to), "x.yaml"), "x.yaml");
    assert.throws(broken("probe:", "prob:"), /x\.yaml: prob is not one of/);
    assert.throws(broken("{hostname}#", "#"), /modes:privileged:prompt must have \{hostname\}/);
    assert.throws(broken("{hostname}#", "{hostname}(#"), /modes:privileged:prompt is not a pattern/);
  });

  it("tell IOS's modes apart", () => {
    const modes = {
      "r1-lab#": "privileged",
      "leaf1(maint-mode)#": "privileged",
      "leaf1(maint-mode)(config)#": "config",
      "r1(config-if)#": "config",
      "r1(dhcp-config)#": "config",
      "r1>": "user",
      "######": undefined,
      "Entry #": undefined,
    };
    for (const [text, mode] of Object.entries(modes)) {
      assert.equal(parsePrompt(findPlatform("ios"), text)?.mode.name, mode, text);
    }
  });
});

describe("IOS grains", () => {
  const TABLE = [
    "Interface              IP-Address      OK? Method Status                Protocol",
    "Vlan1                  unassigned      YES NVRAM  administratively down down",
    "TwentyFiveGigE1/0/1.100 10.0.0.1       YES manual up                    up",
    "GigabitEthernet0/0/0.40unassigned      NO  unset  up                    up",
  ].join("\n");
  const grainsOf = (...version: string[]): Promise<Mapping> =>
    readGrains(findPlatform("ios"), async (command) => ({
      output: command === "show version" ? version.join("\n") : TABLE,
    }));

  it("are read from classic IOS", async () => {
    const grains = await grainsOf(
      "Cisco Internetwork Operating System Software",
      "IOS (tm) C2600 Software (C2600-I-M), Version 12.3(26), RELEASE SOFTWARE (fc2)",
      "old1 uptime is 1 year, 1 minute",
      "cisco 2611XM (MPC860P) processor (revision 0x100) with 60416K/5120K bytes of memory.",
      "Processor board ID JAD0000AAAA (1234567)",
    );
    assert.deepEqual(grains, {
      os: "ios",
      vendor: "Cisco",
      version: "C2600 Software (C2600-I-M), Version 12.3(26), RELEASE SOFTWARE (fc2)",
      model: "2611XM",
      serial: "JAD0000AAAA",
      hostname: "old1",
      uptime: 31_536_060,
      interfaces: ["Vlan1", "TwentyFiveGigE1/0/1.100", "GigabitEthernet0/0/0.40"],
    });
  });

  it("give any uptime in seconds", async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(51), fc.nat(6), fc.nat(59), async (weeks, days, minutes) => {
        const uptime = `r1 uptime is ${weeks} weeks, ${days} day${days === 1 ? "" : "s"}, ${minutes} minutes`;
        const grains = await grainsOf("Cisco IOS Software [Dublin], X Software (X), Version 17.12.1", uptime);
        assert.equal(grains.uptime, ((weeks * 7 + days) * 1440 + minutes) * 60);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("are refused from another system's output", async () => {
    await assert.rejects(
      grainsOf("Cisco IOS XR Software, Version 7.5.2", "r1 uptime is 1 day"),
      /found no version/,
    );
  });
});
