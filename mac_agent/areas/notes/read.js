// Reads from Notes. Every property is fetched for a whole collection, since each access is an Apple Event.
const app = Application("com.apple.Notes");

const idsOf = (list) => table(list, "id").map((row) => row && row[0]);

// Notes goes on listing a deleted subfolder, and answers -1728 to every question about it.
function isDeleted(folder) {
  try {
    folder.name();
  } catch (error) {
    return error.errorNumber === -1728;
  }
  return false;
}

function folderTree(account) {
  const found = new Map();
  // An account may list nested folders among its own, so a folder's parent is whichever folder lists it.
  const visit = (holder, parent) => {
    const ids = idsOf(holder.folders);
    table(holder.folders, "name", "shared").forEach((row, index) => {
      const id = ids[index] || `${parent}/${index}`;
      const folder = holder.folders.byId(id);
      if (!found.has(id)) {
        const notes = row && attempt(() => idsOf(folder.notes));
        found.set(id, notes ? { id, name: row[0], shared: row[1], parent, notes: notes.filter(Boolean) } : null);
        if (notes) found.get(id).partial = !attempt(() => visit(folder, id)) || notes.includes(null) || !!found.get(id).partial;
      }
      if (parent && found.get(id)) found.get(id).parent = parent;
      else if (parent && !isDeleted(folder)) found.get(parent).partial = true;
    });
    return true;
  };
  visit(account, null);
  return [...found.values()];
}

function containingIn({ notes }, text) {
  const oneByOne = () =>
    table(notes, "id", "plaintext").flatMap((row) => (!row ? [null] : (row[1] || "").toLowerCase().includes(text.toLowerCase()) ? [row[0]] : []));
  return attempt(() => notes.whose({ plaintext: { _contains: text } }).id()) || oneByOne();
}

const actions = {
  folders() {
    const accounts = app.accounts().map((account) =>
      attempt(() => ({ id: account.id(), name: account.name(), folders: folderTree(account) })),
    );
    return { accounts, defaultFolder: attempt(() => app.defaultAccount.defaultFolder.id()) || null };
  },

  notes() {
    // Notes are ordered by their last change, so one edit between two fetches would pair the wrong values.
    for (let round = 0; round < 3; round++) {
      const ids = idsOf(app.notes);
      const rows = table(app.notes, "name", "modificationDate", "passwordProtected");
      if (String(idsOf(app.notes)) === String(ids)) {
        return rows.map((row, at) => row && ids[at] && { id: ids[at], title: row[0], modified: row[1], locked: row[2] });
      }
    }
    throw new Error("The notes keep changing.");
  },

  containing({ text, folders }) {
    const holders = folders ? folders.map((id) => app.folders.byId(id)) : [app];
    return holders.flatMap((holder) => containingIn(holder, text));
  },

  beginnings({ ids, length }) {
    return ids.map((id) => {
      const note = app.notes.byId(id);
      return (attempt(() => note.plaintext()) || "").slice(0, length);
    });
  },

  note({ id }) {
    const note = app.notes.byId(id);
    if (!note.exists()) return null;
    const locked = note.passwordProtected();
    const withoutData = (tag) => tag.replace(/(["'])data:[^"']*/g, "$1data:");
    return {
      title: note.name(),
      created: note.creationDate(),
      modified: note.modificationDate(),
      shared: note.shared(),
      locked,
      html: locked ? "" : note.body().replace(/<[^<>]*>/g, withoutData),
      attachments: locked ? 0 : note.attachments.id().length,
    };
  },
};
