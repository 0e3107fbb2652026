// One site for all of the API's tests. Each part is in a file of its own.
import { apiSettings } from "../../support/api.ts";
import { sharedSite } from "../../support/site.ts";
import { accessTests } from "./access.ts";
import { clientTests } from "./client.ts";
import { commandTests } from "./commands.ts";
import { monitorTests } from "./monitor.ts";
import { openApiTests } from "./openapi.ts";
import { sessionTests } from "./sessions.ts";

const RULES = {
  admin: [".*", "@runner", "@wheel"],
  narrow: [{ r1: ["test.*"] }],
  named: [{ r1: ["test.cross_test"] }],
  mixed: [{ r1: [".*"] }, { hidden2: ["test.ping"] }],
  operator: [{ r1: ["test.ping"] }, "@salt", "@backup", "@drift", "@net", "@plan", "@event"],
  pinger: ["test.ping"],
  auditor: ["@jobs", { "@wheel": ["key.list_all"] }],
};

describe("the master over HTTP", () => {
  const site = sharedSite(async () => ({
    ids: ["r1", "hidden2"],
    files: { "pillar/common.sls": "proxy: {proxytype: dummy}\nmotto: open-sesame\n" },
    master: {
      ...(await apiSettings(RULES, { max_request_body_size: 65536 })),
      metrics: { port: 0 },
      log_level: "debug",
      nodegroups: { both: "L@r1,hidden2", sesame: "I@motto:open*" },
    },
  }));

  describe("commands", () => commandTests(site));
  describe("the OpenAPI document", () => openApiTests(site));
  describe("rules", () => accessTests(site));
  describe("brine/client", () => clientTests(site));
  describe("logins", () => sessionTests(site));
  describe("monitoring", () => monitorTests(site));
});
