/** An expected failure. Its message is shown as it is, with no stack, so it says what, where and what to do. */
export class CommandError extends Error {
  override name = "CommandError";
}

/** A fault in a file that a user wrote. The reason never quotes a value: it may be a secret. */
export class SourceError extends CommandError {
  override name = "SourceError";

  constructor(
    readonly reason: string,
    readonly file: string,
    readonly line?: number,
  ) {
    super(`${file}${line === undefined ? "" : `, line ${line}`}: ${reason}`);
  }
}

/** A function was called with arguments that do not fit it. */
export class ArgumentError extends CommandError {
  override name = "ArgumentError";
}

/** A user's rules do not allow it. */
export class DeniedError extends CommandError {}

/** The device, or its platform, has no way to do it. */
export class NotSupportedError extends CommandError {}

/** The device refused the credentials. From `init()`, it sets the status `auth_failed`. */
export class AuthError extends CommandError {
  override name = "AuthError";
}

/** The settings cannot work. From `init()`, it sets the status `misconfigured`. */
export class ConfigError extends CommandError {
  override name = "ConfigError";
}

/** The session ended under a call. The call is not repeated; the next one gets a new session. */
export class SessionLostError extends CommandError {
  override name = "SessionLostError";
}

/** Never throws, though a module may throw anything: an object with no prototype, or one whose getters fail. */
export function messageOf(error: unknown): string {
  try {
    if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join("; ");
    return String(error instanceof Error ? error.message : error);
  } catch {
    return "a value was thrown that cannot be shown as text";
  }
}

/** What was thrown, as an error that is safe to look at. */
export function asError(thrown: unknown): Error {
  try {
    if (
      thrown instanceof Error &&
      [thrown.message, thrown.stack ?? ""].every((part) => typeof part === "string")
    )
      return thrown;
  } catch {
    // Even asking what it is may fail.
  }
  return Object.assign(new Error(messageOf(thrown)), { stack: undefined });
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** What `work` returns, or the error that it throws. */
export function resultOrError<T>(work: () => T): T | Error {
  try {
    return work();
  } catch (error) {
    return asError(error);
  }
}

/** The error that `work` throws, if any. */
export function errorOf(work: () => unknown): Error | undefined {
  return resultOrError(() => void work());
}

/** What `work` returns, or nothing if it throws. */
export function resultOrUndefined<T>(work: () => T): T | undefined {
  const result = resultOrError(work);
  return result instanceof Error ? undefined : result;
}

/** Runs `work`, which may be async. If it fails, a `Kind` is thrown with `prefix` before the message. */
export function prefixErrors<T>(
  prefix: string,
  work: () => T,
  Kind: new (message: string) => Error = CommandError,
): T {
  const fail = (error: unknown): never => {
    throw new (error instanceof DeniedError ? DeniedError : Kind)(prefix + messageOf(error));
  };
  const result = resultOrError(work);
  if (result instanceof Error) return fail(result);
  return result instanceof Promise ? (result.catch(fail) as T) : result;
}
