import { CommandError, DeniedError } from "../../../base/errors.ts";

/** A request that is turned down with a status other than 400. */
export class HttpError extends CommandError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function forbidden(what: string): DeniedError {
  return new DeniedError(`Not permitted: ${what}. The master's external_auth decides that.`);
}
