// scripts.py puts this before each script. A script defines `main(given)`, or `actions` if it is given an `action`.
function run(argv) {
  const given = JSON.parse(argv[0]);
  return JSON.stringify(given.action ? actions[given.action](given) : main(given));
}

const DENIALS = [-1743, -1744];
const MISSING = [-1728, -1719];
const OF_THE_APP = [...DENIALS, -1712, -600, -609];

// What `get` gives, or `instead` after an error whose number is expected.
function orElse(get, instead, isExpected) {
  try {
    return get();
  } catch (error) {
    if (isExpected(error.errorNumber)) return instead;
    throw error;
  }
}

// An error that concerns neither the app nor the permission concerns one item, which is then undefined.
const attempt = (get) => orElse(get, undefined, (number) => !OF_THE_APP.includes(number));

// A row of these properties for each item, and null for a bad one. One bad item fails the fetch for all of them.
function table(list, ...names) {
  const columns = names.map((name) => attempt(() => list[name]()) || list().map((item) => attempt(() => item[name]())));
  return columns[0].map((_, at) => columns.map((column) => column[at])).map((row) => (row.includes(undefined) ? null : row));
}
