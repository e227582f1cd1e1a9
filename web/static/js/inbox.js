// Selecting items, and offering the bulk buttons that apply to them.

document.addEventListener("change", ({ target }) => {
  const all = document.querySelector("[data-select-all]");
  const boxes = [...document.querySelectorAll("input[form=bulk]")];
  if (target === all) for (const box of boxes) box.checked = all.checked;
  else if (!boxes.includes(target)) return;
  const selected = boxes.filter((box) => box.checked);
  all.checked = selected.length === boxes.length;
  all.indeterminate = selected.length > 0 && !all.checked;
  document.querySelector("[data-selected]").textContent = selected.length ? `${selected.length} selected` : "Select all";
  for (const button of document.querySelectorAll("[data-offer]")) {
    const fitting = selected.filter((box) => box.dataset.offers.split(" ").includes(button.dataset.offer)).length;
    button.hidden = !fitting;
    button.querySelector("span").textContent = fitting < selected.length ? `${fitting} of ${selected.length}` : "";
  }
});
