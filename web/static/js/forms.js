// Forms are posted from here, so that a refusal, or a lost connection, leaves what was typed where it is.
import { followFrom } from "./live.js";
import { fetchPage, isTypedIn, parse, reason, swap, warn } from "./page.js";

const UNREACHABLE = "Orbit could not be reached. What you typed is still here: try again in a moment.";
// An address that opens another program leaves this page where it is.
const LEAVING_MS = 5000;

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post" || "native" in form.dataset) return;
  event.preventDefault();
  if (form.ariaBusy || !(await confirmed(event.submitter))) return;
  form.ariaBusy = "true";
  form.querySelector(".refusal")?.remove();
  try {
    await follow(form, await send(form, event.submitter));
  } catch (error) {
    refuse(form, error.status ? error.message : UNREACHABLE);
  } finally {
    form.ariaBusy = null;
  }
});

// A question from the server is about the form as it was sent.
document.addEventListener("change", (event) => event.target.form?.querySelector(".question")?.remove());
document.addEventListener("close", (event) => event.target.querySelector(".question")?.remove(), true);

function confirmed(button) {
  if (!button?.dataset.confirm) return true;
  const dialog = document.getElementById("confirm");
  dialog.querySelector("[data-question]").textContent = button.dataset.confirm;
  dialog.querySelector("[data-answer]").textContent = button.textContent.trim() || button.ariaLabel;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((answer) => dialog.addEventListener("close", () => answer(dialog.returnValue), { once: true }));
}

function send(form, button) {
  const url = new URL(button?.getAttribute("formaction") ?? form.getAttribute("action"), location);
  const headers = { "Orbit-Purpose": "submit", "Orbit-CSRF": document.querySelector("meta[name=csrf]").content };
  const fields = [...new FormData(form, button)];
  if (!("upload" in form.dataset)) return fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) });
  const [, file] = fields.find(([, value]) => value instanceof File);
  for (const [name, value] of fields) if (value !== file && name !== "_csrf") url.searchParams.append(name, value);
  url.searchParams.set("filename", file.name);
  return fetch(url, { method: "POST", headers, body: file });
}

async function follow(form, response) {
  form.querySelector(".question")?.remove();
  if (response.headers.has("Orbit-Question")) {
    // Last in the form, so that Enter in a field never presses the button that answers it.
    form.append(parse(await response.text()).querySelector(".question"));
    return form.lastElementChild.scrollIntoView({ block: "nearest" });
  }
  if (!response.ok) {
    refuse(form, await reason(response));
    // After a new sign-in in another tab, this picks up its token, and the same form can be sent again.
    if (response.status === 403) await fetchPage(location.href);
    return;
  }
  const target = response.headers.get("Location");
  if (!target) return show(parse(await response.text()), form);
  const url = new URL(target, location);
  if ("aside" in form.dataset) return stay(form, url);
  const here = url.origin === location.origin && url.pathname + url.search === location.pathname + location.search;
  if (here && document.getElementById("notices")) show(await fetchPage(url, { purpose: "show" }), form);
  else await leaveFor(url);
}

// A dialog that has nothing to do with the page under it leaves that as it is, and offers the page that it led to.
async function stay(form, url) {
  const notice = (await fetchPage(url, { purpose: "show" })).querySelector(".notice");
  const dialog = form.closest("dialog");
  dialog.close();
  dialog.remove();
  if (!notice) return;
  notice.append(Object.assign(document.createElement("a"), { className: "button small", href: url, textContent: "Open" }));
  document.getElementById("notices").replaceChildren(notice);
}

// The form stays busy while the next page loads, or a second press would send it again.
function leaveFor(url) {
  location.assign(url);
  return new Promise((resume) => setTimeout(resume, LEAVING_MS));
}

const shapeOf = (form) => [form.getAttribute("action"), ...[...form.querySelectorAll("[name]")].map((field) => field.name)].join();

// Another form that is half filled in moves over whole, with the version that it was opened at.
function keepDrafts(page, sent) {
  const fresh = [...page.forms];
  for (const draft of document.querySelectorAll("#main form[method=post]:not(.bulk)")) {
    if (draft !== sent && isTypedIn(draft)) fresh.find((form) => shapeOf(form) === shapeOf(draft))?.replaceWith(draft);
  }
}

function show(page, sent) {
  // Closing a dialog hands the focus back to its button, where `swap` can keep it.
  document.querySelector("dialog[open]")?.close();
  document.title = page.title;
  keepDrafts(page, sent);
  document.getElementById("notices").replaceChildren(...page.getElementById("notices").children);
  swap(page, "#main, .count[data-live]");
  followFrom(page);
}

function refuse(form, text) {
  const place = form.querySelector("dialog[open] .form") ?? form;
  if (place.matches(".inline, .bulk")) return warn(text);
  const refusal = Object.assign(document.createElement("p"), { className: "refusal", role: "alert", textContent: text });
  place.prepend(refusal);
  refusal.scrollIntoView({ block: "nearest" });
}
