/**
 * Notes where the focus is in root. If an update takes that element away, the function that it returns
 * gives the focus to the nearest one around it that is left, so that a keyboard goes on from there.
 */
export function holdFocus(root: HTMLElement): () => void {
  const around: HTMLElement[] = [];
  if (root.contains(document.activeElement)) for (let each = document.activeElement as HTMLElement | null; each; each = each.parentElement) around.push(each);
  return () => {
    if (around[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const heir = around.find((each) => each.isConnected && each.matches("section, form, main, [tabindex]"));
    if (heir && !heir.hasAttribute("tabindex")) heir.tabIndex = -1;
    heir?.focus({ preventScroll: true });
  };
}
