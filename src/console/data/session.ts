// Who is logged in. All tabs share the cookie, so each tells the others when it changes.
import { computed, signal } from "@preact/signals";
import { ApiError } from "../../client/transport.ts";
import type { CurrentSession, LoginOptions } from "../../client/types.ts";
import { api, newClient, trouble } from "./api.ts";

const RETRY_MS = 2000;

/** It stays when the login expires, so that the view and what was typed in it can wait for the next one. */
export const session = signal<CurrentSession | undefined>();
export const loginState = signal<"checking" | "unreachable" | "out" | "in">("checking");
export const userName = computed(() => session.value?.user ?? "");

const tabs = new BroadcastChannel("brine-session");
tabs.onmessage = ({ data }) => (data === "logout" ? location.reload() : void checkSession());
trouble.addEventListener("refused", () => void checkSession());

/** Whether the user's rules name this runner or wheel function. The master decides; this only explains. */
export function may(fun: string): boolean {
  const { runners = [], wheel = [] } = session.value ?? {};
  return runners.includes(fun) || wheel.includes(fun);
}

let checks = 0;

export async function checkSession(): Promise<void> {
  const turn = ++checks;
  const found = await api.session().catch((error: unknown) => error as Error);
  if (turn !== checks) return;
  if (found instanceof ApiError && found.status === 401) loginState.value = "out";
  else if (found instanceof Error) {
    if (loginState.value === "checking") loginState.value = "unreachable";
    if (loginState.value === "unreachable") setTimeout(() => void checkSession(), RETRY_MS);
  }
  // Nothing that one user has loaded may be shown to another.
  else if (session.value && identityOf(session.value) !== identityOf(found)) location.reload();
  else [session.value, loginState.value] = [found, "in"];
}

export async function logIn(credentials: LoginOptions): Promise<void> {
  // A client of its own, so that no token stays in the page.
  await newClient().login(credentials);
  tabs.postMessage("login");
  await checkSession();
  if (loginState.value === "out")
    throw new Error(
      "The password is right, but the browser did not keep the login. Allow cookies for this address.",
    );
}

export async function logOut(): Promise<void> {
  await api.logout();
  tabs.postMessage("logout");
  location.reload();
}

const identityOf = ({ eauth, user }: CurrentSession): string => `${eauth}:${user}`;
