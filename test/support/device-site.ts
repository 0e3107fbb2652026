// One packed proxy with lab routers, for the tests of what is shown of one device.
import { connect } from "../../src/lab/devices.ts";
import { startRouter } from "../../src/lab/router/index.ts";
import { apiSettings } from "./api.ts";
import { blockOf, LOGIN } from "./routers.ts";
import { Site } from "./site.ts";

/** As a glob it would match nothing. */
export const ODD_ID = "sw[1].lon";
export const SECRET = "s3cret-of-the-day";

const RULES = {
  admin: [".*", "@runner", "@wheel"],
  helpdesk: [{ r1: ["net.interfaces", "net.lldp"] }],
};
const SCHEDULE = { poll: { function: "test.echo", args: ["hi"], minutes: 5 } };

/** In a `describe`. r1 and r2 are cabled routers, and ODD_ID is a dummy. `setPillar` edits r1's, and refreshes nothing. */
export function deviceSite() {
  const lab = {};
  const pillar = (own) => {
    const blocks = {
      pack: { proxy: { proxytype: "deltaproxy", ids: ["r1", "r2", ODD_ID] } },
      r1: {
        proxy: blockOf(lab.r1),
        ntp: ["192.0.2.1"],
        snmp: { community: SECRET },
        schedule: SCHEDULE,
        ...own,
      },
      r2: { proxy: blockOf(lab.r2) },
      [ODD_ID]: { proxy: { proxytype: "dummy" } },
    };
    return { "pillar/common.sls": `{{ ${JSON.stringify(blocks)}[grains.id] | json }}\n` };
  };
  lab.setPillar = (own) => lab.site.write(pillar(own));
  before(async () => {
    for (const hostname of ["r1", "r2"]) lab[hostname] = await startRouter({ hostname, ...LOGIN });
    connect([lab.r1, lab.r2]);
    const settings = { master: await apiSettings(RULES), proxy: { proxy_retry_max_seconds: 1 } };
    lab.site = await Site.start({ ids: ["pack"], files: pillar(), ...settings });
    await Promise.all(["r1", "r2"].map((id) => lab.site.reaches(id, "up")));
  });
  after(() => Promise.all([lab.site, lab.r1, lab.r2].map((each) => each?.close())));
  return lab;
}
