export const themes = ["system", "light", "dark"] as const;

export const savedTheme = () => localStorage.getItem("theme") ?? "system";

export function applyTheme(theme: string): void {
  localStorage.setItem("theme", theme);
  document.documentElement.dataset.theme = theme;
}
