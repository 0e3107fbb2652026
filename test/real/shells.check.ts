// The platforms whose command line is a Unix shell, against OpenSSH's server and real shells.
import assert from "node:assert/strict";
import { join } from "node:path";
import { openCli } from "../../src/network/api.ts";
import { readRunning } from "../../src/network/backup.ts";
import { show } from "../support/device.ts";
import { Sandbox, whyUnavailable } from "./support/sandbox.ts";
import { SSHD, startSshd } from "./support/sshd.ts";

describe("a Unix shell behind OpenSSH's server", function () {
  this.timeout(90_000);
  let sandbox, sshd, session;
  const open = async (platform: string) => {
    const hostKeyFile = join(sandbox.folder, "pins.json");
    const login = { host: "127.0.0.1", port: sshd.port, username: "ops", password: "secret" };
    session = await openCli({ platform, hostKeyFile, ...login });
  };

  before(async function () {
    const reason = whyUnavailable([SSHD, "/bin/bash"]);
    if (reason) return (console.log(`Skipping the Unix shells: ${reason}.`), this.skip());
    sandbox = await Sandbox.start("shells");
    sandbox.addUser("ops", "secret");
    sandbox.write("home-ops/.profile", String.raw`PS1='\u@sw1:mgmt:\w\$ ' exec bash --norc`);
    sshd = await startSshd(sandbox);
  });
  afterEach(() => session?.close());
  after(async () => {
    sshd?.close();
    await sandbox?.close();
  });

  it("runs commands without a terminal, with their status, errors and long output", async () => {
    await open("pfsense");
    assert.equal(await show(session, "test -t 1 || echo none"), "none");
    assert.equal((await show(session, "seq 500000")).split("\n").length, 500_000);
    // The status comes in the same packet as the channel's opening, or in a later one.
    for (let run = 0; run < 15; run++) await assert.rejects(session.run(["exit 3"]), /exit status 3/);
    await assert.rejects(session.run(["ls /absent"]), /No such file or directory \(exit status 2\)/);
    await assert.rejects(session.run(["cat"], { timeout: 0.2 }), /The outcome is unknown/);
  });

  it("matches Readline's replies to lines that were typed ahead", async () => {
    await open("cumulus");
    // Each child process puts the terminal back in its own mode, with the rest of the lines waiting.
    const lines = Array.from({ length: 100 }, (_, at) => [`/bin/echo n${at}x | rev`, `: ${at}`][at % 2]);
    const wanted = lines.map((_, at) => (at % 2 ? "" : [...`n${at}x`].reverse().join("")));
    for (let run = 0; run < 5; run++) {
      const { replies } = await session.converse((send) =>
        send(lines[0], { isConfig: true, ahead: lines.slice(1) }),
      );
      assert.deepEqual(
        replies.map(({ output }) => output),
        wanted,
      );
    }
    assert.equal(await show(session, "echo after"), "after");
  });

  it("reads Cumulus's files at bash's prompt", async () => {
    await open("cumulus");
    const config = await readRunning(session, session.definition.backup);
    assert.ok(config.includes(`# cat /etc/passwd\n${sandbox.run("cat", "/etc/passwd").trim()}`));
    assert.doesNotMatch(config, /No such file|not found/);
    assert.equal(await show(session, `cat ${sandbox.write("word", "last", 0o644)}`), "last");
    assert.equal(session.movedTo, undefined);
  });
});
