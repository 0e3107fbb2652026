// Node's own HTTP client, and not fetch: that gives up on an answer after five minutes, and takes no private CA.
import { request } from "node:http";
import { request as requestSecurely } from "node:https";
import type { HttpSender } from "./transport.ts";

export function nodeSender(ca?: string | Buffer): HttpSender {
  return (url, { body, ...options }) =>
    new Promise((resolve, reject) => {
      (url.protocol === "https:" ? requestSecurely : request)(url, { ...options, ca }, (response) =>
        resolve({ status: response.statusCode ?? 0, text: response.setEncoding("utf8") }),
      )
        .on("error", reject)
        .end(body);
    });
}
