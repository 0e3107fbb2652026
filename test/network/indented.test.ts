import assert from "node:assert/strict";
import fc from "fast-check";
import { indentedSyntax, syntaxOf } from "../../src/network/config/indented/index.ts";
import { likeness } from "../../src/network/config/indented/likeness.ts";
import { Projection } from "../../src/network/config/indented/projection.ts";
import { parseConfig } from "../../src/network/config/indented/parse.ts";
import { commandsOf } from "../../src/network/config/indented/step.ts";
import { diffTrees } from "../../src/network/config/tree/diff.ts";
import { patchTree } from "../../src/network/config/tree/patch.ts";
import { printDiff } from "../../src/network/config/tree/print.ts";
import { RULES } from "../fuzz/subjects/config.ts";
import { script } from "../support/config-scripts.ts";

/** Lines are written with ";" between them. */
const text = (lines) => lines.replaceAll(";", "\n");
const diff = (from, to) => printDiff(diffTrees(from, to)).replaceAll("\n", ";");

function predict(platform, running, input) {
  const syntax = syntaxOf(RULES[platform]);
  const before = syntax.parse(text(running));
  return diff(before, syntax.predict(before, text(input), false));
}

function commands(platform, from, to) {
  const syntax = syntaxOf(RULES[platform]);
  return syntax.commands(syntax.parse(text(from)), syntax.parse(text(to))).join(";");
}

function typed(platform, running, input) {
  const projection = new Projection(parseConfig(text(running), RULES[platform]));
  return commandsOf(projection.load({ text: text(input), replace: false })).join(";");
}

describe("predicting a change to an indented config", () => {
  const GI1 = "interface GigabitEthernet1; description a; ip address 10.0.0.1 255.0.0.0";
  const TRUNK =
    "interface GigabitEthernet1; switchport trunk allowed vlan 2,3; switchport trunk allowed vlan add 9";
  const BARE = "ip access-list standard A; remark x; permit 10.0.0.1; deny   any";
  const ROUTE = "ip route 10.0.0.0 255.0.0.0 Null0 name x";
  const CERTIFICATE = "crypto pki certificate chain T; certificate ca 01;  AABB CCDD;  \tquit";
  const NXOS =
    "router bgp 1;  neighbor 10.0.0.2;    remote-as 2;    address-family ipv4 unicast;      route-map A in";
  // prettier-ignore
  const CASES = [
    ["abbreviations and spacing", "ios", GI1, "conf t\r;int gi 1\r;desc a;ip  add 10.0.0.1   255.0.0.0;no shut;end", ""],
    ["spaces in a description", "ios", "interface Loopback1; description a b", "int lo1;description a  b", " interface Loopback1;- description a b;+ description a  b"],
    ["a secondary address", "ios", GI1, "int gi1;ip address 10.1.0.1 255.0.0.0 secondary", " interface GigabitEthernet1;+ ip address 10.1.0.1 255.0.0.0 secondary"],
    ["a global line after a flat section", "ios", GI1, "int gi1;description a;ntp server x", "+ntp server x"],
    ["a trunk's VLANs as a set", "ios", TRUNK, "int gi1;switchport trunk allowed vlan 9,2-3;switchport trunk allowed vlan add 3", ""],
    ["a list shown without numbers", "ios", BARE, "no ip access-list standard A;ip access-list standard A;remark x;permit host 10.0.0.1;deny any", ""],
    ["the same entries in another order", "ios", BARE, "ip access-list standard A;no permit 10.0.0.1;permit 10.0.0.1", " ip access-list standard A;- deny   any;+ deny   any"],
    ["a numbered list lost with one entry", "ios", "access-list 1 permit a;access-list 1 permit b", "no access-list 1 permit a", "-access-list 1 permit a;-access-list 1 permit b"],
    ["the order of an unknown section", "ios", "policy-map P; class A; class B", "policy-map P; no class A; class A", " policy-map P;- class B;+ class B"],
    ["a known line that is absent", "ios", GI1, "no ntp server x;no username x;no interface lo9;no route-map X", ""],
    ["a negation that may turn a hidden default off", "ios", GI1, "no ip source-route", "+no ip source-route"],
    ["a VLAN, which may not be shown", "ios", GI1, "no vlan 10", "+no vlan 10"],
    ["a negation in another spelling", "ios", ROUTE, "no ip route 10.0.0.0 255.0.0.0 Null0 na x", `-${ROUTE}`],
    ["a line that exists, but in another section", "ios", "pseudowire-class G; encapsulation mpls;username x", "pseudowire-class G;username x", " pseudowire-class G;+ username x"],
    ["a list that is numbered again", "ios", "ip access-list standard A; 5 permit a; 6 permit b", "ip access-list resequence A 10 10;ip access-list standard A; no 20", " ip access-list standard A;- 5 permit a;- 6 permit b;+ 10 permit a"],
    ["a banner under another mark", "ios", "banner motd ^C;end;! x;^C", "banner motd #;end;! x;#", ""],
    ["a banner that names no kind", "ios", "banner motd ^C;hi;^C", "banner #;hi;#", ""],
    ["a certificate", "ios", CERTIFICATE, CERTIFICATE.replace("AABB", "AABC"), " crypto pki certificate chain T;- certificate ca 01;-  AABB CCDD;+ certificate ca 01;+  AABC CCDD"],
    ["nested modes typed flat", "nxos", NXOS, "router bgp 1;neighbor 10.0.0.2;address-family ipv4 unicast;route-map B in;remote-as 2", " router bgp 1;  neighbor 10.0.0.2;   address-family ipv4 unicast;-   route-map A in;+   route-map B in"],
    ["a port whose default is not known", "nxos", "interface Ethernet1/1", "int e1/1;no shutdown", " interface Ethernet1/1;+ no shutdown"],
    ["a default that another line turns off", "frr", "router bgp 1; no bgp default ipv4-unicast; neighbor a remote-as 2", "router bgp 1;neighbor a activate", " router bgp 1;+ address-family ipv4 unicast;+  neighbor a activate"],
  ];
  for (const [what, platform, running, input, diff] of CASES)
    it(`handles ${what} on ${platform}`, () => assert.equal(predict(platform, running, input), diff));

  it("refuses what is not config, by its line", () => {
    for (const line of ["end", "END", "do reload", "wr", "write memory", "reload in 5", "ntp \x1a"])
      assert.throws(
        () => predict("ios", "", `ntp server a;${line};ntp server b`),
        /line 2, .*Nothing was changed/,
      );
    assert.throws(() => predict("ios", "", "banner motd #;never closed"), /line 1: .*never closed/);
    const nxos = syntaxOf(RULES.nxos);
    assert.throws(() => nxos.predict(nxos.parse(""), "vlan 2 ; reload", false), /is not config/);
  });

  it("takes a line that looks like a command where the device's own config has it", () => {
    assert.equal(predict("ios", "odd thing; clear state", "odd thing; clear state"), "");
    assert.throws(() => predict("ios", "odd thing; clear state", "clear state"), /is not config/);
  });

  it("closes only an empty section at its exit", () => {
    const bfd = "odd; peer a; exit; !; peer b;  label x; exit;exit";
    assert.equal(predict("frr", bfd, bfd), "");
  });

  it("edits a list by entry when the text removes it and writes it again", () => {
    const running = "ip prefix-list A seq 5 permit 10.0.0.0/8;ip prefix-list A seq 10 permit 11.0.0.0/8";
    const again =
      "no ip prefix-list A;ip prefix-list A seq 5 permit 10.0.0.0/8;ip prefix-list A seq 15 deny 12.0.0.0/8";
    assert.equal(
      typed("frr", running, `${again};log syslog`),
      "ip prefix-list A seq 15 deny 12.0.0.0/8;no ip prefix-list A seq 10 permit 11.0.0.0/8;log syslog",
    );
  });
});

describe("the commands from one indented config to another", () => {
  const PEER = "router bgp 1; neighbor 10.0.0.2 remote-as 2";
  const policy = (name) =>
    `${PEER}; address-family ipv4 unicast;  neighbor 10.0.0.2 route-map ${name} in;route-map ${name} permit 10; set metric 1`;
  const trunk = (vlans) => `interface GigabitEthernet1; switchport trunk allowed vlan ${vlans}`;
  // prettier-ignore
  const CASES = [
    ["defines, switches and then deletes", "frr", policy("OLD"), policy("NEW"), "route-map NEW permit 10; set metric 1;router bgp 1; address-family ipv4 unicast;  neighbor 10.0.0.2 route-map NEW in;no route-map OLD permit 10"],
    ["adds a route before it removes one", "ios", "ip route 0.0.0.0 0.0.0.0 10.0.0.1", "ip route 0.0.0.0 0.0.0.0 10.0.0.2", "ip route 0.0.0.0 0.0.0.0 10.0.0.2;no ip route 0.0.0.0 0.0.0.0 10.0.0.1"],
    ["negates an address once, though it plans in several passes", "ios", "interface GigabitEthernet1; ip address 10.0.0.1 255.0.0.0;router bgp 1; neighbor 10.0.0.2 remote-as 2; neighbor 10.0.0.2 shutdown", "interface GigabitEthernet1; no ip address;router bgp 1", /^interface GigabitEthernet1; no ip address;router bgp 1;(?!.*address)/],
    ["overwrites a setting", "ios", "snmp-server location a", "snmp-server location b", "snmp-server location b"],
    ["edits a trunk's VLANs", "ios", trunk("10,20"), trunk("20,30"), "interface GigabitEthernet1; switchport trunk allowed vlan add 30; switchport trunk allowed vlan remove 10"],
    ["puts back one entry of a list", "ios", "ip access-list extended A; 10 permit tcp any any eq 22; 30 deny ip any any", "ip access-list extended A; 10 permit tcp any any eq 22; 20 permit icmp any any; 30 deny ip any any", "ip access-list extended A; 20 permit icmp any any"],
    ["removes a peer in one command", "frr", `${policy("M")}`, "router bgp 1;route-map M permit 10; set metric 1", /^router bgp 1; no neighbor 10.0.0.2[^;]*$/],
  ];
  for (const [what, platform, from, to, expected] of CASES)
    it(what, () =>
      (typeof expected === "string" ? assert.equal : assert.match)(commands(platform, from, to), expected),
    );

  describe("by a platform's rules", () => {
    const list = {
      match: "(?=.)(?<seq>\\d+)? ?(?<entry>(?:permit|deny) .+)?",
      step: 10,
      shown: "{seq} {entry}",
    };
    const renumber = [{ match: "acl (.+)", command: "renumber $1 {first} {step}" }];
    const syntax = indentedSyntax(
      {
        negation: "undo",
        max_line: 60,
        contexts: {
          top: {
            sets: ["vlan (?<numbers>[\\d,-]+)"],
            opens: [
              { match: "acl .+", context: "acl" },
              { match: "port .+", context: "port" },
              { match: "policy .+", context: "policy" },
            ],
          },
          acl: { lists: [{ ...list, renumber }] },
          port: {
            permanent: true,
            single: ["vrf|address"],
            effects: [{ match: "(?:no )?vrf.*", then: ["no address"] }],
          },
          policy: { ordered: true },
        },
      },
      "rules",
    );
    // prettier-ignore
    const CASES = [
      ["removes only the members of a set that go", "vlan 10,20,30,40-42", "vlan 10,20,30", "undo vlan 40-42"],
      ["types again what a line takes with it", "port 1; vrf A; address 1", "port 1; vrf B; address 1", "port 1; vrf B; address 1"],
      ["empties a section that cannot be removed", "port 1; speed 10", "", "port 1; undo speed 10"],
      ["inserts into a list that shows no numbers", "acl A; permit ssh; deny all", "acl A; permit ssh; permit web; deny all", "renumber A 10 10;acl A; 11 permit web;renumber A 10 10"],
      ["numbers a list again in place of taking entries out", "acl A; 10 permit ssh; 20 deny all", "acl A; 10 permit web; 20 permit ssh; 30 deny all", "renumber A 10 10;acl A; 1 permit web;renumber A 10 10"],
      ["keeps the order of an ordered section", "policy P; class B;  x", "policy P; class A; class B;  x", "policy P; class A; undo class B; class B;  x"],
    ];
    for (const [what, from, to, expected] of CASES)
      it(what, () =>
        assert.equal(syntax.commands(syntax.parse(text(from)), syntax.parse(text(to))).join(";"), expected),
      );

    it("spaces a list's numbers for its new entries, however long the list is", () => {
      const entries = (name, count) => Array.from({ length: count }, (_, at) => `permit ${name}${at}`);
      const acl = (...added) =>
        syntax.parse(["acl A", ...entries("a", 500), ...added, "deny all"].join("\n "));
      assert.equal(syntax.commands(acl(), acl(...entries("b", 9)))[0], "renumber A 10 10");
      const commands = syntax.commands(acl(), acl(...entries("b", 10)));
      assert.deepEqual([commands[0], commands.at(-2)], ["renumber A 20 20", " 10010 permit b9"]);
    });
  });

  it("are predicted to reach it, and print as what was read", () => {
    const syntax = syntaxOf(RULES.ios);
    const made = (root, lines) => syntax.parse(syntax.print(syntax.predict(root, lines, false)));
    const property = fc.property(script, script, (first, second) => {
      const from = made(syntax.parse("hostname r1\ninterface GigabitEthernet2\n no ip address\n"), first);
      const to = made(from, second);
      assert.equal(diff(to, syntax.parse(syntax.print(to))), "");
      assert.equal(diff(patchTree(to, to, from).root, from), "");
      assert.equal(diff(made(from, syntax.commands(from, to).join("\n")), to), "");
    });
    fc.assert(property, { seed: 3, numRuns: Number(process.env.RUNS ?? 150) });
  });
});

describe("taking back one change among others", () => {
  const { parse } = syntaxOf(RULES.ios);
  const undo = (before, after, now) => {
    const { root, conflicts } = patchTree(...[now, after, before].map((each) => parse(text(each))));
    return [diff(parse(text(now)), root), conflicts];
  };

  it("leaves the others' lines, and the section that holds them", () => {
    const after = "ntp server a;interface Loopback1; description ours";
    assert.deepEqual(undo("", after, `${after}; mtu 9000;ntp server b`), [
      "-ntp server a; interface Loopback1;- description ours",
      [],
    ]);
  });

  it("leaves a setting to which someone has given a third value, and says so", () => {
    const at = (place) => `snmp-server location ${place}`;
    assert.deepEqual(undo(at("a"), at("b"), at("c")), ["", [at("a")]]);
  });
});

describe("telling a stored line from another", () => {
  // prettier-ignore
  const CASES = [
    ["permit tcp any any eq 21", "permit tcp any any eq ftp", "like"],
    ["network 10.0.0.0/24 area 0", "network 10.0.0.0/24 area 0.0.0.0", "like"],
    ["set community 2:2 1:1", "set community 1:1 2:2", "like"],
    ["username u secret hunter2", "username u secret 9 $9$abc", "like"],
    ["tacacs-server key 0 hunter2", "tacacs-server key 7 0822455D0A16", "like"],
    ["permit ip 10.0.0.5 0.0.0.255 any", "permit ip 10.0.0.0 0.0.0.255 any", "like"],
    ["ip domain-name x.example", "ip domain name x.example", "like"],
    ["ntp source gi1", "ntp source GigabitEthernet1", "like"],
    ["description new", "description old", "loose"],
    ["network 10.0.0.0/24 area 2", "network 10.0.0.0/24 area 0.0.0.0", "unlike"],
    ["mtu 99999", "mtu 9216", "unlike"],
    ["ntp server 192.0.2.1", "ntp server 192.0.2.2", "unlike"],
    ["ntp source Loopback1", "ntp source Loopback2", "unlike"],
    ["ntp server a", "logging host a", "unlike"],
  ];
  for (const [line, stored, expected] of CASES)
    it(`finds "${stored}" ${expected} "${line}"`, () => assert.equal(likeness(line, stored), expected));
});
