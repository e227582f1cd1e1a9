// What Notes computes, its losses on a rewrite included.
const below = (holder) => (holder.folders ?? []).flatMap((folder) => [folder, ...below(folder)]);
const folders = (app) => app.root.accounts.flatMap(below);
const plain = (html) =>
  html
    .replace(/<br><\/div>|<\/(div|li|h\d)>|<br>/g, "\n")
    .replace(/<[^>]*>/g, "")
    .replace(/&(lt|gt|nbsp|amp);/g, (_, name) => ({ lt: "<", gt: ">", nbsp: " ", amp: "&" })[name]);
const nextId = (app, kind) => `x-coredata://STORE/${kind}/p${(app.root.counter += 1)}`;

function write(note, html) {
  note.body = html.replace(/<img[^>]*>|<\/?a\b[^>]*>/g, "").replace(/<(\/?)h\d>/g, "<$1b>");
  note.attachments = [];
  note.name = plain(note.body).trim().split("\n")[0];
  note.modificationDate = new Date((note.modificationDate ?? new Date("2026-10-05T07:00Z")).getTime() + 1000);
}

// A deleted subfolder stays in its parent's list, but cannot be read.
const unlessDeleted = (name) => [`folder.${name}`, (folder, app) => (folder.deleted ? app.fail(-1728) : folder[name])];

exports.get = {
  ...Object.fromEntries(["name", "shared", "notes", "folders"].map(unlessDeleted)),
  "application.folders": (_, app) => folders(app),
  "application.notes": (_, app) => folders(app).flatMap((folder) => (Array.isArray(folder.notes) ? folder.notes : [])),
  "application.defaultAccount": (root) => root.accounts[0],
  "account.defaultFolder": (account) => account.folders[0],
  "account.folders": (account) => below(account).reverse(),
  "note.body": (note) => (note.passwordProtected ? "" : note.body),
  "note.plaintext": (note) => (note.passwordProtected ? "" : plain(note.body)),
};
exports.set = { "note.body": write };
exports.made = {
  note(note, _, app) {
    write(note, note.body);
    Object.assign(note, { id: nextId(app, "ICNote"), creationDate: note.modificationDate });
  },
  folder: (folder, _, app) => Object.assign(folder, { id: nextId(app, "ICFolder") }),
};
exports.commands = {
  delete(object, _, app) {
    const trash = folders(app).find((folder) => folder.name === "Recently Deleted");
    if (!("body" in object) && !app.root.accounts.includes(app.parent(object))) {
      return void Object.assign(object, { deleted: true, notes: [], folders: [] });
    }
    app.remove(object);
    if (trash && "body" in object) app.add(trash, "notes", object);
  },
};
