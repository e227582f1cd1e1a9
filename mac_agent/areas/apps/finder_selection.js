// The links of the items selected in Finder. Each costs an Apple Event, so only the first `limit` are fetched.
function main({ limit }) {
  const selection = Application("com.apple.finder").selection();
  const urls = selection.slice(0, limit).map((item) => attempt(() => item.url()));
  return { total: selection.length, urls };
}
