// Every recorded getter case, through a real proxy over SSH. Junos is asked both by NETCONF and at its command line.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { assertResult, casesIn, recordedDevices } from "../support/recorded-device.ts";
import { sharedSite } from "../support/site.ts";

const ROOT = join(process.env.BRINE_SHARED ?? "", "devices", "getters");

/**
 * The Junos facts case records only its interfaces. The other replies are written here from the expected values, in
 * Junos's schema, so they check our reading of that schema and are not recordings.
 */
function unrecordedFacts({ hostname, model, os_version, serial_number, uptime }) {
  return {
    "get-software-information.xml": `<software-information><host-name>${hostname}</host-name>
      <product-model>${model.toLowerCase()}</product-model><package-information>
      <comment>JUNOS Software Release [${os_version}]</comment></package-information></software-information>`,
    "get-chassis-inventory.xml": `<chassis-inventory><chassis><serial-number>${serial_number}</serial-number></chassis></chassis-inventory>`,
    "get-system-uptime-information.xml": `<system-uptime-information><system-booted-time>
      <time-length junos:seconds="${uptime}"/></system-booted-time></system-uptime-information>`,
  };
}

describe("getters, on recorded output", () => {
  if (!process.env.BRINE_SHARED || !existsSync(ROOT))
    return void console.log("Skipping the recorded getters: set BRINE_SHARED to the folder of recordings.");
  const { devices, options } = recordedDevices(["ios", "nxos", "eos", "junos"]);
  const site = sharedSite(options);
  before(() => Promise.all(Object.keys(devices).map((id) => site.reaches(id, "up"))));

  for (const { os, fun, name, files } of casesIn(ROOT)) {
    for (const id of os === "junos" ? ["netconf", os] : [os]) {
      it(`${id} ${fun} ${name}`, async () => {
        const expected = JSON.parse(files["expected_result.json"]);
        devices[id].files =
          os === "junos" && fun === "net.facts" ? { ...unrecordedFacts(expected), ...files } : files;
        assertResult(await site.call(id, fun), { result: true, comment: "", out: expected });
      });
    }
  }
});
