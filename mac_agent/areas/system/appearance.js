// Sets System Events' dark mode and nothing else.
function main({ dark }) {
  const preferences = Application("com.apple.systemevents").appearancePreferences;
  const changed = preferences.darkMode() !== dark;
  if (changed) preferences.darkMode = dark;
  return { changed };
}
