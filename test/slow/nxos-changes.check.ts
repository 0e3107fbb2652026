// Changes to a scripted NX-OS, through a master, a proxy and SSH.
import assert from "node:assert/strict";
import { ciscoSite, nxosDevice } from "../support/cisco-site.ts";

const [E1, E2] = [1, 2].map((port) => `interface Ethernet1/${port}`);
const ROUTED = `${E1}; no switchport; ip address 10.0.0.1/24; no shutdown`;
const BGP = "feature bgp;router bgp 65000; neighbor 10.0.0.2;  remote-as 65001;  address-family ipv4 unicast";
const ACL = "ip access-list A; 10 permit tcp any any eq 22; 20 permit tcp any any eq ftp; 30 deny ip any any";

// prettier-ignore
describe("a change to NX-OS", () => {
  const n1 = ciscoSite(nxosDevice);
  const nexus = () => n1.device.nexus;

  describe("goes on past a notice, and passes it on", () => {
    it("of an edge port", async () => assert.match((await n1.roundTrip(`${E1}; spanning-tree port type edge`)).comment, /Use with CAUTION/));

    it("of addresses that a VRF removes", async () => {
      n1.given(`vrf context A;${ROUTED}`);
      assert.match((await n1.roundTrip(`${E1}; vrf member A; ip address 10.0.0.1/24`)).comment, /Deleted all L3 config/);
    });

    for (const [lines, words] of [
      ["feature bgp", "LAN_ENTERPRISE_SERVICES_PKG license not installed. bgp feature will be shutdown after grace period of approximately 120 day(s)"],
      [`${E1}; mtu 9216`, "% Warning: the MTU must match at the peer"],
      ["ntp server 192.0.2.1 use-vrf A", "% VRF A does not exist yet, so the server cannot be reached"],
    ])
      it(`that no rule knows: ${words}`, async () => {
        n1.says(lines.split(";").at(-1).trim(), words, lines);
        assert.ok((await n1.load(lines)).comment.includes(words));
      });
  });

  describe("stops at a refusal, and is undone", () => {
    for (const [what, given, lines, words] of [
      ["of a sequence number", ACL, "ip access-list A; 10 permit udp any any", "Duplicate sequence number"],
      ["of a password", "", "username eve password short role network-operator", "Wrong Password, Reason:"],
      ["of a channel's member", ROUTED, `${E1}; channel-group 5 mode active`, "port not compatible"],
      ["of a feature that is off", "", "router ospf 1", "Invalid command"],
      ["of a port that is not there", "", "interface Ethernet1/9; description x", "Invalid range"],
    ])
      it(what, () => (n1.given(given), n1.isUndone(lines, words)));

    for (const [given, lines, words] of [
      ["", `${E1}; ip access-group NONE in`, "Cannot apply non-existing acl policy to interface"],
      ["", "logging console 7", "Baud rate of console should be at least 38400 to increase logging level"],
      [ROUTED, `${E1}; ip address 192.0.2.16/24`, "% IP address is configured/resolved as the next hop of a static route"],
      ["feature lacp", "no feature lacp", "Service is in use"],
      ["", "vlan 4000; name far", "VLANs 3968-4095 are reserved for internal use"],
    ])
      it(`that no rule knows: ${words}`, () => {
        n1.given(given);
        n1.says(lines.startsWith("vlan") ? "vlan 4000" : lines.split(";").at(-1).trim(), words);
        return n1.isUndone(lines, words);
      });
  });

  describe("succeeds", () => {
    it("where the save ends at its first line", () => ((nexus().savesQuietly = true), n1.roundTrip("feature lldp")));
    it("with a feature set", () => n1.roundTrip("install feature-set fex"));
    it("with a bar in a description", () => n1.roundTrip(`${E1}; description a | b > c`));

    it("with a list that is given whole, for one new entry", async () => {
      n1.given(ACL);
      assert.equal((await n1.roundTrip(`${ACL}; 25 deny udp any any`)).typed, "ip access-list A;25 deny udp any any");
    });

    it("where a removal is already so", async () => {
      n1.given(ACL);
      await n1.load("ip access-list A; no 40; 50 deny udp any any");
    });
  });

  describe("is undone", () => {
    for (const [what, given, lines, undo] of [
      ["by the one VLAN", "vlan 10,20,30", "vlan 40", "no vlan 40"],
      ["by the one entry", ACL, "ip access-list A; no 20", "ip access-list A;20 permit tcp any any eq ftp"],
      ["by the one VLAN of a trunk", `${E1}; switchport trunk allowed vlan 10,20`, `${E1}; switchport trunk allowed vlan add 40`, `${E1};switchport trunk allowed vlan remove 40`],
      ["with the old route before the new one goes", "ip route 0.0.0.0/0 10.0.0.1", "ip route 0.0.0.0/0 10.0.0.2;no ip route 0.0.0.0/0 10.0.0.1", "ip route 0.0.0.0/0 10.0.0.1;no ip route 0.0.0.0/0 10.0.0.2"],
    ])
      it(what, async () => (n1.given(given), assert.equal((await n1.roundTrip(lines)).undo, undo)));

    it("with a key overwritten and never unset", async () => {
      n1.given("feature tacacs+;tacacs-server key old-key");
      assert.match((await n1.roundTrip("tacacs-server key new-key")).undo, /^tacacs-server key 7 \S+$/);
    });

    it("with a port's state", async () => {
      const before = n1.given(ROUTED);
      await n1.load(`${E1}; shutdown;${E2}; shutdown`);
      await n1.call("net.rollback");
      assert.equal(n1.running(), before);
    });
  });

  describe("shows in a dry run", () => {
    for (const [what, given, lines, diff] of [
      ["all of BGP with its feature", BGP, "no feature bgp", /-router bgp 65000;- neighbor 10.0.0.2/],
      ["the address that a VRF takes", `vrf context A;${ROUTED}`, `${E1}; vrf member A`, /- ip address 10.0.0.1\/24/],
      ["each port of a range, in shorthand", `${E1}; switchport trunk allowed vlan 10`, "int e1/1-2;sw tr al vl 40", /- switchport trunk allowed vlan 10;.*Ethernet1\/2;\+/],
    ])
      it(what, async () => {
        n1.given(given);
        assert.match(await n1.diff(lines), diff);
        assert.equal(n1.typed(), "");
        await n1.roundTrip(lines.replace("sw tr al vl", "switchport trunk allowed vlan"));
      });
  });

  describe("settles", () => {
    it("at once on respellings and defaults", async () => {
      n1.given(`${ACL};vlan 10,20,30;ntp server 192.0.2.1`);
      assert.equal(await n1.diff(`vlan 20;ntp server 192.0.2.1;no feature ospf;ip access-list A; 20 permit tcp any any eq 21;${E1}; mtu 1500; switchport mode access`), "");
    });

    it("on a clear password", () => n1.roundTrip("username eve password Zq7wvLk2x role network-operator"));
    it("on a port that is up by default", () => n1.roundTrip(`${E1}; description a; no shutdown`));
  });

  describe("that replaces the config", () => {
    const renamed = () => n1.given(`route-map OLD permit 10; set local-preference 5;${BGP};   route-map OLD in`).replaceAll("OLD", "NEW");
    const sorted = (text) => text.split("\n").sort();

    it("uses the device's own command, and leaves no file", async () => {
      const wanted = renamed();
      const { after, commands } = await n1.roundTrip(wanted, "replace=True");
      assert.deepEqual([sorted(after), nexus().files.size], [sorted(wanted), 0]);
      assert.match(commands.join(), /^configure replace bootflash:\S+$/);
    });

    for (const [what, lack] of Object.entries({
      "no Tcl": { lacks: /^tclsh/ },
      "no such command": { lacks: /^configure replace/ },
      "no room": { freeBytes: 10 },
      "a file that is damaged": { damage: (text) => text.replace("65001", "65002") },
    }))
      it(`defines, switches and then deletes on a device with ${what}`, async () => {
        const wanted = renamed();
        Object.assign(nexus(), lack);
        const { after, typed } = await n1.roundTrip(wanted, "replace=True");
        assert.deepEqual([sorted(after), nexus().files.size], [sorted(wanted), 0]);
        assert.match(typed, /route-map NEW permit 10;.*route-map NEW in;.*no route-map OLD/);
      });

    it("puts back a backup", async () => {
      const before = n1.given(BGP);
      await n1.call("net.backup");
      n1.device.configure("no feature bgp\nvlan 77");
      await n1.call("net.restore", "version=-1");
      assert.equal((await n1.call("net.backup")).out.changed, false);
      assert.deepEqual([n1.running(), n1.device.startup()], [before, before]);
    });
  });

  describe("under the device's timer", () => {
    it("is saved once it is confirmed, and gone once it is cancelled", async () => {
      const before = n1.running();
      await n1.call("net.cancel_commit", (await n1.load("ntp server 192.0.2.1", "revert_in=5m")).commit_id);
      assert.equal(n1.running(), before);
      const { commit_id } = await n1.load("ntp server 192.0.2.1", "revert_in=5m");
      assert.equal(n1.device.startup(), before);
      await n1.call("net.confirm_commit", commit_id);
      assert.deepEqual([/ntp server/.test(n1.device.startup()), nexus().checkpoint], [true, undefined]);
    });

    it("lets the next push through once the device has reverted it", async () => {
      const { commit_id } = await n1.load("ntp server 192.0.2.1", "revert_in=5m");
      nexus().expire();
      await n1.load("ntp server 192.0.2.2");
      assert.match((await n1.fails("net.confirm_commit", commit_id)).comment, /reverted|Unable to find/);
    });

    for (const lacks of [/^tclsh/, /^configure replace/, /^dir/])
      it(`changes nothing on a device without ${lacks.source.slice(1)}`, async () => {
        const before = n1.running();
        nexus().lacks = lacks;
        assert.match((await n1.refused("ntp server 192.0.2.1", "revert_in=5m")).comment, /revert_in[^]*Nothing was changed/);
        assert.equal(n1.running(), before);
      });
  });
});
