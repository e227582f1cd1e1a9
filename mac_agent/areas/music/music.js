const app = Application("com.apple.Music");
const library = () => app.sources[0].libraryPlaylists[0];

// Music raises an error for a value that it does not have, such as the current track of a stream.
const optional = (get) => orElse(get, null, (number) => MISSING.includes(number));

const describe = (track) => ({
  id: optional(() => track.persistentID()),
  title: track.name(),
  artist: track.artist(),
  album: track.album(),
  seconds: track.duration(),
});

const actions = {
  state() {
    // Any other question would start the app.
    if (!app.running()) return { state: "not running", track: null };
    return {
      state: app.playerState(),
      track: optional(() => describe(app.currentTrack)),
      stream: optional(() => app.currentStreamTitle()),
      position: optional(() => app.playerPosition()),
    };
  },

  search({ text, only, limit }) {
    const found = app.search(library(), { for: text, only }) || [];
    return { total: found.length, tracks: found.slice(0, limit).map((track) => attempt(() => describe(track))) };
  },

  playlists() {
    return table(app.playlists, "persistentID", "name").map((row) => row && { id: row[0], name: row[1] || "" });
  },

  start({ track, playlist }) {
    const [found] = (track ? library().tracks : app.playlists).whose({ persistentID: track || playlist })();
    if (!found) return null;
    app.play(found);
    delay(0.5);
    return actions.state();
  },

  control({ command }) {
    if (app.running() || ["play", "playpause"].includes(command)) {
      app[command]();
      delay(0.5);
    }
    return actions.state();
  },
};
