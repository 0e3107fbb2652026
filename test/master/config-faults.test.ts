import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isSameUser } from "../../src/base/user-name.ts";
import { faultsIn } from "../../src/settings/faults.ts";
import { loadMasterConfig } from "../../src/settings/master.ts";
import { dedent } from "../support/site.ts";

function load(master, dropIn = "# none") {
  const dir = mkdtempSync(join(tmpdir(), "brine-"));
  try {
    mkdirSync(join(dir, "master.d"));
    writeFileSync(join(dir, "master"), dedent(master));
    writeFileSync(join(dir, "master.d", "more.conf"), dropIn);
    return loadMasterConfig(dir);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

function assertFaults(files, ...patterns) {
  assert.throws(
    () => load(...[files].flat()),
    (error) => {
      const faults = faultsIn(error).map(({ message }) => message);
      assert.equal(faults.length, patterns.length, error.message);
      for (const [at, pattern] of patterns.entries()) assert.match(faults[at], pattern);
      return faults.every((fault) => error.message.includes(fault));
    },
  );
}

describe("a master's config", () => {
  it("reports all its faults at once, in the order of its files and lines", () => {
    const master = `
      ret_port: many
      publisher_acl: {fred: [test.*]}
      file_rots: {base: [/srv/salt]}
      failhard: true
      engines: [slack]
      rest_cherrypy: {port: 8000, colour: red, host: [a]}
      external_auth: {pam: {fred: [net], 'j*': [.*]}}
      ext_pillar: [{netbox: {}}, {inventory: 3}]
      cluster:
      worker_threads: 5
    `;
    assertFaults(
      [master, "log_level: loud\nreactor: [{tag: [here.sls]}]"],
      /master, line 1: .*ret_port/,
      /line 2: .*publisher_acl/,
      /line 3: .*Did you mean 'file_roots'/,
      /line 4: .*failhard/,
      /line 5: .*engines/,
      /line 6: .*colour/,
      /line 6: .*host/,
      /line 7: .*fred/,
      /line 7: .*j\*/,
      /line 8: .*netbox/,
      /line 8: .*inventory/,
      /line 9: 'cluster' is empty/,
      /more.conf, line 1: .*log_level/,
      /more.conf, line 2: .*here.sls/,
    );
  });

  it("reports each file that is no YAML", () => {
    assertFaults(["a: [", "b: {"], /master, line/, /more.conf, line/);
  });

  it("reports no fault that only follows from another", () => {
    assertFaults("nodegroups: [core]\nplan_approvals: {'N@core': 1}", /nodegroups/);
    assertFaults("auth.ldap.starttls: maybe\nauth.ldap.server: ldap.example.net", /starttls/);
  });

  it("tells minions of no secret that looks like a path", () => {
    const { privatePaths } = load(
      "cluster: {nats: 'nats://127.0.0.1', token: /s3cret}\nlog_file: /var/log/m.log",
    );
    assert.match(String(privatePaths), /\/var\/log\/m\.log/);
    assert.doesNotMatch(String(privatePaths), /s3cret/);
  });
});

describe("the LDAP settings", () => {
  const ldap = (settings) =>
    Object.entries({ binddn: "uid={{ username }},dc=x", ...settings })
      .map(([key, value]) => `auth.ldap.${key}: ${JSON.stringify(value)}\n`)
      .join("");

  it("refuse whatever would send a password in clear, or check none", () => {
    assertFaults(ldap({ server: "ldap.example.net" }), /in clear/);
    assertFaults(ldap({ uri: "ldaps://a ldap://b" }), /in clear/);
    assertFaults(ldap({ tls: true, starttls: true }), /choose one/);
    assertFaults(
      ldap({ no_verify: true, auth_by_group_membership_only: true }),
      /ca_file/,
      /checks no password/,
    );
    assertFaults(ldap({ binddn: "cn=one,dc=x" }), /needs \{\{ username \}\}/);
    assertFaults(ldap({ binddn: "cn=one", bindpw: "hush-hush", basedn: "dc=x", filter: "uid=a" }), /filter/);
  });

  it("make an address of server, port and tls, and are off unless one is given", () => {
    assert.deepEqual(load(ldap({ server: "::1", port: "1636", tls: true })).api.ldap.urls, [
      "ldaps://[::1]:1636",
    ]);
    assert.equal(load("external_auth: {ldap: {'*': [test.ping]}}").api.ldap, undefined);
  });

  it("keep the search account's password out of opts", () => {
    const { opts } = load(
      ldap({ binddn: "cn=a", bindpw: "hush-hush", basedn: "dc=x", filter: "uid={{ username }}" }),
    );
    assert.equal(opts["auth.ldap.binddn"], "cn=a");
    assert.doesNotMatch(JSON.stringify(opts), /hush-hush/);
  });

  it("go with approvals that take a directory's equal names for one user", () => {
    assert.ok(isSameUser("Jo  Ann ", "sudo_jo ann"));
    assert.ok(!isSameUser("jo ann", "joann"));
  });
});
