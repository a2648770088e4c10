import { acting, type Profile, reads } from "./profile.ts";

const REPO = "{owner}/{repo}";
const ISSUE = `${REPO}#{issue_number}`;
const PULL = `${REPO}#{pull_number|pullNumber}`;

/** Anyone who can see the repository reads these, and it may be public. */
const publishes = acting("write-external", "repo");

/** GitHub's own server, and the reference server that came before it. */
export const github: Profile = {
  name: "GitHub",
  signs: [
    ["get_file_contents", "search_code"],
    ["get_file_contents", "list_pull_requests"],
    ["issue_read", "list_issues"],
    ["pull_request_read", "list_pull_requests"],
  ],
  tools: {
    ...reads(`get_file_contents get_commit get_tag get_latest_release get_release_by_tag
      list_branches list_commits list_releases list_tags get_issue issue_read list_issues
      list_issue_types get_label list_label get_pull_request pull_request_read list_pull_requests
      get_pull_request_files get_pull_request_status get_pull_request_comments
      get_pull_request_reviews search_code search_issues search_pull_requests search_repositories
      search_users search_orgs get_me get_teams get_team_members actions_get actions_list
      get_job_logs get_workflow_run list_workflows list_workflow_runs list_workflow_jobs
      projects_get projects_list list_notifications get_notification_details`),
    create_issue: publishes(
      `Open an issue in ${REPO}: {title}`,
      `Abrir uma issue em ${REPO}: {title}`,
    ),
    update_issue: publishes(`Change the issue ${ISSUE}`, `Alterar a issue ${ISSUE}`),
    issue_write: publishes(
      `Write an issue in ${REPO} ({method})`,
      `Gravar uma issue em ${REPO} ({method})`,
    ),
    sub_issue_write: publishes(
      `Change the sub-issues of ${ISSUE}`,
      `Alterar as subissues de ${ISSUE}`,
    ),
    label_write: publishes(
      `Label {name} in ${REPO}: {method}`,
      `Rótulo {name} em ${REPO}: {method}`,
    ),
    add_issue_comment: publishes(`Comment on ${ISSUE}: {body}`, `Comentar em ${ISSUE}: {body}`),
    create_pull_request: publishes(
      `Propose {head} for {base} in ${REPO}: {title}`,
      `Propor {head} para {base} em ${REPO}: {title}`,
    ),
    update_pull_request: publishes(
      `Change the pull request ${PULL}`,
      `Alterar o pull request ${PULL}`,
    ),
    update_pull_request_branch: publishes(
      `Update the branch of ${PULL}`,
      `Atualizar o branch de ${PULL}`,
    ),
    create_pull_request_review: publishes(`Review ${PULL}: {event}`, `Revisar ${PULL}: {event}`),
    pull_request_review_write: publishes(`Review ${PULL}: {method}`, `Revisar ${PULL}: {method}`),
    add_comment_to_pending_review: publishes(
      `Comment on {path} in ${PULL}`,
      `Comentar {path} em ${PULL}`,
    ),
    request_copilot_review: publishes(
      `Ask Copilot to review ${PULL}`,
      `Pedir ao Copilot que revise ${PULL}`,
    ),
    assign_copilot_to_issue: publishes(
      `Give Copilot an issue of ${REPO}`,
      `Atribuir ao Copilot uma issue de ${REPO}`,
    ),
    create_branch: publishes(
      `Create the branch {branch} in ${REPO}`,
      `Criar o branch {branch} em ${REPO}`,
    ),
    create_or_update_file: publishes(
      `Commit {path} to {branch} of ${REPO}`,
      `Gravar {path} em {branch} de ${REPO}`,
    ),
    push_files: publishes(
      `Push to {branch} of ${REPO}: {message}`,
      `Enviar para {branch} de ${REPO}: {message}`,
    ),
    fork_repository: publishes(`Fork ${REPO}`, `Criar um fork de ${REPO}`),
    create_repository: publishes("Create the repository {name}", "Criar o repositório {name}", {
      target: "name",
    }),
    delete_file: publishes(
      `Delete {path} from {branch} of ${REPO}`,
      `Excluir {path} de {branch} de ${REPO}`,
      { class: "destructive" },
    ),
    merge_pull_request: publishes(`Merge ${PULL}`, `Mesclar ${PULL}`, { class: "production" }),
    actions_run_trigger: publishes(
      `Workflows of ${REPO}: {method}`,
      `Workflows de ${REPO}: {method}`,
      { class: "production" },
    ),
  },
};
