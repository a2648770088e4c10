import { acting, each, type Profile } from "./profile.ts";

const acts = acting("write-external");
const runs = acting("production");
const uploads = { args: { "paths[]": "path" } } as const;

export const playwright: Profile = {
  name: "Playwright",
  signs: [["browser_navigate", "browser_snapshot"]],
  tools: {
    ...each(
      `browser_snapshot browser_take_screenshot browser_find browser_console_messages
      browser_network_requests browser_wait_for`,
      {
        class: "read",
        rule: {
          on: "filename",
          text: "{ if: { args.filename: { present: true } }, then: ask, approvers: reviewer }",
        },
      },
    ),
    ...each("browser_resize browser_emulate_media browser_hover", {
      class: "draft",
      why: "it changes only how the page is shown",
    }),
    ...each("browser_close browser_navigate_back", { class: "write-internal" }),
    browser_network_request: { class: "identity", why: "a request's headers hold credentials" },
    browser_navigate: acts("Open {url}", "Abrir {url}", {
      args: { url: "url" },
      target: "url",
      why: "an address can carry data out",
    }),
    browser_tabs: acts("Tabs: {action}", "Abas: {action}", { args: { url: "url" } }),
    browser_click: acts("Click {target|ref} ({element})", "Clicar em {target|ref} ({element})"),
    browser_type: acts("Type {text} in {target|ref}", "Digitar {text} em {target|ref}"),
    browser_press_key: acts("Press {key}", "Pressionar {key}"),
    browser_fill_form: acts("Fill in a form", "Preencher um formulário"),
    browser_select_option: acts("Choose in {target|ref}", "Escolher em {target|ref}"),
    browser_drag: acts("Drag an element", "Arrastar um elemento"),
    browser_handle_dialog: acts("Answer a dialog: {accept}", "Responder a um diálogo: {accept}"),
    browser_file_upload: acts("Upload {paths[]}", "Enviar {paths[]}", uploads),
    browser_drop: acts(
      "Drop files or data on {target}",
      "Soltar arquivos ou dados em {target}",
      uploads,
    ),
    browser_evaluate: runs("Run in the page: {function}", "Executar na página: {function}"),
    browser_run_code_unsafe: runs("Run code on this machine", "Executar código nesta máquina"),
  },
};
