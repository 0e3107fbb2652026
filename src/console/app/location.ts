// The URL is the console's state: a path names a view, and its query holds the view's choices.
import { computed, signal } from "@preact/signals";
import { resultOrUndefined } from "../../base/errors.ts";

const BASE = "/app";
/** Browsers refuse to change the URL more than about ten times a second. */
const WRITE_MS = 150;

export type UrlParams = Record<string, string | number | undefined>;

export const url = signal(new URL(location.href));
const pathname = computed(() => url.value.pathname);

/** The decoded parts of the path after `/app`. */
export const pathParts = computed(() =>
  pathname.value
    .slice(BASE.length)
    .split("/")
    .filter(Boolean)
    .map((part) => resultOrUndefined(() => decodeURIComponent(part)) ?? part),
);

/** The address of a view. Each part is escaped, so any id may be one. */
export function href(parts: readonly string[], params: UrlParams = {}): string {
  return withParams(new URL([BASE, ...parts.map(encodeURIComponent)].join("/"), location.href), params);
}

/** The present address with these changes. An empty value removes a parameter. */
export function hrefWith(params: UrlParams): string {
  return withParams(new URL(url.value), params);
}

export function param(name: string, fallback = ""): string {
  return url.value.searchParams.get(name) ?? fallback;
}

/** A step that the back button undoes. */
export function go(address: string): void {
  writeUrl();
  const before = url.value;
  url.value = new URL(address, location.href);
  if (url.value.href !== before.href) history.pushState(null, "", url.value);
  if (url.value.pathname !== before.pathname) scrollTo(0, 0);
}

let pending: ReturnType<typeof setTimeout> | undefined;

/** Changes the view's choices in place, as typing in a filter does. */
export function setParams(params: UrlParams): void {
  url.value = new URL(hrefWith(params), location.href);
  if (pending) return;
  writeUrl();
  pending = setTimeout(writeUrl, WRITE_MS);
}

function writeUrl(): void {
  clearTimeout(pending);
  pending = undefined;
  if (url.value.href !== location.href) history.replaceState(null, "", url.value);
}

/** Makes plain links to views change the view without loading the page again. */
export function followLinks(): void {
  addEventListener("popstate", () => (url.value = new URL(location.href)));
  addEventListener("click", (event) => {
    const link =
      event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : undefined;
    const isPlain = event.button === 0 && !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (!link?.startsWith(BASE) || !isPlain || event.defaultPrevented) return;
    event.preventDefault();
    go(link);
  });
}

function withParams(address: URL, params: UrlParams): string {
  for (const [name, value] of Object.entries(params))
    if (value === undefined || value === "") address.searchParams.delete(name);
    else address.searchParams.set(name, String(value));
  return address.pathname + address.search;
}
