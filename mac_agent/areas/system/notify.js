// Shows one notification.
function main({ title, subtitle, message, sound }) {
  const app = Application.currentApplication();
  app.includeStandardAdditions = true;
  const options = { withTitle: title, subtitle };
  if (sound) options.soundName = "Glass";
  app.displayNotification(message, options);
  return {};
}
