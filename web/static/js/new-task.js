// The form for a new task, in a dialog over any page.
import { ROOT, fetchPage, isTypedIn, warn } from "./page.js";

document.addEventListener("click", async (event) => {
  const link = event.target.closest("[data-new-task]");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  try {
    await (link.dataset.newTask === "filled" ? openFilled(link.href) : openBlank());
  } catch (error) {
    warn(error.status ? error.message : "Orbit could not be reached.");
  }
});

const formAt = async (url) => (await fetchPage(url)).querySelector("#main .new-task");

function freshDialog() {
  document.getElementById("new-task")?.remove();
  const template = document.getElementById("new-task-template");
  template.after(template.content.cloneNode(true));
  return document.getElementById("new-task");
}

function open(dialog) {
  dialog.querySelector("form").dataset.aside = "";
  dialog.showModal();
}

async function openFilled(url) {
  const form = await formAt(url);
  const dialog = freshDialog();
  dialog.querySelector("form").replaceWith(form);
  open(dialog);
}

// It opens before its choices have arrived, or the first letters of a title would act as shortcuts.
async function openBlank() {
  const earlier = document.getElementById("new-task");
  if (earlier && isTypedIn(earlier)) return open(earlier);
  const dialog = freshDialog();
  open(dialog);
  const filled = await formAt(`${ROOT}/tasks/new${location.pathname === `${ROOT}/tasks` ? location.search : ""}`);
  for (const name of ["assignee", "project"]) {
    const [select, source] = [dialog.querySelector(`[name=${name}]`), filled.elements[name]];
    const chosen = select.value || source.value;
    select.replaceChildren(...source.children);
    select.value = chosen;
  }
}
