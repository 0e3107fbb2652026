// A button that opens a small panel under it.
import "./overlay.css";
import type { ComponentChildren, VNode } from "preact";
import { useId, useRef } from "preact/hooks";
import type { ButtonLook } from "./button.tsx";
import { Icon } from "./icon.tsx";

const MARGIN = 8;

export function Menu(props: ButtonLook & { label: string; children: ComponentChildren }): VNode {
  const id = useId();
  const [button, panel] = [useRef<HTMLButtonElement>(null), useRef<HTMLDivElement>(null)];
  const place = (): void => {
    if (!button.current || !panel.current) return;
    const { bottom, right } = button.current.getBoundingClientRect();
    panel.current.style.setProperty("--top", `${scrollY + bottom + MARGIN / 2}px`);
    panel.current.style.setProperty("--right", `${right}px`);
  };
  return (
    <>
      <button
        class={`button ${props.kind ?? "plain"}`}
        type="button"
        popovertarget={id}
        ref={button}
        onClick={place}
      >
        {props.icon && <Icon name={props.icon} />}
        {props.label}
        <Icon name="open" />
      </button>
      <div class="menu" id={id} popover="auto" ref={panel}>
        <div class="stack">{props.children}</div>
      </div>
    </>
  );
}
