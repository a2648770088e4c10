import { X } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";
import { useWords } from "../app/reader.ts";
import { useChange } from "../app/server.ts";
import { Button } from "./controls.tsx";
import { Problem } from "./page.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  wide?: boolean | undefined;
  children?: ReactNode;
}

export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const w = useWords("common");
  return (
    <Aria.ModalOverlay className="overlay" isOpen onOpenChange={onClose}>
      <Aria.Modal className={wide ? "modal wide" : "modal"}>
        <Aria.Dialog className="dialog">
          <div className="heading">
            <Aria.Heading slot="title">{title}</Aria.Heading>
            <Button look="quiet" icon={X} aria-label={w.close} onPress={onClose} />
          </div>
          {children}
        </Aria.Dialog>
      </Aria.Modal>
    </Aria.ModalOverlay>
  );
}

interface FormDialogProps extends DialogProps {
  submit: string;
  danger?: boolean | undefined;
  /** Whether the form may be sent yet. */
  ready?: boolean | undefined;
  /** The dialog closes when this resolves, unless to `"stay"`, and shows what it throws. */
  send(): Promise<unknown>;
  back?: (() => void) | undefined;
}

export function FormDialog({
  submit,
  danger,
  ready = true,
  send,
  back,
  children,
  ...dialog
}: FormDialogProps) {
  const w = useWords("common");
  const change = useChange(async () => {
    if ((await send()) !== "stay") dialog.onClose();
  });
  return (
    <Dialog {...dialog}>
      <Aria.Form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (ready && !change.isPending) change.mutate();
        }}
      >
        {children}
        <Problem error={change.error} />
        <div className="buttons">
          <Button onPress={back ?? dialog.onClose}>{back ? w.back : w.cancel}</Button>
          <Button
            type="submit"
            look={danger ? "danger" : "primary"}
            isDisabled={!ready}
            isPending={change.isPending}
          >
            {submit}
          </Button>
        </div>
      </Aria.Form>
    </Dialog>
  );
}
