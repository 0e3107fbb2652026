// The question that comes before anything that changes devices or cannot be undone.
import "./overlay.css";
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { mayBeDone, useAction } from "../data/action.ts";
import { stream } from "../data/live.ts";
import { loginState } from "../data/session.ts";
import { Button } from "./button.tsx";
import type { ButtonLook } from "./button.tsx";
import { Form } from "./form.tsx";
import { Failure, Note } from "./states.tsx";

interface ConfirmProps {
  title: string;
  /** The words of the button that does it. They say how many devices, as in "Apply to 12 devices". */
  confirm: string;
  isDangerous?: boolean;
  /** Why it cannot be confirmed yet. */
  whyNot?: string | false;
  /** Shows that reason in the dialog, where no field does. */
  saysWhyNot?: boolean;
  onConfirm: () => Promise<unknown>;
  /** What will happen, and any options. It is rendered only while the dialog is open. */
  children?: ComponentChildren;
}

export function ConfirmDialog(props: ConfirmProps & { onClose: () => void }): VNode {
  const [dialog, titleId] = [useRef<HTMLDialogElement>(null), useId()];
  const close = (): void => dialog.current?.close();
  const doing = useAction(() => props.onConfirm().then(close));
  const isIn = loginState.value === "in";
  useLayoutEffect(() => {
    // A dialog that is open would keep the login form from being used.
    if (!isIn) return close();
    dialog.current?.showModal();
    // With no field to fill in, Enter must not confirm by mistake.
    dialog.current?.querySelector<HTMLElement>("input, select, textarea, footer button")?.focus();
  }, [isIn]);
  const isUnknown = mayBeDone(doing.error);
  const isLost = stream.value.state === "lost";
  const whyNot =
    (isUnknown && "It may have been done already. Close this, and look.") ||
    (isLost && "The master cannot be heard, so what you see may be out of date.") ||
    props.whyNot;
  return (
    <dialog
      class="dialog"
      aria-labelledby={titleId}
      ref={dialog}
      onClose={() => isIn && props.onClose()}
      // The Enter that opened it may still be held down.
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      onCancel={(event) => doing.isRunning && event.preventDefault()}
    >
      <Form action={doing}>
        <h2 id={titleId}>{props.title}</h2>
        {props.children}
        <Failure error={doing.error} />
        {(isUnknown || isLost || (props.saysWhyNot && whyNot && !doing.isRunning)) && (
          <Note tone="warn">{whyNot}</Note>
        )}
        <footer class="row">
          <Button onClick={close} whyNot={doing.isRunning && "It has been sent."}>
            {isUnknown ? "Close" : "Cancel"}
          </Button>
          <Button
            kind={props.isDangerous ? "danger" : "primary"}
            type="submit"
            isBusy={doing.isRunning}
            whyNot={whyNot}
          >
            {props.confirm}
          </Button>
        </footer>
      </Form>
    </dialog>
  );
}

/** A button that asks first. `whyNotOpen` is why the user cannot even ask, such as a rule that they lack. */
export function ConfirmButton(
  props: ConfirmProps & ButtonLook & { label: string; whyNotOpen?: string | false },
): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button kind={props.kind} icon={props.icon} whyNot={props.whyNotOpen} onClick={() => setOpen(true)}>
        {props.label}
      </Button>
      {isOpen && <ConfirmDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
