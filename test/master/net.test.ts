import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { Access } from "../../src/master/frontends/api/access.ts";
import { principalOf } from "../../src/master/frontends/api/sessions.ts";
import { apiSettings } from "../support/api.ts";
import { cdp, got, lldp, refused, withStandIns } from "../support/stand-ins.ts";
import { workbook } from "../support/workbook.ts";

const PC = "00:1C:73:AA:BB:0C";
const SERVER = "00:1C:73:00:53:64";
const HIDDEN = "00:1C:73:00:00:01";
const SW2 = "02:00:00:00:00:02";
const learnt = (...rows) => got(rows.map(([mac, port]) => ({ mac, interface: port, vlan: 10 })));
const PHONE = { remote_system_enable_capab: ["bridge", "telephone"] };

/** sw1 hangs off the core by a port channel whose members neither names, and sw2 by one whose members both do. */
const FLEET = {
  core: {
    grains: { hostname: "CORE-1", serial: "FOC1" },
    "net.lldp": got({
      Ethernet1: [lldp("sw1.example.net", "Gi1/0/49")],
      Ethernet2: [lldp("sw1.example.net", "Gi1/0/50")],
      Ethernet3: [
        lldp("", "523", {
          remote_chassis_id: "0200.0000.0002",
          remote_port_description: "ge-0/0/1.0",
          parent_interface: "Port-Channel2",
        }),
      ],
      Ethernet4: [lldp("isp.example.org", "xe-0/0/0")],
      Ethernet10: [lldp("sw1.example.net", "Gi1/0/7")],
    }),
    "net.mac": learnt([PC, "Po1"], [SERVER, "Po2"], [HIDDEN, "Et4"]),
    "net.arp": got([{ mac: PC, ip: "10.0.0.7", interface: "Vlan10" }]),
  },
  sw1: {
    "net.lldp": got({
      "Gi1/0/49": [lldp("CORE-1.example.net", "Ethernet1")],
      "Gi1/0/50": [lldp("CORE-1.example.net", "Ethernet2")],
      "Gi1/0/5": [lldp("SEP01.example.net", "01:P1", PHONE)],
    }),
    "net.cdp": got({
      "GigabitEthernet1/0/49": [cdp("renamed(FOC1)", "Eth1")],
      "GigabitEthernet1/0/5": [cdp("SEP01", "Port 1", { remote_system_capab: ["telephone"] })],
    }),
    "net.mac": learnt([PC, "Gi1/0/5"], ["00:1C:73:00:00:09", "Gi1/0/5"], [SERVER, "Po1"], [HIDDEN, "Po1"]),
  },
  sw2: {
    "net.lldp": got({
      "ge-0/0/1": [lldp("core", "Et3", { parent_interface: "ae0" })],
      "ge-0/0/9": [
        lldp("db1", SERVER, {
          remote_port_description: "eth0",
          remote_system_description: "Ubuntu 24.04 Linux",
        }),
      ],
    }),
    "net.mac": learnt([PC, "ae0.0"], [SERVER, "ge-0/0/9.0"], [HIDDEN, "ae0.0"]),
    "net.interfaces": got({ em0: { mac_address: SW2 } }),
  },
};
const CABLES = [
  "core,Et1,sw1,GigabitEthernet1/0/49",
  "sw1,Gi1/0/50,CORE-1,Ethernet2",
  "core,Ethernet3,sw2,ge-0/0/1",
  "core,Ethernet4,isp,xe-0/0/0",
  "core,Ethernet10,sw1,Gi1/0/7",
  "db1,eth0,sw2,ge-0/0/9",
];
const HEADER = "device,interface,neighbor,neighbor_interface";

describe("the net runners, on a network of switches", () => {
  let fleet, site;
  before(async () => {
    const rules = { noc: [{ "@runner": ["net.topology"] }, { "sw*": ["net.lldp"] }] };
    ({ site } = fleet = await withStandIns({ master: await apiSettings(rules) }));
  });
  beforeEach(() => fleet.add(FLEET, { inMine: true }));
  after(() => fleet.close());

  describe("net.find", () => {
    const places = (rows) =>
      rows.map((row) => `${row.device} ${row.interface} ${row.uplink} ${row.neighbor}`.trim());
    const found = async (text) => places((await site.runner("net.find", text)).return.mac ?? []);
    const AT_PHONE = ["sw1 Gi1/0/5 false SEP01.example.net", "core Po1 true", "sw2 ae0.0 true core"];

    it("takes part of a MAC in any notation, and puts the edge port first, behind a phone too", async () => {
      for (const text of [
        PC,
        "bb0c",
        "BB:0C",
        "aa-bb-0c",
        "73aa.bb0c",
        "aa.bb0c",
        "0:1c:73:aa",
        "aa:bb:c",
        "3aab",
      ])
        assert.deepEqual(await found(text), AT_PHONE, text);
      for (const text of ["ab:b0", "b0c", "10.20.30"]) assert.deepEqual(await found(text), [], text);
    });

    it("leads from an IP address to that port", async () => {
      assert.deepEqual(await found("10.0.0.7"), AT_PHONE);
    });

    it("takes a server for an edge though it calls itself a bridge, and digits for a MAC if they are no VLAN", async () => {
      assert.deepEqual(await found("5364"), [
        "sw2 ge-0/0/9.0 false db1",
        "core Po2 true sw2",
        "sw1 Po1 true",
      ]);
      assert.equal((await found("10")).length, 10);
    });

    it("begins with the uplink to a switch that is not managed, if no edge port has the address", async () => {
      assert.equal((await found(HIDDEN))[0], "core Et4 true isp.example.org");
    });

    it("marks one device's rows by all devices' tables", async () => {
      assert.deepEqual(places((await site.runner("net.findmac", "device=core", "mac=bb0c")).return), [
        "core Po1 true",
      ]);
      assert.match(
        (await site.runner("net.findmac", "mac=c")).return,
        /not a MAC address, or four digits of one/,
      );
    });

    it("finds the edge port on a switch that speaks neither protocol, by what the others have learnt", async () => {
      const core = { ...FLEET.core, "net.mac": learnt([PC, "Et7"], [SERVER, "Et7"]) };
      const sw1 = { "net.lldp": got({}), "net.mac": learnt([PC, "Gi1/0/5"], [SERVER, "Gi1/0/6"]) };
      await fleet.add({ core, sw1, sw2: {} }, { inMine: true });
      assert.deepEqual(await found(PC), ["sw1 Gi1/0/5 null", "core Et7 true"]);
    });

    it("calls no port an edge where the neighbours are not known", async () => {
      await fleet.add(
        Object.fromEntries(Object.entries(FLEET).map(([id, each]) => [id, { "net.mac": each["net.mac"] }])),
        { inMine: true },
      );
      const { return: rows, notice } = await site.runner("net.findmac", `mac=${PC}`);
      assert.deepEqual(
        rows.map((row) => row.uplink),
        [null, null, true],
      );
      assert.match(notice, /uplinks cannot be told/);
    });
  });

  describe("net.topology", () => {
    const topology = (...words) => site.runner("net.topology", ...words);
    const check = async (cables, ...words) => {
      site.write({ "salt/cables.csv": [HEADER, ...cables].join("\n") });
      const { return: result, retcode } = await topology(
        "cabling=salt://cables.csv",
        "ignore=sep*",
        ...words,
      );
      const faults = result.links?.filter((row) => row.status !== "ok");
      return [
        retcode,
        ...(faults?.map((row) => `${row.status} ${row.device} ${row.interface}: ${row.comment}`) ?? [result]),
      ];
    };

    it("gives each link once, whatever the neighbours and their ports are called", async () => {
      for (const words of [[], ["mine=True"]]) {
        const { return: result, retcode } = await topology(...words);
        assert.deepEqual([retcode, result.unknown], [0, {}]);
        assert.deepEqual(
          result.links.map((row) => Object.values(row).map(String).join(" ")),
          [
            "core Ethernet1 sw1 Gi1/0/49 lldp,cdp true false",
            "core Ethernet2 sw1 Gi1/0/50 lldp true false",
            "core Ethernet3 sw2 ge-0/0/1 lldp true false",
            "core Ethernet4 isp.example.org xe-0/0/0 lldp false null",
            "core Ethernet10 sw1 Gi1/0/7 lldp true true",
            "sw1 Gi1/0/5 SEP01.example.net Port 1 lldp,cdp false null",
            "sw2 ge-0/0/9 db1 eth0 lldp false null",
          ],
        );
      }
    });

    it("finds a neighbour with no name by its chassis id, and takes none of another domain for a minion", async () => {
      const neighbors = {
        Et1: [lldp("", "Et1", { remote_chassis_id: SW2 })],
        Et2: [lldp("sw1.b.example", "Et1")],
      };
      await fleet.add({ core: { "net.lldp": got(neighbors) } });
      await fleet.master.minions.update("sw1", {
        grains: { hostname: "sw1.a.example" },
        pillar: {},
        revision: "2",
      });
      const { links } = (await topology()).return;
      assert.deepEqual(
        links.slice(0, 2).map((row) => `${row.neighbor} ${row.managed}`),
        ["sw2 true", "sw1.b.example false"],
      );
    });

    it("passes cabling that is right, though a cable is listed from both ends", async () => {
      assert.deepEqual(await check([...CABLES, "sw2,ge-0/0/1,core,et3"]), [0]);
      assert.deepEqual(await check(CABLES, "sw2"), [0]);
    });

    it("finds missing, miscabled and unexpected links", async () => {
      const swapped = [
        "core,Et1,sw1,Gi1/0/50",
        "core,Et2,sw1,Gi1/0/49",
        "core,Et9,sw2,ge-0/0/8",
        "typo,Et1,other,Et1",
      ];
      assert.deepEqual(await check([...swapped, ...CABLES.slice(3)]), [
        1,
        "miscabled core Et1: core Et1 leads to sw1 Gi1/0/49; sw1 Gi1/0/50 leads to core Ethernet2",
        "miscabled core Et2: core Et2 leads to sw1 Gi1/0/50; sw1 Gi1/0/49 leads to core Ethernet1",
        "missing core Et9: no neighbor is heard",
        "unknown typo Et1: no port of it is on a minion that was asked",
        "unexpected core Ethernet3: it is not in the cabling file",
      ]);
    });

    it("takes no cable for fine, or for missing, whose device failed, is away or has stale data", async () => {
      const unknown = [
        1,
        "unknown core Ethernet3: there is no data from sw2",
        "unknown db1 eth0: there is no data from sw2",
      ];
      for (const sw2 of [{ isAway: true }, { ...FLEET.sw2, "net.cdp": refused("timed out") }, {}]) {
        await fleet.add({ sw2 });
        assert.deepEqual(await check(CABLES), unknown);
      }
      const [code, ...stale] = await check(CABLES, "mine=True", "max_age=0");
      assert.deepEqual([code, stale.filter((line) => line.startsWith("unknown")).length], [1, CABLES.length]);
    });

    it("reads cabling from a workbook, YAML, and CSV with other headings", async () => {
      const rows = CABLES.map((line) => line.split(","));
      const keyed = rows.map((row) =>
        Object.fromEntries(HEADER.split(",").map((name, at) => [name, row[at]])),
      );
      site.write({
        "c.xlsx": workbook({
          Notes: [["x"]],
          Cables: [["Device A", "Port A", "Device B", "Port B"], ...rows],
        }),
        "c.yaml": JSON.stringify({ links: keyed }),
        "c.csv": `Cables\nLocal Device;Local Port;Remote Device;Remote Port;Colour\n${rows.map((row) => `${row.join(";")};red`).join("\n")}`,
      });
      site.write({
        "numbered.csv": `label,${HEADER}\n# a comment\n${CABLES.map((row, at) => `#${at},${row}`).join("\n")}`,
      });
      for (const file of ["c.xlsx", "c.yaml", "c.csv", "numbered.csv"]) {
        const { notice, retcode } = await topology(`cabling=${site.path(file)}`, "ignore=SEP*");
        assert.deepEqual([retcode, notice], [0, "Cabling: 6 ok."], file);
      }
    });

    it("refuses a cabling file that would check less than it seems to", async () => {
      for (const [cables, pattern] of [
        [[], /lists no cables/],
        [["core,Et1,sw1"], /line 2: this row has too few cells/],
        [["core,,sw1,Et1"], /line 2: a cable needs/],
        [["core,2025-01-01,sw1,Et1"], /made a date of a port/],
        [[CABLES[0], "core,Ethernet1,sw2,Et1"], /line 3: core Ethernet1 already has a cable, to sw1/],
      ])
        assert.match((await check(cables))[1], pattern);
    });

    it("gives a map what a miscabled port has instead, and the links unchecked if the file cannot be used", async () => {
      const details = async (cables) => {
        site.write({ "salt/cables.csv": [HEADER, ...cables].join("\n") });
        return topology("cabling=salt://cables.csv", "details=True");
      };
      const [wrong] = (await details(["core,Et3,sw1,Gi1/0/9"])).return.links;
      assert.deepEqual([wrong.status, wrong.found.map((row) => row.neighbor)], ["miscabled", ["sw2"]]);
      for (const cables of [[], [CABLES[0], "core,Ethernet1,sw2,Et1"]]) {
        const { return: result, retcode } = await details(cables);
        assert.match(result.cabling.error, /lists no cables|already has a cable/);
        assert.deepEqual(
          [retcode, result.links.length, result.links.some((row) => row.status)],
          [1, 7, false],
        );
      }
    });

    it("keeps the last known links of a device that cannot be read, apart from the others", async () => {
      await fleet.add({ sw2: { isAway: true } });
      const { last_known, unknown, devices } = (await topology("details=True")).return;
      assert.deepEqual(Object.keys(unknown), ["sw2"]);
      assert.ok(last_known.some((row) => row.neighbor === "db1"));
      assert.ok(devices.every(({ time }) => Date.now() - Date.parse(time) < 60_000));
      const stale = (await topology("details=True", "mine=True", "max_age=0")).return;
      assert.deepEqual([stale.links.length, stale.last_known.length], [0, 7]);
    });

    it("checks against the master's cabling_file, unless told to check nothing", async () => {
      site.write({
        "salt/all.csv": [HEADER, ...CABLES].join("\n"),
        "etc/master.d/cabling.conf": "cabling_file: salt://all.csv\ncabling_ignore: [SEP*]\n",
      });
      try {
        assert.equal((await topology()).notice, "Cabling: 6 ok.");
        assert.equal((await topology("cabling=")).return.links[0].status, undefined);
      } finally {
        rmSync(site.path("etc/master.d/cabling.conf"));
      }
    });

    it("groups by a grain or by pillar, and never by a secret", async () => {
      const pillar = { site: "lon", place: { row: 4 }, proxy: { password: "hunter2-long" } };
      await fleet.master.minions.update("sw1", { grains: { os: "ios" }, pillar, revision: "2" });
      const grouped = async (field) => {
        const { group_by, devices, fields } = (await topology("details=True", `group_by=${field}`)).return;
        assert.ok(fields.includes("pillar:place:row") && !fields.includes("pillar:proxy:password"));
        return [group_by, ...devices.map(({ group }) => group)];
      };
      assert.deepEqual(await grouped("site"), ["pillar:site", null, "lon", null]);
      assert.deepEqual(await grouped("os"), ["grains:os", null, "ios", null]);
      assert.deepEqual(await grouped("pillar:place:row"), ["pillar:place:row", null, "4", null]);
      for (const field of ["grains:site", "proxy:password", "proxy"])
        assert.deepEqual(await grouped(field), [null, null, null, null], field);
    });

    it("draws devices' text as text", async () => {
      await fleet.add({ sw2: { "net.lldp": got({ Et1: [lldp('a"];\n\\N&lt;<b>`', "%%{x}|")] }) } });
      const { return: dot } = await topology("sw2", "format=dot");
      assert.ok(dot.includes(String.raw`n2 [label="a\"]; \\N&amp;lt;<b>`), dot);
      assert.deepEqual((await topology("sw2", "format=mermaid")).return.split("\n"), [
        "graph LR",
        '  n1["sw2"]',
        '  n2("a#34;#93;#59; #92;N#38;lt#59;#60;b#62;#96; (unmanaged)")',
        '  n1 ---|"Et1 - #37;#37;#123;x#125;#124;"| n2',
      ]);
    });

    it("draws no list, link or direction in Mermaid", async () => {
      const heard = ["- a", "1. b", "direction LR", "www.example.net"].map((name) => lldp(name, "p"));
      await fleet.add({ sw2: { "net.lldp": got({ Et1: heard }) } });
      const { return: drawing } = await topology("sw2", "format=mermaid");
      assert.deepEqual(drawing.match(/(?<=\(").*(?= \(unmanaged)/g), [
        "#45; a",
        "1#46; b",
        "direction#32;LR",
        "www#46;example.net",
      ]);
    });

    it("keeps to the devices and getters that an API user may read, and off the master's files", async () => {
      const { master } = fleet;
      const access = new Access(master, principalOf(master.config().api, "noc", "brine"));
      const run = async (kwarg) => {
        const call = { fun: "net.topology", kwarg };
        const caller = { user: "noc", timeout: 5, gone: new AbortController().signal, emit() {} };
        return (await master.runners.run(call, { ...caller, limits: await access.limitsOf(call) })).return;
      };
      for (const mine of [false, true]) {
        const { links, unknown } = await run({ mine });
        assert.deepEqual(
          [...new Set(links.map((row) => `${row.device} ${row.protocols} ${row.managed}`))],
          ["sw1 lldp false", "sw2 lldp false"],
        );
        assert.deepEqual(unknown, {});
      }
      const { unknown } = await run({ tgt: "sw1,core,absent", tgt_type: "list" });
      assert.deepEqual([Object.keys(unknown), unknown.core], [["core", "absent"], unknown.absent]);
      assert.equal(await run({ tgt: "core" }), await run({ tgt: "absent" }));
      assert.match(await run({ tgt: "a:b", tgt_type: "pillar" }), /needs the right to run pillar.items/);
      await master.minions.update("sw1", { grains: {}, pillar: { site: "lon" }, revision: "2" });
      const map = await run({ details: true, group_by: "site" });
      assert.deepEqual([map.group_by, map.devices.map(({ id }) => id)], [null, ["sw1", "sw2"]]);
      assert.doesNotMatch(JSON.stringify(map), /pillar|lon/);
      assert.match(await run({ cabling: site.path("etc/master") }), /may not name a path on the master/);
    });
  });
});
