import { ask, askUnless } from "../../../getters/ask.ts";
import { Json } from "../../../getters/json.ts";
import type { Device } from "../../../getters/types.ts";

export function askJson<T>(device: Device, command: string, parse: (json: Json) => T): Promise<T> {
  return ask(device, `${command} | json`, (output) => parse(Json.parse(output)));
}

export function askJsonUnless<T>(
  absent: RegExp,
  device: Device,
  command: string,
  parse: (json: Json) => T,
): Promise<T | undefined> {
  return askUnless(absent, device, `${command} | json`, (output) => parse(Json.parse(output)));
}
