// `slsutil.renderer` beside Jinja2. Each source is new, so both compile it each time.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { DIST, Site } from "../support/site.ts";
import { asFast, Peer } from "./peers.ts";
import { pillarOf, TEMPLATES } from "./port-templates.ts";
import { median, milliseconds } from "./support.ts";

/** Ports, and how many runs are timed after as many that are not. */
const SIZES = [
  [48, 101],
  [10_000, 7],
];
const JOBS = 7;
const DUMMY = { proxy: { proxytype: "dummy" } };

let sources = 0;
const fresh = (template) => `{# ${sources++} #}${template}`;
const digestOf = (text) => createHash("sha256").update(text).digest("hex");
const argumentsFor = (string) => ({ string, default_renderer: "jinja" });

/** As a job, on a minion in this process. */
async function timeBrine(minion, template) {
  let text;
  const before = process.cpuUsage();
  const ms = await milliseconds(
    async () => (text = await minion.call("slsutil.renderer", [], argumentsFor(template))),
  );
  const { user, system } = process.cpuUsage(before);
  return { ms, cpu: (user + system) / 1000, digest: digestOf(text) };
}

/** From the master's socket to a proxy and back. */
async function timeJob(site, template, digest) {
  const times = [];
  while (times.length < JOBS) {
    let text;
    const name = `${sources}.jinja`;
    site.write({ [`salt/${name}`]: fresh(template) });
    const typed = [`salt://${name}`, "default_renderer=jinja"];
    times.push(await milliseconds(async () => (text = await site.call("r1", "slsutil.renderer", ...typed))));
    assert.equal(digestOf(text), digest);
  }
  return median(times);
}

export async function measure() {
  const startPeer = Peer.find("jinja", ["jinja2"]);
  if (!startPeer) return [];
  // The built code, as users run it.
  const { startTestMinion } = await import(join(DIST, "testing.js"));
  const site = await Site.start({
    files: { "pillar/top.sls": "base:\n  r1: [ports]\n", "pillar/ports.sls": JSON.stringify(DUMMY) },
  });
  const peer = startPeer();
  const figures = [];
  let minion;
  try {
    minion = await startTestMinion({ fileRoot: site.path("pillar") });
    for (const [ports, runs] of SIZES) {
      const pillar = { ...DUMMY, ...pillarOf(ports) };
      site.write({ "pillar/ports.sls": `#!json\n${JSON.stringify(pillar)}` });
      await site.call("r1", "saltutil.refresh_pillar");
      await minion.setPillar(pillar);
      await peer.ask({ variables: { pillar } });
      for (const [name, template] of Object.entries(TEMPLATES)) {
        const [ours, theirs] = [[], []];
        while (ours.length < 2 * runs) {
          const source = fresh(template);
          theirs.push(await peer.ask({ template: source }));
          ours.push(await timeBrine(minion, source));
          assert.equal(ours.at(-1).digest, theirs.at(-1).digest);
        }
        const both = (key) => [ours, theirs].map((all) => median(all.slice(runs).map((run) => run[key])));
        const cpu = both("cpu").map((ms) => `${ms.toPrecision(3)} ms`);
        const job = await timeJob(site, template, theirs[0].digest);
        const more = `CPU ${cpu.join(" against ")}; the whole job through a master and a proxy ${job.toFixed(1)} ms`;
        figures.push(asFast(`the ${name} template, ${ports} ports`, 2, ...both("ms"), more));
      }
    }
    return figures;
  } finally {
    await Promise.all([peer.stop(), minion?.stop(), site.close()]);
  }
}
