#include "token/tally.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Text is read into a batch, which is cut into jobs. A batch for one thread stays in its core's
 * cache; one for several is large enough to be worth starting them. */
enum { JOB_BYTES = 64 * 1024, BYTES_PER_THREAD = 1024 * 1024, MOST_JOBS = 1024, LONGEST_CHAR = 4 };

typedef struct {
    Stretch stretch;
    size_t start, size; /* in the batch */
    size_t lines;
    size_t valid; /* bytes of UTF-8 */
} Job;

typedef struct {
    Arena *arena;
    Arena *results; /* for one batch */
    Tokenizer *tokenizer;
    TokenIds ids;
} Worker;

typedef struct {
    Arena *arena;
    const TallyPlan *plan;
    Worker *workers;
    size_t batch_bytes;
    Buf batch;
    size_t assigned; /* bytes of the batch that jobs cover */
    LIST(Job) jobs;
    size_t lines;  /* that the file being reported has had so far */
    bool skipping; /* the rest of that file, which has failed */
} Tally;

/* Counts the lines too, since an error on a pipe cannot go back to do so. Blocks of a fixed size
 * let the compiler use vectors. */
static size_t valid_prefix(Span text, size_t *lines)
{
    enum { BLOCK = 128 };
    size_t valid = 0, at = 0;
    for (; text.size - at >= BLOCK; at += BLOCK) {
        const uint8_t *block = (const uint8_t *)text.data + at;
        uint8_t bits = 0, newlines = 0;
        for (size_t i = 0; i < BLOCK; i++) {
            bits |= block[i];
            newlines = (uint8_t)(newlines + (block[i] == '\n'));
        }
        *lines += newlines;
        if (bits & 0x80 && at - valid < LONGEST_CHAR)
            valid += utf8_valid_prefix(text.data + valid, at + BLOCK - valid);
        else if (valid == at)
            valid += BLOCK;
    }
    for (; at < text.size; at++)
        *lines += text.data[at] == '\n';
    return valid + utf8_valid_prefix(text.data + valid, text.size - valid);
}

static Span spell_ids(Arena *arena, const TokenIds *ids)
{
    size_t room = ids->count * sizeof "4294967295";
    char *end = (char *)arena_alloc(arena, room) + room, *at = end;
    for (size_t i = ids->count; i--; *--at = ',') {
        uint32_t id = ids->items[i];
        do
            *--at = (char)('0' + id % 10);
        while (id /= 10);
    }
    return (Span){at, (size_t)(end - at)};
}

static bool start_worker(const Tally *tally, Worker *worker, Error *err)
{
    if (!worker->tokenizer) {
        worker->results = arena_child(worker->arena);
        worker->tokenizer = tokenizer_open(worker->arena, tally->plan->tokenizer, err);
    }
    return worker->tokenizer != NULL;
}

static bool run_job(void *context, size_t number, size_t thread, Error *err)
{
    Tally *tally = context;
    Worker *worker = &tally->workers[thread];
    Job *job = &tally->jobs.items[number];
    Span text = {tally->batch.data + job->start, job->size};
    job->valid = valid_prefix(text, &job->lines);
    if (job->valid < text.size)
        return true;
    if (!start_worker(tally, worker, err))
        return false;
    if (tally->plan->with_ids) {
        worker->ids.count = 0;
        token_encode(worker->tokenizer, text, worker->arena, &worker->ids);
        job->stretch.tokens = worker->ids.count;
        job->stretch.ids = spell_ids(worker->results, &worker->ids);
    } else {
        job->stretch.tokens = token_count(worker->tokenizer, text);
    }
    return tokenizer_check(worker->tokenizer, err);
}

static bool report_job(Tally *tally, const Job *job, Error *err)
{
    Stretch stretch = job->stretch;
    Error not_utf8;
    if (job->valid < job->size) {
        Span text = {tally->batch.data + job->start, job->size};
        Place start = {file_label(stretch.path), tally->lines + 1};
        utf8_check((Span){text.data + job->valid, text.size - job->valid},
                   place_within(start, text, job->valid), &not_utf8);
        stretch = (Stretch){stretch.path, true, &not_utf8};
    }
    bool ok = tally->skipping || tally->plan->receive(tally->plan->context, &stretch, err);
    tally->skipping = !job->stretch.last && (tally->skipping || stretch.failure);
    tally->lines = job->stretch.last ? 0 : tally->lines + job->lines;
    return ok;
}

/* Runs and reports the jobs, and leaves in the batch only what none of them covered. */
static bool run_batch(Tally *tally, Error *err)
{
    size_t worth = 1 + tally->assigned / (BYTES_PER_THREAD / 2);
    size_t threads = worth < tally->plan->threads ? worth : tally->plan->threads;
    bool ok = parallel_run(tally->jobs.count, threads, run_job, tally, err);
    for (size_t i = 0; ok && i < tally->jobs.count; i++)
        ok = report_job(tally, &tally->jobs.items[i], err);
    for (size_t i = 0; i < threads; i++) {
        if (tally->workers[i].results)
            arena_reset(tally->workers[i].results);
    }
    size_t left = tally->batch.size - tally->assigned;
    memmove(tally->batch.data, tally->batch.data + tally->assigned, left);
    buf_resize(&tally->batch, left);
    tally->assigned = tally->jobs.count = 0;
    return ok;
}

static Span unassigned(const Tally *tally)
{
    return (Span){tally->batch.data + tally->assigned, tally->batch.size - tally->assigned};
}

static void add_job(Tally *tally, Stretch stretch, size_t size)
{
    LIST_PUSH(tally->arena, &tally->jobs, (Job){stretch, tally->assigned, size});
    tally->assigned += size;
}

/* Makes jobs of the text that was read, but for an end that more may follow. */
static void cut_jobs(Tally *tally, const char *path)
{
    for (size_t sought = JOB_BYTES; sought <= unassigned(tally).size;) {
        Span text = {unassigned(tally).data, sought};
        size_t cut = token_last_cut(tally->workers[0].tokenizer, text);
        if (cut)
            add_job(tally, (Stretch){path}, cut);
        sought = cut ? JOB_BYTES : 2 * sought;
    }
}

static bool is_not_utf8(Span text)
{
    return text.size - utf8_valid_prefix(text.data, text.size) >= LONGEST_CHAR;
}

/* Reads to the file's end or first fault, running each batch that fills on the way. */
static bool read_file(Tally *tally, const char *path, int fd, Error *failure, Error *err)
{
    Buf *batch = &tally->batch;
    for (size_t full = tally->batch_bytes; !tally->skipping;) {
        ssize_t got = read(fd, buf_reserve(batch, full - batch->size), full - batch->size);
        if (got < 0 && errno != EINTR)
            error_set_errno(failure, file_label(path), "read");
        if (!got || failure->status)
            break;
        buf_resize(batch, batch->size + (size_t)(got < 0 ? 0 : got));
        if (batch->size < full)
            continue;
        cut_jobs(tally, path);
        if (!run_batch(tally, err))
            return false;
        if (tally->skipping || is_not_utf8(unassigned(tally)))
            break;
        if (batch->size >= FILE_SIZE_LIMIT) {
            error_set_at(failure, (Place){file_label(path), tally->lines + 1}, "limit",
                         "%zu MiB of text with no place to cut it for this tokenizer",
                         FILE_SIZE_LIMIT >> 20);
            break;
        }
        for (full = tally->batch_bytes; full < 2 * batch->size && full < FILE_SIZE_LIMIT;)
            full *= 2;
    }
    return true;
}

static bool tally_file(Tally *tally, const char *path, Error *err)
{
    Error failure = {STATUS_OK};
    bool is_input = str_equal(path, "-");
    int fd = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        error_set_errno(&failure, path, "open");
    bool ok = fd < 0 || read_file(tally, path, fd, &failure, err);
    if (fd >= 0 && !is_input)
        close(fd);
    if (!ok)
        return false;

    if (failure.status || tally->skipping)
        buf_resize(&tally->batch, tally->assigned);
    cut_jobs(tally, path);
    add_job(tally, (Stretch){path, true, failure.status ? &failure : NULL}, unassigned(tally).size);
    bool must_run = failure.status || tally->skipping || tally->jobs.count >= MOST_JOBS ||
                    tally->batch.size >= tally->batch_bytes;
    return !must_run || run_batch(tally, err);
}

bool tally_files(Arena *arena, const TallyPlan *plan, const Strings *paths, Error *err)
{
    Tally tally = {arena, plan, NEW_ARRAY(arena, Worker, plan->threads),
                   plan->threads > 1 ? plan->threads * BYTES_PER_THREAD : 4 * (size_t)JOB_BYTES,
                   buf_new(arena)};
    for (size_t i = 0; i < plan->threads; i++)
        tally.workers[i].arena = i ? arena_child(arena) : arena;
    if (!start_worker(&tally, &tally.workers[0], err))
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        if (!tally_file(&tally, paths->items[i], err))
            return false;
    }
    return run_batch(&tally, err);
}
