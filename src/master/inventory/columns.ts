// What the columns of an inventory file mean.
import type { Mapping } from "../../data/value.ts";

/** The headers that have a role unless `columns` says otherwise. The first that a file has is taken. */
const USUAL: Record<string, string[]> = {
  id: ["minion_id", "id", "name", "device_name", "device", "hostname", "host_name"],
  proxytype: ["proxytype"],
  host: [
    "host",
    "ip",
    "ip_address",
    "mgmt_ip",
    "management_ip",
    "primary_ip",
    "fqdn",
    "hostname",
    "host_name",
  ],
  port: ["port", "ssh_port"],
  platform: ["driver", "platform", "os", "device_type"],
  username: ["username", "user"],
  passwd: ["passwd", "password"],
  secret: ["secret", "enable_password", "enable_secret"],
};

export const SECRET_ROLES = ["passwd", "secret"];

/** One device as its file has it. */
export interface Row {
  id: string;
  fields: Mapping;
  /** Asked only for a message. */
  line(): number | undefined;
}

/** ` Mgmt IP ` and `mgmt-ip` are both `mgmt_ip`. */
export function fieldName(header: string): string {
  return tidy(header)
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");
}

/** Without the blanks and invisible marks that pasting leaves, and with accents composed. */
export function tidy(text: string): string {
  if (!/[^ -~]/.test(text)) return text.trim();
  return text
    .replace(/[\u200b\u200e\u200f\u2060\ufeff]/g, "")
    .replace(/[\u00a0\u202f]/g, " ")
    .trim()
    .normalize();
}

export class Columns {
  private readonly headers: [role: string, names: string[]][];

  constructor(readonly chosen: Mapping) {
    this.headers = Object.entries(USUAL).map(([role, usual]) => {
      const name = chosen[role];
      return [role, name === undefined ? usual : name === null ? [] : [fieldName(String(name))]];
    });
  }

  /** For a message on a file that names no device. */
  get idAdvice(): string {
    return this.chosen.id === undefined
      ? `one of ${USUAL.id?.join(", ")}; or name yours with 'columns: {id: ...}'`
      : `'${String(this.chosen.id)}', as 'columns' says`;
  }

  /** The columns to read again with, if `id` only numbers the rows and another column names them. */
  betterFor(rows: readonly Row[]): Columns | undefined {
    const isNumbered = rows.every(({ id, fields }) => /^\d+$/.test(id) && String(fields.id) === id);
    if (this.chosen.id !== undefined || !isNumbered) return undefined;
    const name = this.roles(Object.keys(rows[0]?.fields ?? {}).filter((each) => each !== "id")).get("id");
    return name === undefined ? undefined : new Columns({ ...this.chosen, id: name });
  }

  /** The column that has each role, among these. */
  roles(names: readonly string[]): Map<string, string> {
    const found = new Map<string, string>();
    for (const [role, wanted] of this.headers) {
      const name = wanted.find((each) => names.includes(each));
      if (name !== undefined) found.set(role, name);
    }
    return found;
  }
}
