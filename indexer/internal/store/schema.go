package store

// version covers the tables, the blobs and the extractors. An index that
// Migrate does not know is built again from the sources.
const version = 3

// An edge is stored twice, so that each question reads few rows: with all the others of its file,
// and with those that its file has to the same target. A row for each edge would triple the time of a first index.
const schema = `
CREATE TABLE generation (number INTEGER); -- a new random one with each write
INSERT INTO generation VALUES (0);
CREATE TABLE files (
	id INTEGER PRIMARY KEY, path TEXT, size INTEGER, modified INTEGER, changed INTEGER, hash INTEGER,
	language TEXT, is_text INTEGER, lines INTEGER, symbols INTEGER,
	skipped TEXT, -- why it has no symbols
	trouble TEXT, -- why it may have more
	prefix TEXT DEFAULT '', project TEXT DEFAULT '', edges INTEGER DEFAULT 0, calls INTEGER DEFAULT 0, unresolved INTEGER DEFAULT 0,
	checksum INTEGER,
	epoch INTEGER DEFAULT 0 -- that of its project when a compiler saw it
);
CREATE TABLE nodes (
	row INTEGER PRIMARY KEY, key INTEGER, file INTEGER, parent INTEGER,
	name TEXT, local TEXT, kind TEXT, class INTEGER, flags INTEGER, line INTEGER, end_line INTEGER, depth INTEGER,
	signature TEXT, doc TEXT, text_hash INTEGER, shape_hash INTEGER, tokens BLOB, checksum INTEGER,
	id INTEGER -- its identity, if that is not its key: it has been renamed or moved
);
CREATE VIRTUAL TABLE search USING fts5(name, place, prose, content='', contentless_delete=1, tokenize='porter ascii');
INSERT INTO search(search, rank) VALUES ('hashsize', 16777216);
CREATE TABLE incoming (target INTEGER, file INTEGER, edges BLOB, PRIMARY KEY (target, file)) WITHOUT ROWID;
CREATE TABLE shares (name INTEGER, file INTEGER, PRIMARY KEY (name, file)) WITHOUT ROWID;
CREATE TABLE outgoing (file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE declarations (file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE sites (file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE needs (file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE ngrams (file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE deletions (
	row INTEGER PRIMARY KEY, id INTEGER, time INTEGER, path TEXT,
	name TEXT, local TEXT, kind TEXT, class INTEGER, line INTEGER, shape_hash INTEGER, tokens BLOB
);
`

// compilerTables take TEMP, or nothing.
const compilerTables = `
CREATE %[1]s TABLE projects (language TEXT, path TEXT, edits INTEGER, PRIMARY KEY (language, path)) WITHOUT ROWID;
CREATE %[1]s TABLE compilations (language TEXT PRIMARY KEY, compiler TEXT, stamp TEXT, trouble TEXT) WITHOUT ROWID;
`

// indexes are made after the rows of a first index, which is several times faster than keeping them up.
const indexes = `
CREATE INDEX nodes_by_key ON nodes (key);
CREATE INDEX nodes_by_file ON nodes (file);
CREATE INDEX nodes_by_name ON nodes (name COLLATE NOCASE);
CREATE INDEX nodes_by_id ON nodes (id) WHERE id IS NOT NULL;
`

// Blobs names a table with one blob for each file.
type Blobs string

// The tables of blobs.
const (
	Outgoing     Blobs = "outgoing"
	Declarations Blobs = "declarations"
	Sites        Blobs = "sites"
	Needs        Blobs = "needs"
	Ngrams       Blobs = "ngrams"
)
