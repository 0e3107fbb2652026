// The API of a lab's masters, and its two users.
import { randomBytes } from "node:crypto";
import { userInfo } from "node:os";
import { resultOrUndefined } from "../base/errors.ts";
import { hashPassword } from "../master/frontends/api/password.ts";
import { configFiles, SettingsFiles } from "../settings/read.ts";
import type { LabFolder } from "./folder.ts";
import { freePorts } from "./free-ports.ts";

export interface LabUsers {
  passwords: Record<"admin" | "operator", string>;
  /** The operator's. */
  devices: string[];
  /** Whether the operator may approve plans. */
  isReviewer: boolean;
}

/** A random password needs no costly hash. */
const HASH_COST = { ln: 10, r: 8, p: 1 };

const READING = [
  "test.ping",
  "proxy.status",
  "grains.(get|item|items)",
  "pillar.(get|item|items|raw)",
  "schedule.(list|explain)",
  "sys.(argspec|doc|list_functions|list_modules)",
  "net.(arp|cdp|config|environment|facts|interfaces|interfaces_counters|ipaddrs|lldp|mac|ping|vlans)",
  "bgp.(config|neighbors|summary)",
  "ntp.(peers|servers|stats)",
  "route.show",
];
/** Only a user who may run a plan's function sees the plan. */
const PLANNED = ["state.(apply|sls)", "net.(load_config|load_template|restore)"];
/** Each keeps to the user's own devices, which `manage.devices`, for one, does not. */
const RUNNERS = [
  "backup.(blame|changes|compare|diff|list|log|search|show)",
  "drift.list",
  "net.topology",
  "plan.(list|show|audit|approve|reject)",
];

/** Writes the settings for each of these folders of masters, but for those that the user's own files have. */
export async function enableApi(
  folder: LabFolder,
  masterFolders: string[],
  operator: Omit<LabUsers, "passwords">,
): Promise<LabUsers | undefined> {
  const given = Object.keys(new SettingsFiles(configFiles(folder.root, "master")).values);
  const hasUsers = given.some((key) => /^(api_users|external_auth|auth\.ldap\..*)$/.test(key));
  const password = (): string => randomBytes(9).toString("hex");
  const users = hasUsers
    ? undefined
    : { ...operator, passwords: { admin: password(), operator: password() } };
  const logins = users ? await userSettings(users) : "";
  // Fixed, so that an open console finds a master again that was started by hand.
  for (const [at, port] of (await freePorts(masterFolders.length)).entries()) {
    const listener = given.includes("rest_cherrypy") ? "" : `rest_cherrypy: {port: ${port}}\n`;
    folder.write({
      [`${masterFolders[at]}master.d/lab-api.conf`]: `# Written by the lab.\n${listener}${logins}`,
    });
  }
  return users;
}

async function userSettings({ passwords, devices, isReviewer }: LabUsers): Promise<string> {
  const target = `L@${devices.join(",")}`;
  const items = (rules: string[]): string => rules.map((rule) => `\n        - ${rule}`).join("");
  const account = resultOrUndefined(() => userInfo().username) ?? `uid ${process.getuid?.()}`;
  const pushers = ["admin", account, process.env.SUDO_USER ?? [], "Reactor", "schedule"].flat();
  const closed = `# To review plans the operator needs rules for their functions. This keeps them from pushing with those.
plan_approvals:
  ${target}: {direct_push: ${JSON.stringify(pushers)}}
`;
  return `api_users:
  admin: '${await hashPassword(passwords.admin, HASH_COST)}'
  operator: '${await hashPassword(passwords.operator, HASH_COST)}'
external_auth:
  brine:
    admin: [.*, '@runner', '@wheel']
    operator:
      - ${target}:${items(isReviewer ? [...READING, ...PLANNED] : READING)}
      - '@runner':${items(RUNNERS)}
${isReviewer ? closed : ""}`;
}
