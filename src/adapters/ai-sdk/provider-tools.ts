import type { Notice } from "../notice.ts";

/** One white pixel. A computer call can be answered with nothing but a screenshot. */
const BLANK_SCREEN =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==";

type Output = Record<string, unknown>;
type Form = (text: string, succeeded: boolean, own: Output) => Output;

const after = (own: unknown, text: string) => (own ? `${own}\n${text}` : text);

/** The provider checks these tools' outputs against its own schemas, and drops other fields. */
const forms: Record<string, Form> = {
  "openai.shell": (text, succeeded, own) => {
    const outputs: Output[] = Array.isArray(own.output) ? own.output : [];
    const outcome = { type: "exit", exitCode: succeeded ? 0 : 1 };
    const last = outputs.at(-1) ?? { stdout: "", outcome };
    return { output: [...outputs.slice(0, -1), { ...last, stderr: after(last.stderr, text) }] };
  },
  "openai.local_shell": (text, _, own) => ({ output: after(own.output, text) }),
  "openai.apply_patch": (text, succeeded, own) => ({
    status: own.status ?? (succeeded ? "completed" : "failed"),
    output: after(own.output, text),
  }),
  "openai.tool_search": (_text, _, own) => ({ tools: own.tools ?? [] }),
  "openai.computer": (_text, _, own) => ({
    output: own.output ?? { type: "computer_screenshot", imageUrl: BLANK_SCREEN },
  }),
};

export function hasForm(tool: object): boolean {
  return formOf(tool) !== undefined;
}

/** A notice that is also an output of that provider's tool, with its words where the model looks. */
export function inFormOf(tool: object, notice: Notice): Notice {
  const form = formOf(tool);
  if (!form) return notice;
  const own: Output = { ...Object(notice.result) };
  const text = [notice.message, notice.error].filter(Boolean).join(" ");
  return { ...own, ...notice, ...form(text, notice.askfirst === "succeeded", own) };
}

function formOf(tool: object): Form | undefined {
  return "id" in tool && typeof tool.id === "string" ? forms[tool.id] : undefined;
}
