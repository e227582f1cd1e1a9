// Marks, shows and writes messages. Only `finish` can send, and only to recipients that it has read back from Mail.
// Nothing here sets `content`: Mail would send it as a quotation. editor.py puts the text in.
const app = Application("com.apple.mail");
const LOOKS = 15;

// The message at an address from read.js, if it is still that message.
function messageAt({ role, account, index, id, messageId }) {
  const owner = account ? app.accounts.byId(account) : app;
  const message = (role ? app[role === "inbox" ? role : `${role}Mailbox`] : owner.mailboxes[index]).messages.byId(id);
  return message.exists() && message.messageId() === messageId ? message : null;
}

// This only tells the message from others of its subject. composing.py judges what it says.
const letters = (text) => (text || "").normalize().replace(/[\s\ufffc>]+/g, "");
const addresses = (message) =>
  [message.toRecipients, message.ccRecipients, message.bccRecipients].flatMap((list) => list.address());

// Mail can be set to copy the owner, so their own addresses may be added.
function goesTo(message, { recipients, own }) {
  const actual = addresses(message).map((address) => address.toLowerCase());
  const allowed = [...recipients, ...own];
  return recipients.every((each) => actual.includes(each)) && actual.every((each) => allowed.includes(each));
}

// A message that has just been filed may be renumbered, or not yet give its source.
const optional = (get) => orElse(get, null, () => true);

// Does `act`, and gives the new message of that subject and text that then turns up in the mailbox.
function turnsUp(mailbox, { subject, body }, act) {
  const ids = () => mailbox.messages.whose({ subject }).id();
  const before = ids();
  if (act() === false) return { outcome: "rejected" };
  let found = { outcome: "unseen" };
  for (let look = 0; look < LOOKS && !found.source; look++) {
    if (look) delay(1);
    for (const id of ids().filter((each) => !before.includes(each))) {
      const message = mailbox.messages.byId(id);
      const content = optional(() => message.content());
      if (content !== null && letters(content).includes(letters(body))) {
        found = { outcome: "done", content, source: optional(() => message.source()) };
      }
    }
  }
  return found;
}

function shown(message, { sender }) {
  // Set before the recipients, the sender makes Mail save a first draft without them.
  if (sender) message.sender = sender;
  app.activate();
  return { id: message.id(), subject: message.subject(), recipients: addresses(message) };
}

const actions = {
  mark({ addresses: wanted, read }) {
    return wanted.map(messageAt).map((message) => {
      if (message) message.readStatus = read;
      return Boolean(message) && message.readStatus() === read;
    });
  },

  show({ address, select }) {
    const message = messageAt(address);
    if (!message) return null;
    const [viewer] = select ? app.messageViewers() : [];
    if (viewer) {
      viewer.selectedMailboxes = [message.mailbox()];
      viewer.selectedMessages = [message];
    } else {
      app.open(message);
    }
    app.activate();
    return {};
  },

  mailto({ url }) {
    app.mailto(url);
    app.activate();
    return {};
  },

  compose(given) {
    const message = app.OutgoingMessage({ subject: given.subject, visible: true });
    app.outgoingMessages.push(message);
    const person = ([name, address]) => (name ? { name, address } : { address });
    for (const each of given.to) message.toRecipients.push(app.ToRecipient(person(each)));
    for (const each of given.cc) message.ccRecipients.push(app.CcRecipient(person(each)));
    for (const each of given.bcc) message.bccRecipients.push(app.BccRecipient(person(each)));
    return shown(message, given);
  },

  reply(given) {
    const original = messageAt(given.address);
    return original && shown(app.reply(original, { openingWindow: true, replyToAll: given.all }), given);
  },

  discard({ id }) {
    app.close(app.outgoingMessages.byId(id), { saving: "no" });
    return {};
  },

  finish(given) {
    const message = app.outgoingMessages.byId(given.id);
    if (given.mode === "save") {
      return turnsUp(app.draftsMailbox, given, () => {
        app.save(message);
        app.close(message, { saving: "yes" });
      });
    }
    if (message.subject() !== given.subject || !goesTo(message, given)) {
      actions.discard(given);
      return { outcome: "recipients" };
    }
    return turnsUp(app.sentMailbox, given, () => app.send(message));
  },
};
