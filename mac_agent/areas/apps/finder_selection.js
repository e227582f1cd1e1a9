// The links of the items selected in Finder. Each costs an Apple Event, so only the first `limit` are fetched.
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

function run(argv) {
  const { limit } = JSON.parse(argv[0]);
  const selection = Application("com.apple.finder").selection();
  const urls = selection.slice(0, limit).map((item) => attempt(() => item.url()));
  return JSON.stringify({ total: selection.length, urls });
}
