// Changes to the lab's IOS switch, through a master, a proxy and SSH.
import assert from "node:assert/strict";
import { ciscoSite, iosDevice } from "../support/cisco-site.ts";

const [P1, P2, P3] = [1, 2, 3].map((port) => `interface GigabitEthernet1/0/${port}`);
const UPLINK = "interface GigabitEthernet0/0";
const VRF = "vrf definition A; address-family ipv4";
const BGP = "router bgp 65000; neighbor 192.0.2.2 remote-as 65001";
const ACL = "ip access-list extended VTY";
const evens = (from, count) => Array.from({ length: count }, (_, at) => from + 2 * at).join(",");

// prettier-ignore
describe("a change to IOS", () => {
  const r1 = ciscoSite(() => iosDevice({ switchPorts: 4 }));
  const faults = () => r1.device.router.faults;

  describe("goes on past a notice, and passes it on", () => {
    for (const [what, given, lines, words] of [
      ["of portfast", "", `${P1}; spanning-tree portfast`, "Portfast has been configured"],
      ["of a new access VLAN", "", `${P1}; switchport mode access; switchport access vlan 30`, "Creating vlan 30"],
      ["of addresses that a VRF removes", VRF, "interface Loopback0; vrf forwarding A", "address(es) removed"],
      ["of a new port channel", "", `${P1}; channel-group 5 mode active`, "Creating a port-channel"],
      ["of a /31", "", "interface Vlan9; ip address 10.0.0.0 255.255.255.254", "use /31 mask"],
      ["of an overlap on a port that is shut", "", "interface Vlan9; shutdown; ip address 203.0.113.2 255.255.255.252", "overlaps with"],
      ["of a weak password", "", "username eve password 0 Zq7wvLk2x", "type 0 password"],
      ["of an old command", "", "tacacs-server host 192.0.2.9", "deprecated soon"],
      ["of the spanning tree's mode", "", "spanning-tree mode mst", "can disrupt"],
      ["of portfast by default", "", "spanning-tree portfast default", "by default on all"],
      ["of a VTP domain", "", "vtp domain LAB", "Changing VTP domain name"],
      ["of a port that is reset", `${P1}; description a; switchport mode trunk`, `default ${P1}`, "set to default"],
    ])
      it(what, async () => {
        r1.given(given);
        const { comment } = await r1.roundTrip(lines);
        assert.ok(comment.includes(words), comment);
      });

    for (const [lines, words] of [
      ["router ospf 1; router-id 192.0.2.7", '% OSPF: Reload or use "clear ip ospf process" command, for this to take effect'],
      ["router ospf 1; auto-cost reference-bandwidth 10000", "% OSPF: Reference bandwidth is changed.\n        Please ensure reference bandwidth is consistent across all routers."],
      ["ip ssh time-out 30", "Please create RSA keys to enable SSH (and of atleast 768 bits for SSH v2)."],
      [`${P1}; speed 100`, "% Duplex will not be set until speed is set to non-auto value"],
      [`${P1}; ip access-group A in`, "%Error: no such list yet, all traffic is permitted"],
      ["ip domain name other.example", "% Keys cannot be renamed, and must be generated again"],
    ])
      it(`that no rule knows: ${words.split("\n")[0]}`, async () => {
        r1.says(lines.split(";").at(-1).trim(), words, lines);
        assert.ok((await r1.load(lines)).comment.includes(words.split("\n")[0]));
        assert.ok(r1.device.startup().includes(lines.split(";").at(-1)));
      });

    it("on a line that the config never shows", async () => {
      r1.given("vtp mode server");
      r1.says("name users", "VLAN 50 modified:\n    Name: users");
      assert.deepEqual((await r1.load("vlan 50; name users")).unverified, ["vlan 50", "name users"]);
    });

    it("on a line that takes effect at the next reload", async () => {
      r1.says("sdm prefer routing", "Changes to the running SDM preferences have been stored, but cannot take effect\nuntil the next reload.");
      assert.deepEqual((await r1.load("sdm prefer routing")).unverified, ["sdm prefer routing"]);
    });

    it("on each port of a template, with few reads", async () => {
      const { counts } = Object.assign(r1.device.router, { counts: { reads: 0, sectionReads: 0, saves: 0, configLines: 0 } });
      await r1.load([P1, P2, P3].map((port, at) => `${port}; switchport access vlan 3${at}; spanning-tree portfast`).join(";"));
      assert.deepEqual([counts.reads, counts.saves], [2, 1]);
    });
  });

  describe("stops at a refusal, and is undone", () => {
    for (const [what, given, lines, words] of [
      ["of an overlapping address", "", "interface Loopback5; ip address 203.0.113.2 255.255.255.252", "overlaps with GigabitEthernet0/0"],
      ["of a port that would bring an overlap up", "interface Vlan9; shutdown; ip address 203.0.113.2 255.255.255.252", "interface Vlan9; no shutdown", "incorrect IP address assignment"],
      ["that comes on leaving the mode", "vtp mode server", "vlan 2000; name far", "Failed to create VLANs"],
      ["that comes at an exit", "vtp mode server", "vlan 2000;exit", "Failed to create VLANs"],
      ["in the plain words of a VTP client", "vtp mode client", "vlan 50; name users", "not allowed when device is in CLIENT mode"],
      ["of an unknown VRF", "", "interface Loopback0; vrf forwarding B", "VRF B not configured"],
      ["of an unknown policy", "", `${P1}; service-policy input NONE`, "policy map NONE not configured"],
      ["of an unknown class", "", "policy-map P; class NONE;  bandwidth 100", "class map NONE not configured"],
      ["of an address with no tag", "", `${UPLINK}.5; ip address 10.0.0.1 255.0.0.0`, "only allowed if"],
      ["of a removal", "interface Loopback0; ip address 10.0.0.1 255.0.0.0 secondary", "interface Loopback0; no ip address 198.51.100.1 255.255.255.255", "Must delete secondary"],
      ["of a port's removal", "", `no ${P1}`, "not permitted"],
      ["of a host name", "", "hostname a!b", "illegal characters"],
      ["of a second BGP process", BGP, "router bgp 65009; neighbor 192.0.2.3 remote-as 1", "already running"],
      ["of a peer that is not there", BGP, "router bgp 65000; neighbor 192.0.2.3 description x", "remote-as"],
    ])
      it(what, () => (r1.given(given), r1.isUndone(lines, words)));

    for (const [given, lines, words] of [
      ["", `${P1}; power inline static`, "Power is not available on this port"],
      ["", `${P1}; storm-control broadcast level 5`, "Storm control on this port belongs to its channel"],
      [`${P1}; speed 100`, `${P1}; speed 1000`, "Speed is fixed by the transceiver"],
      [`${P1}; mtu 9000`, `${P1}; mtu 1500`, "% Interface GigabitEthernet1/0/1 does not support user settable mtu."],
      ["ip nat pool P 10.0.0.1 10.0.0.9 prefix-length 24", "no ip nat pool P", "%Pool P in use, cannot destroy"],
      ["class-map match-all C", "no class-map C", "% Class-map C is being used"],
      ["", "ip route 10.0.0.0 255.0.0.0 203.0.113.1", "%Invalid next hop address (it's this router)"],
      ["", "enable secret short-one", "% Password too short - must be at least 12 characters. Password not configured."],
      ["username eve secret Rk5mwPd3e", "username eve secret Vb9sxJg6a", "Password does not meet the policy"],
      ["", "snmp-server user eve G v3 auth sha Hn4tuYb8c", "%Error in Authentication password"],
      [`${P1}; description a`, `default ${P1}`, "% Port is busy"],
      ["", "router ospf 1", "IP routing not enabled"],
      ["vtp mode server", "no vlan 50", "%VLAN 50 is the management VLAN and cannot be deleted"],
      ["", `${P1}; no cdp enable`, "% CDP is not supported on this interface, or for this encapsulation"],
    ])
      it(`that no rule knows: ${words.split("\n")[0]}`, () => {
        r1.given(given);
        r1.says(lines.split(";").at(-1).trim(), words);
        return r1.isUndone(lines, words.split("\n")[0]);
      });

    it("but for a VLAN that no config shows, when only its name is refused", async () => {
      const before = r1.given("vtp mode server");
      r1.says("name users", "VLAN #50 and #60 have an identical name: users\nAPPLY VLAN changes failed.");
      const { comment, undone } = await r1.refused("ntp server 192.0.2.1;vlan 50; name users;ntp server 192.0.2.2");
      assert.match(comment, /identical name[^]*may remain:\n {2}vlan 50$/);
      assert.doesNotMatch(r1.typed(), /192\.0\.2\.2\b/);
      assert.deepEqual([r1.running(), undone], [before, null]);
    });

    it("where the device cannot be read from configuration mode", async () => {
      faults().deny = /^do /;
      await r1.isUndone("interface Loopback5; ip address 203.0.113.2 255.255.255.252", "overlaps with");
      await r1.roundTrip(`${P1}; spanning-tree portfast; description after;${P2}; switchport access vlan 30`);
    });

    it("of a line that is ignored without a word", async () => {
      const before = r1.given();
      faults().ignore = /^(ip route|shutdown|snmp)/;
      for (const lines of ["ip route 10.0.0.0 255.0.0.0 Null0", `${P1}; shutdown`, "snmp-server community some-word RO"])
        assert.match((await r1.refused(`ntp server 192.0.2.1;${lines}`)).comment, /contradicts/);
      assert.equal(r1.running(), before);
    });
  });

  describe("sends a line that is needed", () => {
    it("to remove a community that is stored as type 7", async () => {
      r1.given("snmp-server community 7 RO");
      r1.device.router.config.running.set("snmp-server community 7 0822455D0A16 RO", new Map());
      r1.device.reply("no snmp-server community cisco", () => (r1.device.router.config.running.delete("snmp-server community 7 0822455D0A16 RO"), ""));
      assert.match((await r1.load("no snmp-server community cisco")).diff, /^-snmp-server community 7/);
    });

    for (const [what, given, lines, shown] of [
      ["for a server that is named with its family", "ntp server ip a.example", "ntp server ip b.example", /ip a.example\n.*ip b.example/],
      ["though a macro has it", "macro name M;ntp server 192.0.2.1;@", "ntp server 192.0.2.1", /@[^]*^ntp server 192.0.2.1/m],
      ["though a banner has it", "banner motd #;ntp server 192.0.2.1;#", "ntp server 192.0.2.1", /\^C[^]*\^C[^]*^ntp server 192.0.2.1/m],
      ["for a route with another tag", "ip route 10.0.0.0 255.0.0.0 192.0.2.1 tag 1", "ip route 10.0.0.0 255.0.0.0 192.0.2.1 tag 2", /tag 2/],
      ["to remove a network by another spelling of its area", "router ospf 1; network 10.0.0.0 0.0.0.255 area 0", "router ospf 1; no network 10.0.0.0 0.0.0.255 area 0.0.0.0", /router ospf 1\n!/],
      ["to remove a log host by its old spelling", "logging host 192.0.2.5", "no logging 192.0.2.5", /^(?![^]*192.0.2.5)/],
      ["for a name in another case", `${P1}; description up`, `${P1}; description UP`, /UP/],
    ])
      it(what, async () => (r1.given(given), assert.match((await r1.roundTrip(lines)).after, shown)));
  });

  describe("succeeds", () => {
    it("where the save asks before it overwrites another release's config", async () => {
      faults().upgraded = true;
      await r1.roundTrip("ntp server 192.0.2.1");
    });

    it("where a removal is already so", async () => {
      r1.given("ntp server a.example");
      assert.match((await r1.load("no ntp server 192.0.2.9;no ntp server b.example;ntp server 192.0.2.1")).diff, /^\+ntp server 192.0.2.1$/);
    });

    it("with the answers that it is given, and withdraws the line without them", async () => {
      faults().askOn = /^lldp run/;
      await r1.isUndone("lldp run", "Are you sure?");
      await r1.load("lldp run", 'answers={"Are you sure": "y"}');
      assert.match(r1.running(), /^lldp run/m);
    });

    for (const [what, lines, shown] of [
      ["with a question mark in an expression", "ip as-path access-list 1 permit ^65000(_65001)?$", "(_65001)?$"],
      ["with a question mark and a bar in a description", `${P1}; description a | b, or c?`, "a | b, or c?"],
      ["with a macro", "macro name M;switchport mode access;description $d;@", "description $d\n@"],
      ["with a banner that looks like commands", "banner login #;% Invalid input;end;reload;#", "end\nreload"],
      ["with a setting that begins like another", "no logging console guaranteed;logging console critical", "no logging console guaranteed"],
      ["with aliases and privileges", "alias exec wr copy run start;privilege exec level 5 show running-config", "level 5 show"],
    ])
      it(what, async () => assert.ok((await r1.roundTrip(lines)).after.includes(shown)));
  });

  describe("past the line buffer", () => {
    it("splits a trunk's VLANs, and so does its undo", async () => {
      r1.given(`${P1}; switchport trunk allowed vlan ${evens(2000, 40)}; switchport trunk allowed vlan add ${evens(2100, 40)}`);
      const { after } = await r1.roundTrip(`${P1}; switchport trunk allowed vlan ${evens(1100, 80)}`);
      assert.equal(after.match(/(?<=allowed vlan (add )?)\d.*/g).join(), evens(1100, 80));
    });

    it("splits a list of VLANs", async () => {
      assert.match((await r1.roundTrip(`vlan ${evens(1100, 80)};ip dhcp snooping vlan ${evens(1100, 80)}`)).after, /1258/);
    });

    it("refuses any other line before it types one", async () => {
      assert.match((await r1.refused(`ntp server 192.0.2.1;snmp-server location ${"x".repeat(240)}`)).comment, /261 characters/);
      assert.equal(r1.typed(), "");
    });
  });

  describe("is undone", () => {
    const undoOf = async (given, lines) => (r1.given(given), (await r1.roundTrip(lines)).undo);
    const DEFAULT = "ip route 0.0.0.0 0.0.0.0";

    for (const [what, given, lines, undo] of [
      ["with the old route before the new one goes", `${DEFAULT} 192.0.2.1`, `${DEFAULT} 192.0.2.2;no ${DEFAULT} 192.0.2.1`, `${DEFAULT} 192.0.2.1;no ${DEFAULT} 192.0.2.2`],
      ["with the peer switched back before its list goes", `ip prefix-list OLD permit 10.0.0.0/8;${BGP}; neighbor 192.0.2.2 prefix-list OLD in`, "ip prefix-list NEW permit 10.0.0.0/9;router bgp 65000; neighbor 192.0.2.2 prefix-list NEW in", "router bgp 65000;neighbor 192.0.2.2 prefix-list OLD in;no ip prefix-list NEW"],
      ["with a key overwritten and never unset", "tacacs-server key old-key;tacacs server T; key old-key", "tacacs-server key new-key;tacacs server T; key new-key", "tacacs-server key old-key;tacacs server T;key old-key"],
      ["by the one VLAN", "vlan 10,20,30", "vlan 40", "no vlan 40"],
      ["by the one VLAN of the spanning tree", "spanning-tree vlan 10,20 priority 4096", "spanning-tree vlan 40 priority 4096", "no spanning-tree vlan 40 priority"],
      ["by the one snooped VLAN", "ip dhcp snooping vlan 10,20", "ip dhcp snooping vlan 40", "no ip dhcp snooping vlan 40"],
      ["by the one VLAN of a trunk", `${P1}; switchport trunk allowed vlan 10,20`, `${P1}; switchport trunk allowed vlan add 40`, `${P1};switchport trunk allowed vlan remove 40`],
      ["by the one entry of an access list", `${ACL}; permit tcp any any eq 22; permit icmp any any; deny ip any any`, `${ACL}; no 20`, `${ACL};20 permit icmp any any`],
      ["with an expression typed again", "ip as-path access-list 1 permit ^1(_2)?$", "no ip as-path access-list 1", "ip as-path access-list 1 permit ^1(_2)?$"],
      ["within an address family", `${BGP}; address-family ipv4`, "router bgp 65000; address-family ipv4;  network 10.0.0.0", "router bgp 65000;address-family ipv4;no network 10.0.0.0"],
      ["on a port channel, and never on its members", `${P1}; switchport trunk allowed vlan 10; channel-group 1 mode active`, "interface Port-channel1; switchport mode trunk; switchport trunk allowed vlan add 20", "interface Port-channel1;switchport trunk allowed vlan remove 20;no switchport mode"],
      ["within terminal lines that it split", "", "line vty 5 10; exec-timeout 5 0", "line vty 5 10;exec-timeout 10 0"],
    ])
      it(what, async () => assert.equal(await undoOf(given, lines), undo));

    it("with the address that a VRF took", () => undoOf(VRF, "interface Loopback0; vrf forwarding A; ip address 10.0.0.1 255.0.0.0"));
    it("with all of BGP", () => undoOf(`${BGP}; neighbor G peer-group; neighbor G remote-as 2; neighbor 192.0.2.4 peer-group G; network 10.0.0.0`, "no router bgp 65000"));
    it("with a port's layer", () => undoOf(`${P1}; switchport mode trunk`, `${P1}; no switchport; ip address 10.0.0.1 255.0.0.0`));
    it("with a port channel's members", () => undoOf(`${P1}; channel-group 1 mode active;${P2}; channel-group 1 mode active`, "no interface Port-channel1"));
    it("with what a port channel gave its members", () => undoOf(`${P1}; channel-group 1 mode active`, "interface Port-channel1; switchport mode trunk"));
    it("with an account's level", () => undoOf("username eve secret Zq7wvLk2x", "username eve privilege 5"));
    it("with all that one line set", () => {
      r1.says("switchport host", "switchport mode will be set to access", `${P1}; switchport mode access; spanning-tree portfast`);
      return r1.roundTrip(`${P1}; switchport host`);
    });
    it("with an account", () => undoOf("username eve privilege 5 secret Zq7wvLk2x", "no username eve"));
    it("with the passwords that it encrypted", () => undoOf("tacacs-server key old-key;line vty 0 4; password vty-word", "service password-encryption"));
  });

  describe("shows in a dry run", () => {
    for (const [what, given, lines, diff] of [
      ["the address that a VRF takes", VRF, "interface Loopback0; vrf forwarding A", /^- ip address 198.51.100.1/m],
      ["a group's members", "router bgp 1; neighbor G peer-group; neighbor G remote-as 2; neighbor 192.0.2.4 peer-group G", "router bgp 1; no neighbor G peer-group", /^- neighbor 192.0.2.4 peer-group/m],
      ["the old key", "tacacs-server key old-key", "tacacs-server key new-key", /^-tacacs-server key .*\n\+tacacs-server key/],
      ["a route's old distance", "ip route 10.0.0.0 255.0.0.0 192.0.2.1 5", "ip route 10.0.0.0 255.0.0.0 192.0.2.1 9", /^-.* 5\n\+.* 9$/],
      ["what shorthand replaces", `${P1}; switchport trunk allowed vlan 10`, "int gi1/0/1;sw tr al vl 40", /- switchport trunk allowed vlan 10\n\+ switchport trunk allowed vlan 40/],
      ["each port of a range", `${P1}; description a`, "interface range Gi1/0/1 - 2; description b", /0\/1\n- description a\n\+ description b\n.*0\/2\n\+ description b/],
      ["each group of terminal lines", "line vty 5 15; exec-timeout 5 0", "line vty 0 15; exec-timeout 5 0", /^ line vty 0 4\n\+ exec-timeout 5 0$/],
      ["the lines that a routed port loses", `${P1}; switchport mode trunk`, `${P1}; no switchport`, /^- switchport mode trunk/m],
      ["the new port channel", "", `${P1}; channel-group 3 mode on`, /^\+interface Port-channel3/m],
      ["what a port channel gives its members", `${P1}; switchport trunk allowed vlan 10; channel-group 1 mode active`, "interface Port-channel1; switchport trunk allowed vlan 20", /0\/1\n- switchport trunk allowed vlan 10/],
    ])
      it(what, async () => {
        r1.given(given);
        const predicted = (await r1.load(lines, "test=True")).diff;
        assert.match(predicted, diff);
        assert.equal(r1.typed(), "");
        const removed = (text) => text.match(/^-(?! address-family).*/gm)?.sort();
        assert.deepEqual(removed((await r1.roundTrip(lines)).diff), removed(predicted));
      });
  });

  describe("settles", () => {
    for (const [what, given, lines] of [
      ["a port by its number", `${ACL}; permit tcp any any eq ftp`, `${ACL}; permit tcp any any eq 21`],
      ["a VLAN that is in a list", "vlan 10,20,30", "vlan 20"],
      ["a default", "", `${P1}; mtu 1500; no shutdown; speed auto; switchport access vlan 1`],
      ["a process that is gone", "", "no router ospf 1"],
    ])
      it(`at once: ${what}`, async () => {
        r1.given(given);
        assert.equal((await r1.load(lines)).already_configured, true);
        assert.equal(r1.typed(), "");
      });

    for (const [what, given, lines] of [
      ["clear passwords", "service password-encryption", "username eve secret Zq7wvLk2x;enable secret enable-word;tacacs-server key the-key;line vty 0 4; password vty-word;ntp authentication-key 1 md5 ntp-word"],
      ["a password beside the account's level", "username eve privilege 5 secret Rk5mwPd3e", "username eve secret Vb9sxJg6a"],
      ["the default level", "", "username eve privilege 1 secret Vb9sxJg6a"],
      ["communities in another order", "", "route-map A permit 10; set community 2:2 1:1"],
      ["a removed process", "router ospf 1; network 10.0.0.0 0.0.0.255 area 0", "no router ospf 1"],
      ["a level with decimals", "", `${P1}; storm-control broadcast level 5`],
      ["a zone with minutes", "", "clock timezone CET 1"],
      ["options in another order", "", "ntp server 192.0.2.1 source lo0 prefer version 4"],
      ["a community's default right", "", "snmp-server community public-word"],
      ["a class's default kind", "", "class-map C; match dscp ef"],
      ["the root of a spanning tree", "", "spanning-tree vlan 10 root primary"],
      ["a network with host bits", "", "ip prefix-list A permit 10.0.0.1/8;ip access-list standard S; permit 10.0.0.1 0.0.0.255"],
      ["an IPv6 address", "", "interface Loopback0; ipv6 address 2001:db8:0::a/128"],
      ["a log host's default port", "", "logging host 192.0.2.5 transport udp port 514"],
      ["a list that is removed and written again", `${ACL}; permit tcp any any eq 22; deny ip any any`, `no ${ACL};${ACL}; permit tcp any any eq 22; permit icmp any any; deny ip any any`],
      ["a numbered list that is shown as a section", "", "access-list 5 remark a;access-list 5 permit host 10.0.0.1;access-list 5 deny any log"],
      ["an entry for such a list", "access-list 101 permit tcp any any eq 22", "access-list 101 permit tcp any any eq 80"],
      ["such a list that is written again", "access-list 5 permit 10.0.0.1;access-list 5 deny any", "no access-list 5;access-list 5 permit 10.0.0.1;access-list 5 permit 10.0.0.2;access-list 5 deny any"],
    ])
      it(`after one push: ${what}`, () => (r1.given(given), r1.roundTrip(lines)));
  });

  describe("that gives a whole numbered list, with one new entry", () => {
    const list = (middle = "") => `${ACL}; remark ssh; remark --; 10 permit tcp any any eq 22;${middle} remark --; 30 deny ip any any`;

    it("types only that entry", async () => {
      r1.given(list());
      const { typed, after } = await r1.roundTrip(list(" 15 permit udp any any eq 123;"));
      assert.equal(typed, `${ACL};15 permit udp any any eq 123`);
      assert.equal(after.match(/remark/g).length, 3);
    });

    it("keeps each remark with its entry, however close the numbers are", async () => {
      const close = (middle = "") => `${ACL}; remark a; 1 permit tcp any any;${middle} remark b; 4 permit udp any any; remark a; 5 deny ip any any`;
      const before = r1.given(close());
      assert.equal(await r1.diff(close(" remark new; 2 permit icmp any any;")), ` ${ACL};+ remark new;+ 2 permit icmp any any`);
      assert.equal((await r1.roundTrip(close(" remark new; 2 permit icmp any any;"))).undo, `${ACL};no 2;no remark new`);
      assert.equal(r1.running(), before);
    });

    for (const [what, old, wanted] of [
      ["an entry that moves with its remark", "remark a; 20 permit tcp any any; 30 deny udp any any", "30 deny udp any any; remark a; 45 permit tcp any any"],
      ["a remark that moves to another entry", "remark a; 20 permit tcp any any; 30 deny udp any any", "20 permit tcp any any; remark a; 30 deny udp any any"],
      ["the same where the list is numbered again", "remark a; 10 permit tcp any any; 20 deny udp any any; 30 permit ip any any", "20 deny udp any any; remark a; 25 permit tcp any any; 30 permit ip any any"],
    ])
      it(`writes a list again in one round, with ${what}`, async () => {
        const intended = r1.given(`${ACL}; ${wanted}`);
        const before = r1.given(`${ACL}; ${old}`);
        const { after, comment, typed } = await r1.roundTrip(`no ${ACL};${ACL}; ${wanted}`);
        assert.deepEqual([after, r1.running()], [intended, before]);
        assert.doesNotMatch(comment, /order|also removed/);
        assert.equal(typed.split(ACL).length, 2, typed);
      });

    it("takes back an entry whose remark another has too", async () => {
      const before = r1.given(list());
      await r1.roundTrip(`${ACL}; remark --; 15 permit udp any any eq 123`);
      assert.equal(r1.running(), before);
    });

    it("does the same for a prefix list, and comes out of the section before it", async () => {
      const entry = (number) => `ip prefix-list P seq ${number} permit 10.${number}.0.0/16`;
      r1.given(entry(5));
      const { typed } = await r1.roundTrip(`${P1}; description a;${entry(5)};${entry(10)};${entry(10)}`);
      assert.deepEqual(typed.match(/seq \d+/g), ["seq 10"]);
    });

    it("types an entry again that the text has removed", async () => {
      r1.given(list());
      await r1.roundTrip(`${ACL}; no 30; 20 permit icmp any any; 30 deny ip any any`);
    });

    it("says in a dry run that the entry's number is in use", async () => {
      r1.given(list());
      const commentOn = async (lines) => (await r1.load(lines, "test=True")).comment;
      assert.match(await commentOn(`${ACL}; 10 permit udp any any`), /another has their number.*\s+10 permit udp/);
      assert.doesNotMatch(await commentOn(`${ACL}; no 10; 10 permit udp any any`), /their number/);
    });
  });

  describe("that replaces the config", () => {
    const OLD = `route-map OLD permit 10; set metric 5;${BGP}; neighbor 192.0.2.2 route-map OLD in;ntp server 192.0.2.1;banner motd #;a [b] $c "d"?;#`;
    const renamed = () => r1.given(OLD).replaceAll("OLD", "NEW").replace("ntp server 192.0.2.1\n!\n", "");

    it("uses the device's own command, and leaves no file", async () => {
      const wanted = renamed();
      const { after, commands } = await r1.roundTrip(wanted, "replace=True");
      assert.deepEqual([after, r1.device.router.flash.size], [wanted, 0]);
      assert.match(commands.join(), /^configure replace flash:\S+ force$/);
    });

    for (const [what, lack] of Object.entries({
      "no Tcl": { noTcl: true },
      "no flash": { flash: "missing" },
      "a full flash": { flash: "full" },
      "no right to replace": { deny: /^configure replace/ },
      "none of the helping commands": { deny: /^(do |dir|tclsh|verify|more|delete|show archive|configure (replace|terminal lock))/ },
    }))
      it(`defines, switches and then deletes on a device with ${what}`, async () => {
        const wanted = renamed();
        Object.assign(faults(), lack);
        const { after, typed } = await r1.roundTrip(wanted, "replace=True");
        assert.deepEqual([after, r1.device.router.flash.size], [wanted, 0]);
        assert.match(typed, /route-map NEW permit 10;.*route-map NEW in;.*no route-map OLD/);
      });

    it("brings up a new interface that starts shut", async () => {
      const wanted = r1.running().replace(/^end/m, "interface Vlan9\n ip address 10.9.0.1 255.255.255.0\nend");
      faults().noTcl = true;
      faults().onConfigLine = (line) => line.includes("10.9.0.1") && r1.device.configure("interface Vlan9\n shutdown");
      await r1.load(wanted, "replace=True");
      assert.doesNotMatch(r1.running(), /shutdown/);
    });

    it("moves an address from an interface that goes", async () => {
      const wanted = r1.given("interface Loopback5; ip address 10.0.0.1 255.255.255.0").replace("Loopback5", "Loopback6");
      faults().noTcl = true;
      assert.equal((await r1.roundTrip(wanted, "replace=True")).after, wanted);
    });

    it("puts back a backup", async () => {
      const before = r1.given(OLD);
      await r1.call("net.backup");
      r1.device.configure("no router bgp 65000\nvlan 77\nlogging host 192.0.2.5");
      assert.match((await r1.call("net.restore", "version=-1", "test=True")).diff, /^-vlan 77/m);
      await r1.call("net.restore", "version=-1");
      assert.deepEqual([r1.running(), r1.device.startup()], [before, before]);
    });
  });

  describe("under the device's timer", () => {
    const ARCHIVE = "archive; path flash:old";

    it("is saved once it is confirmed, and gone once it is cancelled", async () => {
      const before = r1.given(ARCHIVE);
      for (const flags of [[], ["replace=True"]]) {
        const { commit_id } = await r1.load(before.replace(/^end/m, "ntp server 192.0.2.1\nend"), "revert_in=5m", ...flags);
        assert.deepEqual([r1.device.router.config.minutesToRevert, r1.device.startup()], [5, before]);
        await r1.call("net.cancel_commit", commit_id);
        assert.equal(r1.running(), before);
      }
      await r1.call("net.confirm_commit", (await r1.load("ntp server 192.0.2.1", "revert_in=5m")).commit_id);
      assert.match(r1.device.startup(), /ntp server/);
    });

    it("fails if the timer cuts it in two, and leaves no part", async () => {
      const before = r1.given(ARCHIVE);
      faults().onConfigLine = (line) => line === "ntp server 192.0.2.3" && r1.device.router.config.revert();
      const { comment } = await r1.refused([1, 2, 3, 4].map((host) => `ntp server 192.0.2.${host}`).join(";"), "revert_in=1m");
      assert.match(comment, /timer ran out/);
      assert.deepEqual([r1.running(), r1.device.startup()], [before, before]);
    });

    it("stops before the timer runs out, and leaves no part", async function () {
      this.timeout(120_000);
      const before = r1.given(ARCHIVE);
      faults().lineDelayMs = 2000;
      const { comment } = await r1.refused(Array.from({ length: 36 }, (_, at) => `ntp server 192.0.2.${at + 1}`).join(";"), "revert_in=1m");
      assert.match(comment, /takes longer than revert_in/);
      assert.deepEqual([r1.running(), r1.device.startup(), r1.device.router.config.timer], [before, before, undefined]);
    });

    it("is held where the device cannot show its timer", async () => {
      r1.given(ARCHIVE);
      faults().deny = /^show archive/;
      await r1.call("net.confirm_commit", (await r1.load("ntp server 192.0.2.1", "revert_in=5m")).commit_id);
      assert.match(r1.device.startup(), /ntp server/);
      assert.equal(r1.device.router.config.timer, undefined);
    });

    it("is refused without an archive, before a line is typed", async () => {
      assert.match((await r1.refused("ntp server 192.0.2.1", "revert_in=5m")).comment, /needs "archive" with "path"/);
      assert.equal(r1.typed(), "");
    });
  });
});

// prettier-ignore
describe("a change to an IOS that shows no sequence numbers", () => {
  const r1 = ciscoSite(() => iosDevice({ classicAcls: true }));
  const ENTRIES = ["permit tcp any any eq 22", "permit icmp any any", "deny ip any any log"];

  it("puts an entry of a named list back in its place, and never removes the first", async () => {
    const before = r1.given(`${ACL};${ENTRIES.join(";")}`);
    const { undo } = await r1.roundTrip(`${ACL}; no ${ENTRIES[1]}`);
    assert.doesNotMatch(undo, /no (10|permit tcp|ip access-list)/);
    assert.equal(r1.running(), before);
  });

  it("adds an entry to a list that is given whole, with the numbers that it hides", async () => {
    r1.given(`${ACL}; 10 ${ENTRIES[0]}; 20 ${ENTRIES[2]}`);
    const { after } = await r1.roundTrip(`${ACL}; 10 ${ENTRIES[0]}; 15 ${ENTRIES[1]}; 20 ${ENTRIES[2]}`);
    assert.match(after, /eq 22\n permit icmp any any\n deny /);
  });

  it("takes one entry out of a numbered list", async () => {
    r1.given(`access-list 101 ${ENTRIES[0]}`);
    assert.doesNotMatch((await r1.roundTrip(`access-list 101 ${ENTRIES[1]}`)).undo, /no access-list/);
  });

  it("finds entries that were typed in a section, and are shown as lines", async () => {
    const before = r1.given("access-list 5 permit 10.0.0.1");
    await r1.load("ip access-list standard 5; permit 10.0.0.1; permit 10.0.0.2;ip access-list standard 6; permit any");
    assert.match(r1.running(), /access-list 5 permit 10.0.0.2\n(!\n)?access-list 6 permit any/);
    await r1.call("net.rollback");
    assert.equal(r1.running(), before);
  });

  it("shows that a numbered list goes whole with one entry", async () => {
    r1.given(ENTRIES.map((entry) => `access-list 101 ${entry}`).join(";"));
    assert.equal((await r1.diff(`no access-list 101 ${ENTRIES[1]}`)).match(/-access-list/g).length, 3);
  });
});
