// What Mail computes. `root.trouble` turns on one of its reported failures.
const ROLES = {
  inbox: ["INBOX"],
  sentMailbox: ["Sent Messages", "Sent Mail", "Skickat"],
  draftsMailbox: ["Drafts"],
  junkMailbox: ["Junk"],
  trashMailbox: ["Trash"],
};
const boxes = (app, role) =>
  app.root.accounts.flatMap((account) => account.mailboxes).filter((box) => ROLES[role].includes(box.name));
const address = (text) => text.replace(/^.*<|>$/g, "");

// What a script sets as `content` is `quoted`, as is the original in a reply. What the editor is given is `typed`.
// The sender sees no difference; the recipient sees it in the source.
function file(app, role, message) {
  const { subject, toRecipients, ccRecipients, bccRecipients, sender, inReplyTo } = message;
  let { typed = "", quoted = "" } = message;
  if (app.root.trouble === "filed as a quotation") [typed, quoted] = ["", typed];
  const part = (type, text) =>
    `--B\nContent-Type: text/${type}; charset=utf-8\nContent-Transfer-Encoding: base64\n\n${Buffer.from(text).toString("base64")}\n`;
  const plain = role === "draftsMailbox" ? "" : typed + (quoted && quoted.replace(/^/gm, "> "));
  const html = typed + (quoted && `<div class="Apple-Mail-URLShareWrapperClass"><blockquote type="cite">${quoted}</blockquote></div>`);
  const source = `Content-Type: multipart/alternative; boundary=B\n\n${part("plain", plain)}${part("html", html)}--B--\n`;
  const copy = { subject, content: typed + quoted, source, toRecipients, ccRecipients, bccRecipients, sender, inReplyTo };
  app.add(boxes(app, role)[0], "messages", { ...copy, id: (app.root.counter += 1) });
}

exports.get = {
  "mailbox.messages": (box, app) =>
    box.role ? boxes(app, box.role).flatMap((each) => app.resolve(each.messages)) : box.messages,
  "mailbox.account": (box, app) => app.parent(box),
  "message.mailbox": (message, app) => (app.root.trouble === "no mailbox" ? app.fail(-1728) : app.parent(message)),
  "account.mailboxes": (account) => (account.enabled ? account.mailboxes : []),
  ...Object.fromEntries(Object.keys(ROLES).map((role) => [`application.${role}`, () => ({ role })])),
};
exports.set = { "outgoing message.content": (message, quoted) => Object.assign(message, { quoted }) };
exports.made = {
  "outgoing message": (message, _, app) => Object.assign(message, { id: (app.root.counter += 1), quoted: message.content ?? "" }),
};
exports.commands = {
  reply(original, { openingWindow, replyToAll }, app) {
    const own = app.root.accounts.flatMap((account) => account.emailAddresses);
    const others = [...original.toRecipients, ...original.ccRecipients].filter((each) => !own.includes(each.address));
    const to = app.root.trouble === "other recipient" ? "list@example.org" : original.replyTo || original.sender;
    return app.add(app.root, "outgoingMessages", {
      subject: `Re: ${original.subject}`,
      id: (app.root.counter += 1),
      quoted: original.content,
      visible: openingWindow,
      inReplyTo: original.messageId,
      toRecipients: [{ address: address(to) }],
      ccRecipients: replyToAll ? others.map((each) => ({ ...each })) : [],
    });
  },
  mailto(link, _, app) {
    const { pathname, searchParams: fields } = new URL(link);
    const people = (list) => (list ? list.split(",").map((each) => ({ address: each })) : []);
    app.add(app.root, "outgoingMessages", {
      id: (app.root.counter += 1),
      subject: fields.get("subject"),
      typed: (fields.get("body") ?? "").replaceAll("\r\n", "\n"),
      visible: true,
      toRecipients: people(decodeURIComponent(pathname)),
      ccRecipients: people(fields.get("cc")),
      bccRecipients: people(fields.get("bcc")),
    });
  },
  save: (message, _, app) => void (app.root.trouble === "lost" || file(app, "draftsMailbox", message)),
  close: (message, _, app) => app.remove(message),
  send(message, _, app) {
    if (!["lost", "rejected"].includes(app.root.trouble)) file(app, "sentMailbox", message);
    return app.root.trouble !== "rejected";
  },
};
