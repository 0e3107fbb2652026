// Fields. Each has a label, and may have a hint or an error under it.
import "./form.css";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import type { UserAction } from "../data/action.ts";
import { Icon } from "./icon.tsx";

interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  error?: string | false;
}

interface TextProps extends FieldProps {
  value: string;
  onInput: (value: string) => void;
  type?: "text" | "password" | "number" | "datetime-local";
  /** With it, the field has several lines. */
  rows?: number;
  /** For config, targets and other text that a machine reads. */
  isCode?: boolean;
  placeholder?: string;
  autocomplete?: string;
  suggestions?: readonly string[];
  required?: boolean;
}

/** Values, or labels by value. */
type Options = readonly string[] | Record<string, string>;
type ChoiceProps = FieldProps & { value: string; options: Options; onChange: (value: string) => void };

const pairsOf = (options: Options): [string, string][] =>
  Array.isArray(options) ? options.map((each: string) => [each, each]) : Object.entries(options);

export function Form(props: { action: Pick<UserAction, "run">; children: ComponentChildren }): VNode {
  const submit = (event: Event): void => {
    event.preventDefault();
    // A dialog's form may stand inside another.
    event.stopPropagation();
    props.action.run();
  };
  return (
    <form class="stack" onSubmit={submit}>
      {props.children}
    </form>
  );
}

type ControlProps = { id: string; "aria-describedby"?: string; "aria-invalid"?: true };

function Field({
  label,
  hint,
  error,
  control,
}: FieldProps & { control: (props: ControlProps) => VNode }): VNode {
  const id = useId();
  const note = error || hint;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {control({
        id,
        "aria-describedby": note ? `${id}-note` : undefined,
        "aria-invalid": error ? true : undefined,
      })}
      {note && (
        <p id={`${id}-note`} class={error ? "field-error" : "muted small"}>
          {error && <Icon name="bad" />}
          {note}
        </p>
      )}
    </div>
  );
}

export function TextField(props: TextProps): VNode {
  const { value, type = "text", rows, placeholder, required, suggestions, autocomplete = "off" } = props;
  const common = {
    class: props.isCode ? "input mono" : "input",
    ...{ value, placeholder, required, autocomplete, spellcheck: false, autocapitalize: "off" as const },
    onInput: (event: { currentTarget: { value: string } }) => props.onInput(event.currentTarget.value),
  };
  const control = (own: ControlProps): VNode =>
    rows ? (
      <textarea {...own} {...common} rows={rows} />
    ) : (
      <>
        <input
          {...own}
          {...common}
          type={type as "text"}
          step={type === "number" ? "any" : undefined}
          list={suggestions ? `${own.id}-list` : undefined}
        />
        {suggestions && (
          <datalist id={`${own.id}-list`}>
            {suggestions.map((each) => (
              <option value={each} />
            ))}
          </datalist>
        )}
      </>
    );
  return <Field {...props} control={control} />;
}

export function Select(props: ChoiceProps): VNode {
  const control = (own: ControlProps): VNode => (
    <select
      {...own}
      class="input"
      value={props.value}
      onChange={(event) => props.onChange(event.currentTarget.value)}
    >
      {pairsOf(props.options).map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>
  );
  return <Field {...props} control={control} />;
}

/** One of a few, all in sight. In a toolbar the label is for screen readers alone. */
export function Choice({ label, value, options, onChange }: Omit<ChoiceProps, "hint" | "error">): VNode {
  const name = useId();
  return (
    <div class="field">
      <span id={name}>{label}</span>
      <div class="choice" role="radiogroup" aria-labelledby={name}>
        {pairsOf(options).map(([each, text]) => (
          <label>
            <input type="radio" name={name} checked={each === value} onChange={() => onChange(each)} />
            {text}
          </label>
        ))}
      </div>
    </div>
  );
}

export function Checkbox(
  props: Omit<FieldProps, "error"> & { isChecked: boolean; onChange: (isChecked: boolean) => void },
): VNode {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={props.isChecked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      <span>
        {props.label}
        {props.hint && <span class="muted small">{props.hint}</span>}
      </span>
    </label>
  );
}

/** The key `/` moves the focus to the first one in the view. */
export function SearchField(
  props: Pick<TextProps, "label" | "value" | "onInput" | "placeholder"> & {
    onKeyDown?: (event: KeyboardEvent) => void;
  },
): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const jump = (event: KeyboardEvent): void => {
      const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
      if (event.key !== "/" || isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", jump);
    return () => removeEventListener("keydown", jump);
  }, []);
  return (
    <div class="search">
      <Icon name="search" />
      <input
        class="input"
        type="search"
        ref={input}
        aria-label={props.label}
        placeholder={props.placeholder ?? props.label}
        spellcheck={false}
        autocapitalize="off"
        value={props.value}
        onInput={(event) => props.onInput(event.currentTarget.value)}
        onKeyDown={props.onKeyDown}
      />
    </div>
  );
}
