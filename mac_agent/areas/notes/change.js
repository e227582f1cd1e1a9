// Changes or shows one note or folder. It answers null, having done nothing, if that is gone or has changed.
const app = Application("com.apple.Notes");

function unchangedNote({ id, modified }) {
  const note = app.notes.byId(id);
  return note.exists() && note.modificationDate().getTime() === Date.parse(modified) ? note : null;
}

const actions = {
  show({ id }) {
    const note = app.notes.byId(id);
    if (!note.exists()) return null;
    app.show(note);
    app.activate();
    return {};
  },

  create({ folder, html }) {
    const holder = app.folders.byId(folder);
    if (!holder.exists()) return null;
    const note = app.Note({ body: html });
    holder.notes.push(note);
    return { id: note.id(), title: note.name() };
  },

  rewrite(given) {
    const note = unchangedNote(given);
    if (!note) return null;
    note.body = given.html;
    return { id: given.id, title: note.name() };
  },

  delete(given) {
    const note = unchangedNote(given);
    if (!note) return null;
    app.delete(note);
    return {};
  },

  createFolder({ account, parent, name }) {
    const holder = parent ? app.folders.byId(parent) : app.accounts.byId(account);
    if (!holder.exists()) return null;
    const folder = app.Folder({ name });
    holder.folders.push(folder);
    return { id: folder.id() };
  },

  renameFolder({ id, name }) {
    const folder = app.folders.byId(id);
    if (!folder.exists()) return null;
    folder.name = name;
    return { name: folder.name() };
  },

  deleteFolder({ id }) {
    const folder = app.folders.byId(id);
    if (!folder.exists()) return null;
    app.delete(folder);
    return {};
  },
};
