const app = Application("com.apple.Music");
const library = () => app.sources[0].libraryPlaylists[0];

// Music raises an error for a value that it does not have, such as the current track of a stream.
function optional(get) {
  try {
    return get();
  } catch (error) {
    if ([-1728, -1719].includes(error.errorNumber)) return null;
    throw error;
  }
}

// These concern the app or the permission. Any other error concerns one item, which is then undefined.
const OF_THE_APP = [-1743, -1744, -1712, -600, -609];
function attempt(get) {
  try {
    return get();
  } catch (error) {
    if (OF_THE_APP.includes(error.errorNumber)) throw error;
    return undefined;
  }
}

// A row of these properties for each item, and null for a bad one. One bad item fails the fetch for all of them.
function table(list, ...names) {
  const columns = names.map((name) => attempt(() => list[name]()) || list().map((item) => attempt(() => item[name]())));
  return columns[0].map((_, at) => columns.map((column) => column[at])).map((row) => (row.includes(undefined) ? null : row));
}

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

function run(argv) {
  const given = JSON.parse(argv[0]);
  return JSON.stringify(actions[given.action](given));
}
