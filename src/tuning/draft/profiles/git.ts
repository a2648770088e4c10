import { acting, type Profile, reads } from "./profile.ts";

// `repo_path` stays a text. As a `path` it would block every commit in a repository that holds the
// policy, and refuse the usual ".".
const changes = acting("write-internal", "repo_path");

export const git: Profile = {
  name: "git",
  signs: [["git_status"], ["git_checkout"]],
  tools: {
    ...reads("git_status git_diff_unstaged git_diff_staged git_diff git_log git_show git_branch"),
    git_add: changes("Stage {files} in {repo_path}", "Preparar {files} em {repo_path}", {
      args: { files: "list" },
    }),
    git_reset: changes(
      "Unstage everything in {repo_path}",
      "Esvaziar a área de preparo de {repo_path}",
    ),
    git_commit: changes(
      "Commit in {repo_path}: {message}",
      "Fazer commit em {repo_path}: {message}",
    ),
    git_create_branch: changes(
      "Create the branch {branch_name} in {repo_path}",
      "Criar o branch {branch_name} em {repo_path}",
    ),
    git_checkout: changes(
      "Switch {repo_path} to {branch_name}",
      "Mudar {repo_path} para {branch_name}",
    ),
  },
};
