// Reads from Mail. Nothing here changes, moves or sends a message.
const app = Application("com.apple.mail");
const ROLES = { inbox: "inbox", sent: "sentMailbox", drafts: "draftsMailbox", junk: "junkMailbox", trash: "trashMailbox" };
const MAX_HEADER = 500;

const seconds = (date) => Math.floor(date.getTime() / 1000);
const header = (text) => (text || "").slice(0, MAX_HEADER);
// The address ends a sender, so it is the name that gets cut.
const sender = (text) => (text && text.length > MAX_HEADER ? text.slice(0, 250) + text.slice(-250) : text || "");
const holder = (account) => (account ? app.accounts.byId(account) : app);

const optional = (get) => orElse(get, null, (number) => !DENIALS.includes(number));

function mailboxesOf(owner, accountName) {
  const rows = table(owner.mailboxes, "name", "unreadCount");
  return owner.mailboxes().map((mailbox, index) => {
    if (!rows[index] || !rows[index][0]) return null;
    const path = [rows[index][0]];
    for (let at = mailbox; (at = optional(() => at.container())) && path.length < 20; ) {
      const name = optional(() => at.name());
      if (!name) break;
      path.unshift(name);
    }
    if (path.length > 1 && path[0] === accountName) path.shift();
    return { path: path.join("/"), unread: rows[index][1] };
  });
}

function headers(place, { since, until, unread, subject }) {
  const mailbox = place.role ? app[ROLES[place.role]] : holder(place.account).mailboxes[place.index];
  if (!place.role && mailbox.name() !== place.name) throw new Error("The mailboxes changed.");
  const tests = [
    { dateReceived: { _greaterThanEquals: new Date(since * 1000) } },
    { dateReceived: { _lessThanEquals: new Date(until * 1000) } },
    ...(unread ? [{ readStatus: false }] : []),
    ...(subject ? [{ subject: { _contains: subject } }] : []),
  ];
  const messages = mailbox.messages.whose({ _and: tests });
  const ids = messages.id();
  if (!ids.length) return [];
  const rows = table(messages, "dateReceived", "subject", "sender");
  const accounts = (place.role && optional(() => messages.mailbox.account.id())) || [];
  const names = (place.role && optional(() => messages.mailbox.name())) || [];
  // A message that arrives between two of these fetches would pair the wrong values.
  if (String(messages.id()) !== String(ids)) throw new Error("The mailbox changed.");
  return rows.map((row, at) => row && row[0] && [ids[at], seconds(row[0]), header(row[1]), sender(row[2]), accounts[at], names[at]]);
}

// A row of the index need not have the same number here, so a message counts only if it is provably the one meant.
function locate({ places, number, received, messageId, subject }) {
  const isMeant = (message) =>
    messageId
      ? message.messageId() === messageId
      : seconds(message.dateReceived()) === received && (subject === null || message.subject() === subject);
  for (const place of places) {
    const owner = holder(place.account);
    if (place.account && !owner.exists()) continue;
    const addresses = place.role
      ? [place]
      : table(owner.mailboxes, "name").flatMap((row, index) => (row && row[0] === place.name ? [{ ...place, index }] : []));
    for (const address of addresses) {
      const { messages } = place.role ? app[ROLES[place.role]] : owner.mailboxes[address.index];
      const numbered = messages.byId(number);
      if (numbered.exists() && isMeant(numbered)) return { message: numbered, address };
      const [message] = messageId ? messages.whose({ messageId })() : [];
      if (message) return { message, address };
    }
  }
  return null;
}

const people = (list) => {
  const names = list.name();
  return list.address().map((address, index) => [header(names[index]), header(address)]);
};

const DETAILS = {
  address: (message, address) => ({ ...address, id: message.id(), messageId: message.messageId() }),
  preview: (message) => ({ unread: !message.readStatus(), text: optional(() => message.content().slice(0, 1000)) }),
  whole: (message) => ({
    subject: header(message.subject()),
    sender: sender(message.sender()),
    replyTo: sender(message.replyTo()),
    to: people(message.toRecipients),
    cc: people(message.ccRecipients),
    mailbox: optional(() => message.mailbox.name()),
    unread: !message.readStatus(),
    messageId: message.messageId(),
    attachments: optional(() => message.mailAttachments.name().map(header)),
    text: (message.content() || "").slice(0, 1000000),
  }),
};

const actions = {
  accounts({ withMailboxes }) {
    const described = (account) => {
      const name = account.name();
      return {
        id: account.id(),
        name,
        addresses: account.emailAddresses() || [],
        fullName: account.fullName() || "",
        enabled: account.enabled(),
        mailboxes: withMailboxes ? mailboxesOf(account, name) : [],
      };
    };
    const accounts = app.accounts().map((account) => attempt(() => described(account)));
    return { accounts, local: withMailboxes ? mailboxesOf(app, null) : [] };
  },

  search(given) {
    const deadline = Date.now() + given.seconds * 1000;
    return given.places.map((place, index) => {
      if (index && Date.now() >= deadline) return { skipped: true };
      try {
        return { rows: optional(() => headers(place, given)) || headers(place, given) };
      } catch (error) {
        if (place.role || DENIALS.includes(error.errorNumber)) throw error;
        return { error: error.errorNumber || -2700 };
      }
    });
  },

  messages({ wanted, detail }) {
    const details = (found) => found && DETAILS[detail](found.message, found.address);
    // A message whose preview fails is still listed.
    return wanted.map((each) => (detail === "preview" ? attempt(() => details(locate(each))) : details(locate(each))));
  },
};
