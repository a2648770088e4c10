import { CopyButton } from "./controls.tsx";
import { Dialog } from "./dialog.tsx";

/** A key or a link, on the one occasion that it can be shown. */
export function SecretDialog({
  title,
  hint,
  secret,
  onClose,
}: {
  title: string;
  hint: string;
  secret: string;
  onClose(): void;
}) {
  return (
    <Dialog title={title} onClose={onClose}>
      <p className="muted">{hint}</p>
      <code className="long code secret">{secret}</code>
      <div className="buttons">
        <CopyButton text={secret} />
      </div>
    </Dialog>
  );
}
