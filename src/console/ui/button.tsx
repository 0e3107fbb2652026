import "./button.css";
import type { ComponentChildren, VNode } from "preact";
import type { UserAction } from "../data/action.ts";
import { Icon } from "./icon.tsx";
import type { IconName } from "./icon.tsx";

export interface ButtonLook {
  /** A view has at most one `primary`. `danger` is for what changes devices or cannot be undone. */
  kind?: "plain" | "primary" | "danger" | "quiet";
  icon?: IconName;
}

interface ButtonProps extends ButtonLook {
  children?: ComponentChildren;
  /** Its name, if it shows only an icon. */
  label?: string;
  type?: "button" | "submit";
  action?: UserAction;
  onClick?: () => void;
  isBusy?: boolean;
  /** Why it cannot be used now. It still takes the focus, so that the reason can be read. */
  whyNot?: string | false;
}

export function Button(props: ButtonProps): VNode {
  const { kind = "plain", type = "button", action, label, whyNot } = props;
  const isBusy = props.isBusy ?? action?.isRunning ?? false;
  const icon = isBusy ? "busy" : props.icon;
  const press = (event: MouseEvent): void => {
    // The second click of a pair may land on a button that the first has only just shown.
    if (whyNot || isBusy || (event.detail > 1 && (action || type === "submit")))
      return event.preventDefault();
    action?.run();
    props.onClick?.();
  };
  return (
    <button
      class={`button ${kind}`}
      type={type}
      aria-label={label}
      aria-disabled={isBusy || Boolean(whyNot)}
      title={whyNot || label}
      onClick={press}
    >
      {icon && <Icon name={icon} />}
      {props.children}
    </button>
  );
}

export function LinkButton(props: ButtonLook & { href: string; children: ComponentChildren }): VNode {
  return (
    <a class={`button ${props.kind ?? "plain"}`} href={props.href}>
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </a>
  );
}
