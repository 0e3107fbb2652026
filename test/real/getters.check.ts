import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { Site } from "../support/site.ts";
import { until } from "../support/wait.ts";
import { skipWithoutFrr, startFrr } from "./support/frr.ts";

const ACCOUNT = { username: "netops", password: "first-password" };

describe("getters on FRR", () => {
  const routers = [];
  let site;
  const out = async (...call) => (await site.call("r1", ...call)).out;

  before(async function () {
    skipWithoutFrr(this);
    for (const hostname of ["frr1", "frr2"]) routers.push(await startFrr({ hostname, ...ACCOUNT }));
    const [near, far] = routers.map((router) => String(router.sandbox.pid));
    execFileSync("nsenter", [
      "--target",
      near,
      "--net",
      ...`ip link add e0 type veth peer name e0 netns ${far}`.split(" "),
    ]);
    const proxy = {
      proxytype: "cli",
      platform: "frr",
      host: "127.0.0.1",
      port: routers[0].sshd.port,
      ...ACCOUNT,
    };
    site = await Site.start({ files: { "pillar/common.sls": JSON.stringify({ proxy }) } });
    assert.deepEqual(await out("bgp.neighbors"), {});
    for (const [at, router] of routers.entries()) {
      const [own, other] = [at + 1, 2 - at];
      const neighbor = `neighbor 10.0.0.${other}`;
      router.vtysh(
        ...[
          "configure terminal",
          "interface e0",
          "no shutdown",
          "description to peer",
          `ip address 10.0.0.${own}/30`,
          "exit",
        ],
        ...["route-map ALL permit 10", "exit", `router bgp 6500${own}`, "no bgp network import-check"],
        ...[
          `${neighbor} remote-as 6500${other}`,
          `${neighbor} timers connect 1`,
          "address-family ipv4 unicast",
        ],
        ...[`network 10.${own}.0.0/16`, `${neighbor} route-map ALL in`, `${neighbor} route-map ALL out`],
      );
    }
  });

  after(async () => {
    await site?.close();
    for (const router of routers) await router.close();
  });

  it("reads a session once it is established", async () => {
    const peer = await until("a prefix from the peer", async () => {
      const [found] = (await out("bgp.neighbors", "10.0.0.2")).global[65002];
      return found.accepted_prefix_count === 1 && found;
    });
    const { up, local_as, local_address, router_id, import_policy, holdtime } = peer;
    assert.deepEqual(
      [up, local_as, local_address, router_id, import_policy, holdtime],
      [true, 65001, "10.0.0.1", "10.0.0.2", "ALL", 180],
    );
  });

  it("reads facts, interfaces and addresses as the kernel has them", async () => {
    const [{ address, mtu }] = JSON.parse(routers[0].sandbox.run("ip", "-json", "link", "show", "e0"));
    const { speed, ...e0 } = (await out("net.interfaces")).e0;
    assert.deepEqual(e0, {
      is_up: true,
      is_enabled: true,
      description: "to peer",
      last_flapped: -1,
      mtu,
      mac_address: address.toUpperCase(),
    });
    assert.ok([-1, 10000].includes(speed), `speed ${speed}`);
    assert.deepEqual((await out("net.ipaddrs")).e0.ipv4, { "10.0.0.1": { prefix_length: 30 } });
    const { hostname, interface_list } = await out("net.facts");
    assert.equal(hostname, "frr1");
    assert.ok(interface_list.includes("e0"));
  });

  it("sees an interface that is shut down", async () => {
    routers[0].vtysh("configure terminal", "interface e0", "shutdown");
    const { is_up, is_enabled } = (await out("net.interfaces")).e0;
    assert.deepEqual([is_up, is_enabled], [false, false]);
  });
});
