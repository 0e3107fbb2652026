// `brine/client`: the HTTP API, typed.
import { ApiClient } from "./api-client.ts";
import { nodeSender } from "./node-sender.ts";
import type { ClientOptions } from "./types.ts";

export { ApiError } from "./transport.ts";

export class BrineClient extends ApiClient {
  constructor({ ca, ...options }: ClientOptions) {
    super(nodeSender(ca), options);
  }
}
