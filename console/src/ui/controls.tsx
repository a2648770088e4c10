import { Check, Copy, type LucideIcon, Search } from "lucide-react";
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
} from "react";
import * as Aria from "react-aria-components";
import { useKeys } from "../app/keys.ts";
import { useWords } from "../app/reader.ts";

interface ButtonProps extends Omit<Aria.ButtonProps, "children" | "className"> {
  look?: "primary" | "danger" | "wary" | "plain" | "quiet";
  icon?: LucideIcon | undefined;
  children?: ReactNode;
  ref?: Ref<HTMLButtonElement>;
}

/** React Aria's own `isPending` leaves an announcement behind that names a button which is gone. */
export function Button(props: ButtonProps) {
  const { look = "plain", icon: Icon, children, isPending, onPress, ...rest } = props;
  return (
    <Aria.Button
      className={`button ${look}`}
      aria-disabled={isPending || undefined}
      data-busy={isPending || undefined}
      onPress={isPending ? undefined : onPress}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </Aria.Button>
  );
}

/** Browsers give a page the clipboard only over HTTPS or on loopback; the text can always be selected. */
export function CopyButton({ text, label }: { text: string; label?: string }) {
  const w = useWords("common");
  const [copied, setCopied] = useState<boolean>();
  if (!navigator.clipboard) return null;
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setCopied(true),
      () => setCopied(false),
    );
  return (
    <Button icon={copied ? Check : Copy} onPress={copy} onBlur={() => setCopied(undefined)}>
      {copied === undefined ? (label ?? w.copy) : copied ? w.copied : w.notCopied}
    </Button>
  );
}

interface FieldProps extends Omit<Aria.TextFieldProps, "children"> {
  label: ReactNode;
  hint?: ReactNode;
  problem?: string | undefined;
  lines?: number | undefined;
}

export function Field({ label, hint, problem, lines, ...rest }: FieldProps) {
  return (
    <Aria.TextField
      className="field"
      autoComplete="off"
      isInvalid={problem ? true : undefined}
      {...rest}
    >
      <Aria.Label>{label}</Aria.Label>
      {lines ? <Aria.TextArea rows={lines} /> : <Aria.Input />}
      {hint && <Aria.Text slot="description">{hint}</Aria.Text>}
      {problem && <Aria.FieldError>{problem}</Aria.FieldError>}
    </Aria.TextField>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  onChange(value: NoInfer<Value>): void;
  options: readonly (readonly [value: NoInfer<Value>, label: string, hint?: string])[];
}

/** The browser's own, which is the best there is on a phone. `bare` hides the label from sight. */
export function Select<Value extends string>(props: ChoiceProps<Value> & { bare?: boolean }) {
  const { label, value, onChange, options, bare } = props;
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id} className={bare ? "unseen" : undefined}>
        {label}
      </label>
      <select id={id} value={value} onChange={(event) => onChange(event.target.value as Value)}>
        {options.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Choices<Value extends string>({
  label,
  value,
  onChange,
  options,
}: ChoiceProps<Value>) {
  return (
    <Aria.RadioGroup
      className="choices"
      aria-label={label}
      value={value || null}
      isRequired
      onChange={(chosen) => onChange(chosen as Value)}
    >
      {options.map(([each, text, hint]) => (
        <Aria.Radio key={each} value={each} className="choice">
          <span>
            <strong>{text}</strong>
            {hint && <small>{hint}</small>}
          </span>
        </Aria.Radio>
      ))}
    </Aria.RadioGroup>
  );
}

export function Checkbox(props: {
  checked: boolean;
  onChange(checked: boolean): void;
  label: string;
  hint?: string | undefined;
  bare?: boolean;
}) {
  const { checked, onChange, label, hint, bare } = props;
  return (
    <label className="checkbox">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span className={bare ? "unseen" : undefined}>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

const TYPING_PAUSE_MS = 200;

/** `value` is what is being searched for, which follows the typing after a pause. */
export function SearchBox(props: { label: string; value: string; onSearch(text: string): void }) {
  const { label, value, onSearch } = props;
  const [typing, setTyping] = useState<string>();
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current?.focus() });
  function search() {
    if (typing !== undefined) onSearch(typing);
    setTyping(undefined);
  }
  const afterPause = useEffectEvent(search);
  useEffect(() => {
    if (typing === undefined) return;
    const timer = setTimeout(afterPause, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typing]);
  return (
    <Aria.SearchField
      className="field search"
      aria-label={label}
      value={typing ?? value}
      onChange={setTyping}
      onBlur={search}
      maxLength={200}
      onSubmit={() => input.current?.blur()}
    >
      <Search />
      <Aria.Input ref={input} placeholder={label} />
    </Aria.SearchField>
  );
}
