// A shortcut clicks the control that announces it, and Escape goes back to the text.
document.addEventListener("keydown", (event) => {
  const isInField = event.target.matches("input");
  if (event.defaultPrevented) return;
  if (event.key === "Escape" && !document.querySelector(".q-dialog, .q-menu")) {
    document.querySelector(".cm-content")?.focus();
  }
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  // A digit goes by its place on the keyboard, since Shift changes what it types.
  const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toUpperCase();
  if (isInField && "ZY".includes(key)) return;
  const control = document.querySelector(`[aria-keyshortcuts~="${CSS.escape(`Control+${event.shiftKey ? "Shift+" : ""}${key}`)}"]`);
  if (!control) return;
  event.preventDefault();
  if (document.querySelector(".q-dialog")) return;
  control.click();
  if (control.role === "tab") control.focus();
});
