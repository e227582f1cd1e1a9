// Sends one text. It answers false, having sent nothing, if Messages lacks the chat or an iMessage account.
const app = Application("com.apple.MobileSMS");

function recipient({ chat, handle }) {
  if (chat) return app.chats.byId(chat).exists() ? app.chats.byId(chat) : null;
  const [account] = app.accounts.whose({ _and: [{ serviceType: "iMessage" }, { enabled: true }] })();
  return account ? account.participants.byName(handle) : null;
}

function main(given) {
  const to = recipient(given);
  if (to) app.send(given.text, { to });
  return Boolean(to);
}
