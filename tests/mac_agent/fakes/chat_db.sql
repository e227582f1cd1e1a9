-- A synthetic chat.db: the tables and columns that other projects document.
PRAGMA journal_mode = WAL;
CREATE TABLE message (
    ROWID INTEGER PRIMARY KEY AUTOINCREMENT, guid TEXT, text TEXT, handle_id INTEGER DEFAULT 0, attributedBody BLOB,
    service TEXT, error INTEGER DEFAULT 0, date INTEGER, date_read INTEGER, is_delivered INTEGER DEFAULT 0,
    is_from_me INTEGER DEFAULT 0, is_read INTEGER DEFAULT 1, is_sent INTEGER DEFAULT 0, item_type INTEGER DEFAULT 0,
    cache_has_attachments INTEGER DEFAULT 0, associated_message_guid TEXT, associated_message_type INTEGER DEFAULT 0,
    associated_message_emoji TEXT, date_edited INTEGER, date_retracted INTEGER DEFAULT 0, message_summary_info BLOB
);
CREATE INDEX message_by_date ON message (date);
CREATE TABLE chat (
    ROWID INTEGER PRIMARY KEY, guid TEXT, style INTEGER, chat_identifier TEXT, service_name TEXT, display_name TEXT
);
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY, id TEXT UNIQUE, service TEXT);
CREATE TABLE attachment (ROWID INTEGER PRIMARY KEY, filename TEXT, mime_type TEXT, transfer_name TEXT, total_bytes);
CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER, PRIMARY KEY (chat_id, message_id));
CREATE INDEX chat_by_message ON chat_message_join (message_id, chat_id);
CREATE TABLE chat_handle_join (chat_id INTEGER, handle_id INTEGER);
CREATE TABLE message_attachment_join (message_id INTEGER, attachment_id INTEGER);
