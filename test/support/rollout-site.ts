// Six devices in three redundant pairs, and a module that records when each is changed.
import { existsSync, readFileSync } from "node:fs";
import { sharedSite } from "./site.ts";
import { until } from "./wait.ts";

export const IDS = ["r1", "r2", "r3", "r4", "r5", "r10"];

const WORK = `
  import { appendFileSync, existsSync } from "node:fs";
  import { __opts__, fn } from "brine";
  const dir = __opts__ => __opts__.root_dir + "/../";
  export const change = fn({ doc: "", params: { fail: "names?", hold: "names?" } }, async ({ fail = [], hold = [] }) => {
    const { id } = __opts__;
    appendFileSync(dir(__opts__) + "trace", "+" + id + " ");
    while (hold.includes(id) && !existsSync(dir(__opts__) + "release")) await new Promise((go) => setTimeout(go, 10));
    await new Promise(setImmediate);
    appendFileSync(dir(__opts__) + "trace", "-" + id + " ");
    return fail.includes(id) ? { result: false, comment: "% Invalid input" } : { result: true, diff: "+ntp server a" };
  });
`;

/** In a `describe`. The process is that of `host`, which is no part of `r*`. */
export function rolloutSite(files = {}) {
  const site = sharedSite({
    ids: ["host"],
    master: { gather_job_timeout: 20 },
    files: {
      "pillar/top.sls": "base: {host: [host], 'r*': [device], '*_master': [master]}",
      "pillar/host.sls": `proxy: {proxytype: deltaproxy, ids: [${IDS}]}`,
      "pillar/device.sls": `
        proxy: {proxytype: dummy}
        pair: {{ {'r1': 'a', 'r2': 'A', 'r3': 'b', 'r4': 'x, b'}.get(grains.id, 'c') }}
        {% if grains.id != 'r4' %}rack: 7{% endif %}
      `,
      "pillar/master.sls": "spines: r1,r2",
      "salt/_modules/work.ts": WORK,
      ...files,
    },
  });
  const trace = () => (existsSync(site.path("trace")) ? readFileSync(site.path("trace"), "utf8").trim() : "");
  before(() => Promise.all(IDS.map((id) => site.settled(id))));
  beforeEach(() => {
    site.write({ trace: "", release: "" });
    site.write({ release: null });
  });
  return {
    site,
    /** `+r1 -r1` for a change of r1 that began and ended. */
    trace,
    started: () => trace().match(/(?<=\+)\w+/g) ?? [],
    traced: (text) => until(`${text} in the trace`, () => trace().split(" ").includes(text)),
    release: () => site.write({ release: "" }),
  };
}
