export const INTERACTIONS_PATH = "/slack/interactions";

export const botScopes = ["chat:write", "users:read", "users:read.email"];

/** The Slack app. With a public URL, clicks arrive by HTTP; without one, by Socket Mode. */
export function slackManifest(publicUrl?: string): object {
  const request_url = publicUrl && publicUrl.replace(/\/+$/, "") + INTERACTIONS_PATH;
  return {
    display_information: {
      name: "askfirst",
      description: "Approve, edit or reject what an AI agent asks to do.",
    },
    features: {
      app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: true },
      bot_user: { display_name: "askfirst", always_online: true },
    },
    oauth_config: { scopes: { bot: botScopes } },
    settings: {
      interactivity: { is_enabled: true, request_url },
      socket_mode_enabled: !request_url,
      org_deploy_enabled: false,
      token_rotation_enabled: false,
    },
  };
}
