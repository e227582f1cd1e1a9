// Shows one item, with the command that Spotlight uses for it.
function main({ id }) {
  const app = Application("com.apple.Photos");
  app.spotlight(app.mediaItems.byId(id));
  app.activate();
  return true;
}
