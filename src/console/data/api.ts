// The console's one client. The login is a cookie that no script can read, and every answer is masked.
import { ApiClient } from "../../client/api-client.ts";
import type { HttpSender } from "../../client/transport.ts";
import { setClockBy } from "./clock.ts";

/** For the parts that must know when any request finds the login or the master gone. */
export const trouble = new EventTarget();

const send: HttpSender = async (url, request) => {
  const response = await fetch(url, request).catch((error: unknown) => {
    if (!request.signal?.aborted) trouble.dispatchEvent(new Event("unreachable"));
    throw error;
  });
  setClockBy(response);
  if (response.status === 401 && !/\/(login|session)$/.test(url.pathname))
    trouble.dispatchEvent(new Event("refused"));
  return { status: response.status, text: textOf(response) };
};

/** Safari cannot iterate over a stream. */
async function* textOf({ body }: Response): AsyncGenerator<string> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let next; reader && !(next = await reader.read()).done;) yield next.value;
}

export const newClient = (): ApiClient => new ApiClient(send, { url: location.origin, masked: true });

export const api = newClient();
