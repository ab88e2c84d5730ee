#include "memory/log.h"

#include "memory/tables.h"

void log_add(Store *store, Scope scope, Time at, const char *action, const char *id, size_t count)
{
    Buf record = buf_new(store->arena);
    record_open(&record, "log");
    json_put_string(&record, "at", time_format(store->arena, at));
    json_put_string(&record, "action", action);
    json_put_string(&record, "tenant", scope.tenant);
    json_put_string(&record, "user", str_blank(scope.user) ? NULL : scope.user);
    json_put_string(&record, "id", id && fact_id_is_opaque(id) ? id : NULL);
    json_put_integer(&record, "count", (int64_t)count);
    json_close_object(&record);
    STORE_RUN(store, "INSERT INTO ctx_log(tenant, owner, record) VALUES(?1, ?2, ?3)",
              db_text(scope.tenant), db_text(scope.user ? scope.user : ""), db_text(record.data));
}

bool log_write(Store *store, Scope scope, Buf *out, Error *err)
{
    store_begin(store, scope, false);
    store_run_within(store, "SELECT record FROM ctx_log", scope, "ORDER BY entry");
    while (store_row(store)) {
        buf_add_span(out, store_bytes(store, 0));
        buf_add_char(out, '\n');
    }
    return store_commit(store, err);
}
