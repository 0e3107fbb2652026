import { CommandError } from "../../../base/errors.ts";

/** A request that is turned down with a status other than 400. */
export class HttpError extends CommandError {
  constructor(
    readonly status: number,
    message: string,
    /** The login is good, and the rules do not allow it. */
    readonly denied = false,
  ) {
    super(message);
  }
}

/** 401 and not 403, which is what salt-api's clients expect. */
export function forbidden(what: string): HttpError {
  return new HttpError(401, `Not permitted: ${what}. The master's external_auth decides that.`, true);
}
