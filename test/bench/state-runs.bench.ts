// Whole commands with default settings and output. ROUTERS sets how many routers there are.
import { Fleet } from "./fleet.ts";
import { busySeconds, median } from "./support.ts";

const ROUTERS = Number(process.env.ROUTERS ?? 300);
const ROUNDS = Number(process.env.RUNS ?? 3);

/** Each prints `n`, the pillar's edition, so a new edition gives every state a change. */
const IN_FILES = {
  ntp: "{% for last in [1, 2] %}\nntp server 192.0.{{ n }}.{{ last }}\n{% endfor %}\n",
  logging: "logging host 198.51.100.{{ n }}\n",
  port: `interface {{ 'Gigabit' if grains.os == 'ios' }}Ethernet2
 description {{ pillar.device.fqdn }} edition {{ n }}
`,
  loopback: `{% from 'masks.jinja' import host %}
interface Loopback{{ n }}
 ip address {{ host('10.' ~ n ~ pillar.device.loopback[6:]) }}
`,
  vlans: `{% for vlan in pillar.vlans.values() if vlan.id in [10, 20, 30] %}
vlan {{ vlan.id }}
 name {{ vlan.name }}-{{ n }}
{% endfor %}
`,
  prefixes: "ip prefix-list OWN seq {{ n * 10 }} permit 10.{{ n }}.0.0/16\n",
};
const INLINE = {
  location: "snmp-server location {{ pillar.device.location }}, edition {{ pillar.edition }}",
  contact: "snmp-server contact {{ pillar.edition }}.{{ pillar.device.contact }}",
  resolver: "ip name-server 203.0.113.{{ pillar.edition }}",
  route:
    "ip route 172.16.{{ pillar.edition }}.0{{ ' 255.255.255.0' if grains.os == 'ios' else '/24' }} Null0",
};

const state = (id, argument) => `${id}:\n  netconfig.managed:\n    - ${argument}\n`;
const FILES = {
  "salt/top.sls": "base:\n  'r*': [files, inline]\n",
  "salt/files.sls": Object.keys(IN_FILES)
    .map((id) => state(id, `template_name: salt://${id}.jinja`))
    .join(""),
  "salt/inline.sls": Object.entries(INLINE)
    .map(([id, text]) => state(id, `template_source: {% raw %}"${text}"{% endraw %}`))
    .join(""),
  "salt/masks.jinja":
    "{% macro host(ip) %}{{ ip }}{{ ' 255.255.255.255' if grains.os == 'ios' else '/32' }}{% endmacro %}\n",
  ...Object.fromEntries(
    Object.entries(IN_FILES).map(([id, text]) => [
      `salt/${id}.jinja`,
      `{% set n = pillar.edition %}\n${text}`,
    ]),
  ),
};

export function measure() {
  return Fleet.with(ROUTERS, async (fleet) => {
    fleet.site.write(FILES);
    await fleet.start();
    const pids = { ...fleet.pids, routers: fleet.labs[0].pid };
    const samples = { show: [], changed: [], unchanged: [] };
    const timed = async (what, words, each) => {
      const before = Object.values(pids).map(busySeconds);
      const seconds = (await fleet.command(words, each)) / 1000;
      samples[what].push([seconds, ...Object.values(pids).map((pid, at) => busySeconds(pid) - before[at])]);
    };
    const show = () => timed("show", ["net.cli", "show version"], /Cisco IOS Software|Arista /g);
    for (let round = 0; round < ROUNDS; round++) {
      fleet.edit();
      await show();
      await timed("changed", ["state.apply"], /^Succeeded: +10 \(changed=10\)$/gm);
      await show();
      await timed("unchanged", ["state.apply"], /^Succeeded: +10$/gm);
    }
    const middle = (what, at) => median(samples[what].map((sample) => sample[at]));
    const cost = (what) =>
      `${middle(what, 0).toFixed(2)} s (CPU: ${Object.keys(pids)
        .map((name, at) => `${name} ${middle(what, at + 1).toFixed(2)}`)
        .join(", ")})`;
    const figure = (what, mine, target) => ({
      what: `${what} on ${ROUTERS} routers, against show version`,
      value: middle(mine, 0) / middle("show", 0),
      unit: "times",
      target,
      detail: `${cost(mine)} against ${cost("show")}`,
    });
    return [
      figure("ten states that each make a change", "changed", 10),
      figure("the same again, unchanged", "unchanged", 3),
    ];
  });
}
