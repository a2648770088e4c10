import { acting, each, type Profile } from "./profile.ts";

const args = { path: "path" } as const;
const overwrites = acting("destructive", "path");

export const filesystem: Profile = {
  name: "filesystem",
  signs: [["list_allowed_directories", "list_directory"]],
  tools: {
    ...each(
      `read_file read_text_file read_media_file list_directory list_directory_with_sizes
      directory_tree search_files get_file_info`,
      { class: "read", args },
    ),
    read_multiple_files: { class: "read", args: { "paths[]": "path" } },
    list_allowed_directories: { class: "read", returns: "{ private: true, trusted: true }" },
    write_file: overwrites("Write the file {path}", "Gravar o arquivo {path}", { args }),
    edit_file: overwrites("Edit the file {path}", "Editar o arquivo {path}", { args }),
    move_file: overwrites("Move {source} to {destination}", "Mover {source} para {destination}", {
      args: { source: "path", destination: "path" },
      target: "source",
    }),
    create_directory: overwrites("Create the folder {path}", "Criar a pasta {path}", {
      class: "write-internal",
      args,
    }),
  },
};
