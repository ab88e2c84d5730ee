#include "store/db.h"

#include "base/clock.h"
#include "base/map.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUSY_WAIT_MS = 30 * 1000, APPLICATION_ID_OFFSET = 68 };

struct DbQuery {
    Db *db;
    sqlite3_stmt *statement;
    bool done;
};

struct Db {
    Arena *arena;
    sqlite3 *handle;
    const char *path;
    const DbFormat *format;
    Map queries;
    double busy_since;
    bool failed;
    Error error;
};

bool db_is_in_memory(const Db *db)
{
    const char *file = sqlite3_db_filename(db->handle, "main");
    return !file || !*file;
}

void db_damaged(Db *db, const char *what)
{
    if (!db->failed)
        error_set(&db->error, STATUS_FAILED, "damaged", "%s: the %s is damaged: %s", db->path,
                  db->format->name, what);
    db->failed = true;
}

static void check_result(Db *db, int result)
{
    int cause = result & 0xff;
    if (db->failed || cause == SQLITE_OK || cause == SQLITE_ROW || cause == SQLITE_DONE)
        return;
    const char *reason = sqlite3_errmsg(db->handle);
    int system = sqlite3_system_errno(db->handle);
    if (cause == SQLITE_CORRUPT)
        db_damaged(db, reason);
    else if (cause == SQLITE_NOTADB)
        error_set(&db->error, STATUS_FAILED, "wrong_format", "%s: not a ctx %s", db->path,
                  db->format->name);
    else if (cause == SQLITE_BUSY)
        error_set(&db->error, STATUS_TRANSIENT, "busy", "%s: another process holds the %s",
                  db->path, db->format->name);
    else if (system && (cause == SQLITE_IOERR || cause == SQLITE_CANTOPEN))
        error_set(&db->error, STATUS_FAILED, "store", "%s: %s: %s", db->path, reason,
                  strerror(system));
    else
        error_set(&db->error, STATUS_FAILED, "store", "%s: %s", db->path, reason);
    db->failed = true;
}

bool db_check(const Db *db, Error *err)
{
    if (db->failed)
        *err = db->error;
    return !db->failed;
}

DbValue db_integer(int64_t integer)
{
    return (DbValue){DB_INTEGER, .integer = integer};
}

DbValue db_text(const char *text)
{
    return text ? (DbValue){DB_TEXT, .bytes = span_of(text)} : (DbValue){.type = DB_NULL};
}

DbValue db_blob(Span bytes)
{
    return (DbValue){DB_BLOB, .bytes = bytes.data ? bytes : span_of("")};
}

static int bind_value(sqlite3_stmt *statement, int place, DbValue value)
{
    switch (value.type) {
    case DB_INTEGER:
        return sqlite3_bind_int64(statement, place, value.integer);
    case DB_TEXT:
        return sqlite3_bind_text64(statement, place, value.bytes.data, value.bytes.size,
                                   SQLITE_STATIC, SQLITE_UTF8);
    case DB_BLOB:
        return sqlite3_bind_blob64(statement, place, value.bytes.data, value.bytes.size,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

DbQuery *db_query(Db *db, const char *sql, const DbValue *values, size_t count)
{
    DbQuery *query = map_get(&db->queries, span_of(sql));
    if (!query) {
        query = NEW(db->arena, DbQuery);
        query->db = db;
        *map_slot(&db->queries, span_of(str_copy(db->arena, sql))) = query;
        if (!db->failed)
            check_result(db, sqlite3_prepare_v2(db->handle, sql, -1, &query->statement, NULL));
    }
    sqlite3_reset(query->statement);
    query->done = false;
    for (size_t i = 0; i < count && !db->failed; i++)
        check_result(db, bind_value(query->statement, (int)i + 1, values[i]));
    return query;
}

bool db_row(DbQuery *query)
{
    if (query->db->failed || query->done)
        return false;
    int result = sqlite3_step(query->statement);
    check_result(query->db, result);
    query->done = result != SQLITE_ROW;
    return !query->done;
}

int64_t db_finish(DbQuery *query)
{
    while (db_row(query))
        continue;
    return query->db->failed ? 0 : sqlite3_changes(query->db->handle);
}

void db_script(Db *db, const char *sql)
{
    if (!db->failed)
        check_result(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

int64_t db_column_integer(DbQuery *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

static bool column_is_null(DbQuery *query, int column)
{
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

Span db_column_bytes(DbQuery *query, int column)
{
    const char *bytes = sqlite3_column_blob(query->statement, column);
    return bytes ? (Span){bytes, (size_t)sqlite3_column_bytes(query->statement, column)}
                 : span_of("");
}

const char *db_column_text(DbQuery *query, int column, Arena *arena)
{
    return column_is_null(query, column) ? NULL : str_of(arena, db_column_bytes(query, column));
}

void db_begin_read(Db *db)
{
    db_finish(db_query(db, "BEGIN", NULL, 0));
}

void db_begin_write(Db *db)
{
    db_script(db, "BEGIN IMMEDIATE");
}

bool db_commit(Db *db, Error *err)
{
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(db->handle, each));)
        sqlite3_reset(each);
    db_finish(db_query(db, "COMMIT", NULL, 0));
    if (db->failed)
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    return db_check(db, err);
}

static void close_db(void *resource)
{
    Db *db = resource;
    for (sqlite3_stmt *each; db->handle && (each = sqlite3_next_stmt(db->handle, NULL));)
        sqlite3_finalize(each);
    sqlite3_close(db->handle);
}

/* SQLite's own handler soon sleeps 100 ms at a time, and so starves behind busy writers. */
static int wait_while_busy(void *resource, int tries)
{
    Db *db = resource;
    if (!tries)
        db->busy_since = clock_ms();
    usleep(500 + (unsigned)(getpid() + tries * 7919) % 4000);
    return clock_ms() - db->busy_since < BUSY_WAIT_MS;
}

static int64_t read_number(Db *db, const char *sql)
{
    DbQuery *query = db_query(db, sql, NULL, 0);
    int64_t number = db_row(query) ? db_column_integer(query, 0) : 0;
    db_finish(query);
    return number;
}

/* 0 for a file with nothing in it. Call it within a transaction. */
static bool read_version(Db *db, int64_t *version, Error *err)
{
    const DbFormat *format = db->format;
    int64_t id = read_number(db, "PRAGMA application_id");
    *version = read_number(db, "PRAGMA user_version");
    bool ours = id == format->application_id && *version > 0;
    bool empty = !id && !*version && !read_number(db, "SELECT count(*) FROM sqlite_schema");
    if (!db_check(db, err))
        return false;
    if (!ours && !empty)
        return FAIL(err, STATUS_FAILED, "wrong_format", "%s: not a ctx %s", db->path, format->name);
    return *version <= format->version ||
           FAIL(err, STATUS_FAILED, "newer_format",
                "%s: this %s has format %d, and this ctx reads up to %d; upgrade ctx", db->path,
                format->name, (int)*version, format->version);
}

/* SQLite notices lost pages, but fills a part of the last with zeros. Call it within a transaction.
 */
static void check_length(Db *db)
{
    struct stat info;
    int64_t page_size = read_number(db, "PRAGMA page_size");
    if (page_size && stat(db->path, &info) == 0 && info.st_size % page_size)
        db_damaged(db, "it is cut off");
}

static bool upgrade(Db *db, Error *err)
{
    const DbFormat *format = db->format;
    int64_t version;
    db_begin_write(db);
    /* Asked again under the lock, as another process may have been first. */
    if (!read_version(db, &version, err))
        return false;
    for (; version < format->version; version++) {
        db_script(db, format->steps[version]);
        db_script(db, str_format(db->arena, "PRAGMA application_id=%d; PRAGMA user_version=%d",
                                 format->application_id, (int)version + 1));
    }
    return db_commit(db, err);
}

/* By default SQLite touches twenty pages of cache at once, and locks around every allocation to
 * count it. A short run pays for both. */
static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static Db *connect_to(Arena *arena, const char *name, const char *path, const DbFormat *format)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure_sqlite);
    Db *db = NEW(arena, Db);
    *db = (Db){arena, .path = path, .format = format, .queries = map_new(arena)};
    arena_defer(arena, close_db, db);
    /* A reader too asks to write, so that it can roll back what a killed writer left. SQLite
     * settles for reading where the file is read-only. */
    check_result(
        db, sqlite3_open_v2(name, &db->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    if (!db->handle)
        arena_exhausted();
    sqlite3_busy_handler(db->handle, wait_while_busy, db);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return db;
}

static bool find_file(const char *path, const DbFormat *format, DbMode mode, Error *err)
{
    struct stat info;
    /* SQLite takes a file of one byte for an empty one, and would write over it. */
    if (stat(path, &info) == 0)
        return (!S_ISDIR(info.st_mode) && info.st_size != 1) ||
               FAIL(err, STATUS_FAILED, "wrong_format", "%s: %snot a ctx %s", path,
                    S_ISDIR(info.st_mode) ? "a folder, " : "", format->name);
    int fd =
        open(path, O_RDONLY | O_CLOEXEC | (mode == DB_CREATE ? O_CREAT : 0), format->file_mode);
    if (fd >= 0)
        return close(fd) == 0 || FAIL_ERRNO(err, path, "create");
    return FAIL(err, STATUS_FAILED, "no_store", "%s: cannot %s the %s: %s", path,
                mode == DB_CREATE ? "create" : "open", format->name, strerror(errno));
}

Db *db_open(Arena *arena, const char *path, const DbFormat *format, DbMode mode, Error *err)
{
    if (mode == DB_MEMORY) {
        Db *db = connect_to(arena, ":memory:", path, format);
        return upgrade(db, err) ? db : NULL;
    }
    if (!find_file(path, format, mode, err))
        return NULL;
    /* With a folder in front, no name can be taken for a URI or for ":memory:". */
    Db *db =
        connect_to(arena, path[0] == '/' ? path : str_format(arena, "./%s", path), path, format);
    int64_t version;
    db_begin_read(db);
    if (!read_version(db, &version, err))
        return NULL;
    check_length(db);
    /* A reader meets most pages once, and reusing a few is quicker than touching new memory. */
    if (mode == DB_READ)
        db_script(db, "PRAGMA cache_size=12");
    if (!db_commit(db, err))
        return NULL;
    if (mode == DB_READ && !version)
        return db_open(arena, path, format, DB_MEMORY, err);
    bool outdated =
        version < (mode == DB_READ && format->oldest_read ? format->oldest_read : format->version);
    if (format->write_pragmas && (mode != DB_READ || outdated))
        db_script(db, format->write_pragmas);
    return (outdated ? upgrade(db, err) : db_check(db, err)) ? db : NULL;
}

bool db_is_format(const char *path, const DbFormat *format)
{
    static const char magic[] = "SQLite format 3";
    uint32_t id = htonl((uint32_t)format->application_id);
    char head[APPLICATION_ID_OFFSET + sizeof id];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool whole = pread(fd, head, sizeof head, 0) == (ssize_t)sizeof head;
    close(fd);
    return whole && memcmp(head, magic, sizeof magic) == 0 &&
           memcmp(head + APPLICATION_ID_OFFSET, &id, sizeof id) == 0;
}
