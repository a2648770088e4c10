export const themes = ["system", "light", "dark"] as const;

export type Theme = (typeof themes)[number];

const KEY = "askfirst-theme";

export function savedTheme(): Theme {
  return themes.find((theme) => theme === localStorage.getItem(KEY)) ?? "system";
}

export function applyTheme(theme: Theme): void {
  localStorage.setItem(KEY, theme);
  document.documentElement.dataset.theme = theme;
}
