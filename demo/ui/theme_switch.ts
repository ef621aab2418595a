/** The page follows the system's theme until the button is pressed. */
export function start_theme_switch(button: HTMLElement): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const { dataset } = document.documentElement;
  const is_dark = (): boolean => (dataset.theme ? dataset.theme === 'dark' : system.matches);
  const show_state = (): void => void (button.ariaPressed = String(is_dark()));

  button.addEventListener('click', () => {
    dataset.theme = is_dark() ? 'light' : 'dark';
    show_state();
  });
  system.addEventListener('change', show_state);
  show_state();
}
