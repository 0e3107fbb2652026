/** A folder imports only from itself and from the rows above it. docs/architecture.md says what each holds. */
const ROWS = [
  ["src/base/"],
  ["src/target/"],
  ["src/protocol/"],
  ["src/render/"],
  ["src/settings/", "src/client/"],
  ["src/transport/", "src/logins/"],
  ["src/network/"],
  ["src/runtime/", "src/tables/"],
  ["src/state/", "src/link/"],
  ["src/migrate/"],
  ["src/sdk/"],
  ["proxies/", "modules/"],
  ["src/builtins.ts"],
  ["src/minion/", "src/master/"],
  ["src/fleet/", "src/lab/", "src/testing.ts"],
  ["src/cli/", "src/console/"],
];

const MASTER_ROWS = [
  ["src/master/store/"],
  ["src/master/services/"],
  ["src/master/workflows/"],
  ["src/master/frontends/"],
  ["src/master/[^/]+$"],
];

const anyOf = (paths) => paths.map((path) => `^${path}`);
const only = (name, from, allowed, among = "^(src|proxies|modules)/") => ({
  name,
  severity: "error",
  from: { path: `^${from}` },
  to: { path: among, pathNot: anyOf(allowed) },
});
const inRows = (rows, among) =>
  rows.flatMap((row, index) =>
    row.map((folder) => only("rows", folder, [folder, ...rows.slice(0, index).flat()], among)),
  );

export default {
  forbidden: [
    { name: "no-circles", severity: "error", from: {}, to: { circular: true } },
    { name: "in-no-row", severity: "error", from: { path: "^src/", pathNot: anyOf(ROWS.flat()) }, to: {} },
    ...inRows(ROWS),
    ...inRows(MASTER_ROWS, "^src/master/"),
    // The simulated routers check the change engine and the platforms' rules, and so may not borrow from them.
    only("lab-routers-stand-alone", "src/lab/router/", ["src/lab/router/", "src/base/"]),
    // The console runs in a browser, and knows the master only by its public API.
    only("console-uses-the-api", "src/console/", ["src/console/", "src/client/", "src/tables/", "src/base/"]),
    only("built-ins-use-the-sdk", "(proxies|modules)/", ["$1/", "src/sdk/"]),
    only("platforms-use-what-users-can", "(proxies/platforms/[^/]+)/", [
      "$1/",
      "proxies/platforms/_",
      "src/sdk/(?!internal)",
    ]),
  ],
  options: {
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    includeOnly: "^(src|proxies|modules)/",
  },
};
