import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { apiSettings } from "../support/api.ts";
import { checkLooks, MARKUP, rowsOf, sharedBrowser, shows } from "../support/browser.ts";
import { cablesOf, cablingFile, campus, devicesOf, inSite, range } from "../support/networks.ts";
import { freePort, Site } from "../support/site.ts";
import { withStandIns } from "../support/stand-ins.ts";
import { until } from "../support/wait.ts";

const RULES = {
  admin: [".*", "@runner", "@wheel"],
  noc: [{ "@runner": ["net.topology"] }, { "s1-*": ["net.lldp"] }],
  guest: ["test.ping"],
};

const nodeOf = (page, name) =>
  page
    .getByRole("group", { name: "Map." })
    .getByRole("link", { name: `${name}:` })
    .and(page.locator("[data-node]"));
const detailsOf = (page) => page.getByRole("region", { name: "Details" });
const placesOf = (page) =>
  page.locator("[data-node] > g").evaluateAll((all) => all.map((each) => each.getAttribute("transform")));
const cameraOf = (page) => page.locator(".topology-frame > svg > g").getAttribute("transform");

describe("the console's topology", function () {
  this.timeout(120_000);
  const open = sharedBrowser();

  describe("of the lab", () => {
    let site, lab;
    before(async () => {
      site = new Site();
      lab = site.spawn("brine-lab", ["up", "-c", site.path("etc")]);
      await until("the lab", () => lab.stdout.includes("Ctrl-C") || lab.stderr, 100);
    });
    after(async () => (await lab?.stop(), site?.close()));

    it("shows the miscabled link with no typing, and leads from a device to its view", async () => {
      const [, url] = /(http:\S+)\/app/.exec(lab.stdout);
      const [, password] = /User admin, password (\w+)/.exec(lab.stdout);
      const page = await open(url, "admin", "/topology?device=r1", { password });
      await shows(page, "1 cabling fault");
      assert.deepEqual(
        (await rowsOf(page, "Problems")).map(([status]) => status),
        ["Wrong"],
      );
      await shows(detailsOf(page), /^Up$/);
      await checkLooks(page, "topology-lab");
      await page.getByRole("button", { name: /^Ask \d+ devices now/ }).click();
      await shows(page, "From the devices' answers");
      await shows(page, "1 cabling fault");
      await page.getByRole("link", { name: "Open the device" }).click();
      await page.waitForURL("**/app/devices/r1");
    });
  });

  describe("of stand-ins", () => {
    let fleet, url;
    const start = async (devices, options = { inMine: true }) => {
      const port = await freePort();
      fleet = await withStandIns({ master: await apiSettings(RULES, { port }) });
      url = `http://127.0.0.1:${port}`;
      await fleet.add(devices, options);
    };
    const asked = () => fleet.sent.filter((fun) => fun !== "proxy.status");
    afterEach(() => fleet?.close());

    it("tells each kind of fault apart, keeps a down device's links in place, and asks no device", async () => {
      const cables = cablesOf([
        ...range(4).flatMap((leaf) => range(2, (spine) => [`leaf${leaf}`, `spine${spine}`])),
        ["leaf1", MARKUP],
      ]);
      const devices = devicesOf(cables, (id) => (id === MARKUP ? undefined : {}));
      delete devices.leaf2["net.lldp"].out.Ethernet1;
      delete devices.leaf4["net.lldp"];
      await start(devices);
      const planned = [
        ["leaf1", "Et1", "spine1", "Et9"],
        ...cables.slice(1, -1),
        ["leaf2", "Et7", "leaf3", "Et7"],
      ];
      fleet.site.write({ "salt/dc/cabling.csv": cablingFile(planned) });
      const page = await open(url, "admin", "/topology");
      await shows(page, "Cabling is not checked");
      await shows(page, "No recent data from 1 device: leaf4");

      await page.getByRole("button", { name: "Cabling file" }).click();
      await page.getByRole("link", { name: "salt://dc/cabling.csv" }).click();
      await shows(page, "3 cabling faults");
      assert.deepEqual(
        (await rowsOf(page, "Problems")).map((row) => row.join(" | ")),
        [
          "Wrong | leaf1 | leaf1 Et1 to spine1 Et9 | leaf1 Et1 leads to spine1 Ethernet1",
          "Missing | leaf2 | leaf2 Et7 to leaf3 Et7 | No neighbour is heard",
          `Unexpected | leaf1 | No such cable | leaf1 Ethernet3 to ${MARKUP} Ethernet1`,
          "One end only | leaf2 | leaf2 Ethernet1 to spine1 Ethernet2 | leaf2 Ethernet1 to spine1 Ethernet2, by one end only",
          "Could not be checked | leaf4 | leaf4 Ethernet1 to spine1 Ethernet4 | There is no data from leaf4",
          "Could not be checked | leaf4 | leaf4 Ethernet2 to spine2 Ethernet4 | There is no data from leaf4",
        ],
      );
      const places = await placesOf(page);
      await fleet.add({ leaf3: { isAway: true } });
      await page.getByRole("link", { name: "leaf3: Proxy away" }).waitFor();
      await page.getByRole("link", { name: "leaf3 to spine1: 1 link, last known" }).waitFor();
      assert.deepEqual(await placesOf(page), places);
      await checkLooks(page, "topology-faults");

      await page.goto("/app/topology");
      await shows(page, "3 cabling faults");
      await page.waitForURL(/cabling=salt/);
      assert.deepEqual(await placesOf(page), places);
      await page.getByRole("link", { name: "Links", exact: true }).click();
      await page.getByLabel("Filter the links").fill("wrong");
      await shows(page, /^1 link$/);
      const [saved] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("button", { name: "Export" }).click(),
      ]);
      assert.match(
        await readFile(await saved.path(), "utf8"),
        /found\r?\nWrong,leaf1,Et1,spine1,Et9,Yes,leaf1 Et1 leads.*\r?\n$/,
      );

      await page.goto("/app/topology?cabling=salt://absent.csv");
      await shows(page, "there is no file salt://absent.csv");
      await shows(page, "Cabling is not checked");
      await nodeOf(page, "leaf1").waitFor();
      assert.deepEqual(asked(), []);
    });

    it("with an empty mine, asks the devices only when told to, and once", async () => {
      await start(
        devicesOf(
          cablesOf([
            ["r1", "r2"],
            ["r2", "r3"],
          ]),
        ),
        { inMine: false },
      );
      const page = await open(url, "admin", "/topology");
      await shows(page, "mine_functions");
      await checkLooks(page, "topology-empty");
      assert.deepEqual(asked(), []);
      await page.getByRole("button", { name: "Ask 3 devices now" }).dblclick();
      await nodeOf(page, "r2").click();
      await shows(detailsOf(page), "Ethernet2 to r3 Ethernet1");
      await page.reload();
      await shows(page, "mine_functions");
      assert.deepEqual(asked(), ["net.lldp", "net.cdp"]);
    });

    it("groups a large fleet by site, and finds a device in one that is too large to draw", async () => {
      const cables = campus(14, 420);
      await start(devicesOf(cables, inSite));
      fleet.site.write({ "salt/cabling.csv": cablingFile(cables) });
      const page = await open(url, "admin", "/topology?cabling=salt://cabling.csv");
      await shows(page, "Cabling is right");
      await page.getByRole("link", { name: "core to s2: 2 links, right" }).press("Enter");
      await shows(detailsOf(page), "s2-dist1 Ethernet1 to core-1 Ethernet3");
      await checkLooks(page, "topology-groups");
      await page.getByRole("link", { name: "s2: 29 devices, All up" }).dblclick();
      await nodeOf(page, "s2-sw1").waitFor();
      await page.goBack();
      await nodeOf(page, "s3").waitFor();

      const [fitted, map] = [await cameraOf(page), page.getByRole("group", { name: "Map." })];
      const drag = async () => {
        await nodeOf(page, "s3").hover();
        await page.mouse.down();
        await page.mouse.move(400, 500, { steps: 3 });
        await page.mouse.up();
      };
      const pinch = async () => {
        const [touch, { x, y }] = [await page.context().newCDPSession(page), await map.boundingBox()];
        for (const [type, ...offsets] of [
          ["touchStart", 200, 260],
          ["touchMove", 160, 300],
          ["touchMove", 100, 360],
          ["touchEnd"],
        ])
          await touch.send("Input.dispatchTouchEvent", {
            type,
            touchPoints: offsets.map((at, id) => ({ id, x: x + at, y: y + 100 })),
          });
      };
      for (const move of [
        () => map.press("+"),
        () => map.press("ArrowLeft"),
        drag,
        () => page.mouse.wheel(0, -100),
        pinch,
      ]) {
        await move();
        await until("the map to move", async () => (await cameraOf(page)) !== fitted);
        await page.getByRole("button", { name: "Fit the map" }).press("Enter");
        await until("the map to fit", async () => (await cameraOf(page)) === fitted);
      }
      assert.doesNotMatch(page.url(), /group=/);

      await page.getByLabel("Group by").selectOption("Nothing");
      await shows(page, "too many to draw");
      await page.getByLabel("Find a device").fill("S7-SW2");
      await page.keyboard.press("Enter");
      await shows(page, "Only what is near s7-sw2 is drawn");
      await page.reload();
      await nodeOf(page, "s7-dist1").waitFor();
    });

    it("shows a limited user their own devices and cables, and no pillar", async () => {
      const cables = campus(2, 12);
      await start(devicesOf(cables, inSite));
      fleet.site.write({ "salt/cabling.csv": cablingFile(cables) });
      const page = await open(url, "noc", "/topology?by=pillar:site&cabling=salt://cabling.csv");
      await shows(page, "or you may not read it");
      await page.getByRole("link", { name: "core-1: not managed" }).waitFor();
      await page.getByRole("link", { name: "Links", exact: true }).click();
      await shows(page, /^9 links$/);
      assert.doesNotMatch(String(await rowsOf(page, "Links")), /s2-/);
      await shows(await open(url, "guest", "/topology"), "guest may not see the topology");
    });
  });
});
