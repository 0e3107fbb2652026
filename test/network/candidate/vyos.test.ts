import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { maskSecrets } from "../../../src/base/secrets/masker.ts";
import { applyLoads } from "../../support/applier-contract.ts";
import { FACTORY, RELOADS, startVyos } from "../../support/vyos.ts";
import { ID, useAppliers } from "./support.ts";

const ETH1 = "set interfaces ethernet eth1";

describe("the candidate applier on VyOS", () => {
  const connect = useAppliers();
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), "brine-"))));
  afterEach(() => rmSync(folder, { recursive: true }));
  const start = (device = {}, options = {}) => connect("vyos", startVyos(folder, device), options);
  const commits = ({ typed }) => typed.filter((line) => line.startsWith("commit"));

  it("shows a merge and a replacement in a dry run, and commits neither", async () => {
    const { router, preview } = await start({}, { isDryRun: () => true });
    const before = router.config;
    assert.equal(
      await preview("set system host-name r2"),
      "-set system host-name 'r1'\n+set system host-name 'r2'",
    );
    assert.equal(await preview(before, true), "");
    assert.equal(await preview(before.replace(/.*loopback.*\n/, ""), true), "-set interfaces loopback lo");
    assert.deepEqual([router.config, commits(router)], [before, []]);
  });

  it("merges commands or braces, with a message, and saves only when told to", async () => {
    const { router, applier, push } = await start();
    const { problem } = await push(`${ETH1} description "to core"`, { message: "it's CHG 7" });
    await push("interfaces {\n ethernet eth1 {\n  address 198.51.100.1/24\n }\n}");
    assert.deepEqual([problem, router.comments], [undefined, ['it"s CHG 7', "commit"]]);
    assert.match(router.config, /eth1 address '198.51.100.1\/24'\n.*eth1 description 'to core'/);
    assert.notEqual(await applier.read("startup"), await applier.read("running"));
    await applier.save();
    assert.equal(router.saved, router.config);
  });

  it("merges lines that the device has already, and types each once", async () => {
    const { router, push } = await start();
    const lines = [
      "set interfaces loopback lo",
      "set service ssh",
      `${ETH1} mtu 9000`,
      "set system host-name r1",
    ];
    const { problem, diff, notes } = await push(lines.join("\n"));
    assert.deepEqual([problem, diff, notes], [undefined, `+${ETH1} mtu '9000'`, []]);
    assert.equal(router.typed.filter((line) => line === lines[1]).length, 1);
    assert.equal((await push(lines.join("\n"))).diff, "");
  });

  it("keeps a secret out of the reply that says it is set already", () => {
    for (const path of [
      "vpn ipsec authentication psk a secret",
      "interfaces wireguard wg0 private-key",
      "interfaces pppoe pppoe0 authentication password",
      "service https api keys id a key",
      "protocols nhrp tunnel tun0 cisco-authentication",
    ])
      assert.doesNotMatch(maskSecrets(`  Configuration path: [${path} Hush1 Hush2] already exists`), /Hush/);
  });

  it("replaces by the difference alone, and takes no snippet for a whole config", async () => {
    const { router, push } = await start();
    const wanted = router.config.replace("192.0.2.1/24", "192.0.2.5/24");
    const { problem, commands } = await push(wanted, { replace: true });
    assert.deepEqual([problem, router.config, commands.length], [undefined, wanted, 2]);
    await assert.rejects(push(`${ETH1} mtu 9000`, { replace: true }), /needs a whole config/);
    assert.equal(router.config, wanted);
  });

  it("gives the shell nothing to run or expand", async () => {
    const { router, push } = await start();
    const text = "$(touch a) `touch b` ; touch c > d & $HOME !! * why?";
    assert.equal((await push(`${ETH1} description '${text}'`)).problem, undefined);
    assert.ok(router.config.includes(`description '${text}'`));
    for (const line of [
      "touch e",
      `${ETH1} mtu 1; touch f`,
      `${ETH1} description "a' ; touch g '"`,
      "set -e",
      "commit",
    ])
      await assert.rejects(push(line), /line 1/, line);
    assert.deepEqual([readdirSync(folder), commits(router).length], [[], 1]);
  });

  it("passes on a delete that finds nothing, and names a line that is refused", async () => {
    const { router, push } = await start();
    const { diff, notes } = await push("delete service snmp");
    assert.deepEqual([diff, notes], ["", ["Nothing to delete (the specified node does not exist)"]]);
    await assert.rejects(push(`${ETH1} mtu 9000\nset bogus 1`), /line 2, "set bogus 1", was refused/);
    assert.deepEqual(commits(router), []);
  });

  it("fails a commit that only some parts took, and undoes those", async () => {
    const { router, applier, push } = await start();
    const before = await applier.snapshot();
    const { problem, own, applied } = await push(`${ETH1} mtu 9000\nset interfaces ethernet eth9 mtu 9000`);
    assert.match(problem, /refused the commit.*"eth9" does not exist/s);
    assert.deepEqual(applied, [`+${ETH1} mtu '9000'`]);
    assert.equal(
      (await applyLoads(applier, [{ from: own, to: before }], { isUndo: true })).problem,
      undefined,
    );
    assert.equal(`${router.config}\n`, before);
  });

  for (const release of ["1.3", "1.5"])
    it(`takes a password that ${release} hashes at the commit, and puts the old hash back`, async () => {
      const { router, applier, push } = await start({ release });
      const before = await applier.snapshot();
      const { problem, own } = await push(
        "set system login user lab authentication plaintext-password n3w-Secret",
      );
      assert.equal(problem, undefined);
      assert.doesNotMatch(router.config, /firsthash/);
      assert.equal(
        (await applyLoads(applier, [{ from: own, to: before }], { isUndo: true })).problem,
        undefined,
      );
      assert.match(router.config, /firsthash/);
    });

  it("does not commit over a change that someone made during the load", async () => {
    const { router, applier } = await start();
    const draft = await applier.open({ id: ID });
    await draft.load({ text: `${ETH1} mtu 9000`, replace: false });
    router.commit("service ntp server theirs");
    await assert.rejects(draft.apply({}), /locked: someone has changed it/);
    assert.deepEqual(commits(router), []);
  });

  it("sets no timer that would reboot the router, or that has no revision to go back to", async () => {
    const timed = { revertSeconds: 60 };
    await assert.rejects((await start()).push(`${ETH1} mtu 9000`, timed), /may reboot/);
    const { router, push } = await start({ config: [...FACTORY, RELOADS] });
    await assert.rejects(push("delete system config-management commit-confirm", timed), /may reboot/);
    const bare = await start({ config: [...FACTORY.filter((line) => !line.includes("revisions")), RELOADS] });
    await assert.rejects(bare.push(`${ETH1} mtu 9000`, timed), /keeps no revision/);
    assert.deepEqual([commits(router), commits(bare.router)], [[], []]);
  });

  it("is free again once its timer has run out, and stops the timer of a commit that failed", async () => {
    const { router, applier, push } = await start({ config: [...FACTORY, RELOADS] });
    await push(`${ETH1} mtu 9000`, { revertSeconds: 61 });
    assert.deepEqual(commits(router), [`commit-confirm 2 comment 'brine-${ID}'`]);
    await assert.rejects(push(`${ETH1} mtu 1400`), /waiting to be confirmed/);
    router.expire();
    await assert.rejects(applier.confirm(ID), /no longer has that commit pending/);
    assert.ok((await push("set interfaces ethernet eth9 mtu 9000", { revertSeconds: 60 })).problem);
    assert.deepEqual([router.hasTimer, router.hasRebooted], [false, false]);
  });
});
