// A player with one queue: the library.
const tracks = (app) => app.root.sources[0].libraryPlaylists[0].tracks;
const FIELDS = { all: ["name", "artist", "album"], names: ["name"], artists: ["artist"], albums: ["album"] };

function play(app, at) {
  Object.assign(app.root, { playerState: "playing", at, playerPosition: 0 });
  app.running = true;
}

exports.get = { "application.currentTrack": (root, app) => tracks(app)[root.at] ?? app.fail(-1728) };
exports.commands = {
  play: (what, _, app) => play(app, Math.max(0, what ? tracks(app).indexOf(what) : (app.root.at ?? 0))),
  playpause: (_, __, { root }) => void (root.playerState = root.playerState === "playing" ? "paused" : "playing"),
  pause: (_, __, { root }) => void (root.playerState = "paused"),
  stop: (_, __, { root }) => void Object.assign(root, { playerState: "stopped", at: null }),
  nextTrack: (_, __, app) => play(app, app.root.at + 1),
  previousTrack: (_, __, app) => play(app, app.root.at - 1),
  search: (playlist, given) =>
    playlist.tracks.filter((track) => FIELDS[given.only].some((field) => track[field].includes(given.for))),
};
