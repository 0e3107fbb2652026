// A word that something was done. A failure never goes here: it stays beside what failed.
import "./overlay.css";
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { Icon } from "./icon.tsx";

const SHOWN_MS = 5000;
const shown = signal<{ text: string }[]>([]);

export function toast(text: string): void {
  const item = { text };
  shown.value = [...shown.value, item];
  setTimeout(() => (shown.value = shown.value.filter((each) => each !== item)), SHOWN_MS);
}

export function Toasts(): VNode {
  return (
    <div class="toasts" aria-live="polite">
      {shown.value.map(({ text }) => (
        <p class="row">
          <Icon name="good" />
          {text}
        </p>
      ))}
    </div>
  );
}
