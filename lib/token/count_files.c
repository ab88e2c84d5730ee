#include "token/count_files.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/utf8.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Text is read into a batch, which is cut into jobs. A batch for one thread stays in its core's
 * cache; one for several is large enough to be worth starting them. */
enum { JOB_BYTES = 64 * 1024, BYTES_PER_THREAD = 1024 * 1024, MOST_JOBS = 1024, LONGEST_CHAR = 4 };

typedef struct {
    CountedSegment segment;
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
    const CountOptions *options;
    Worker *workers;
    size_t batch_bytes;
    Buf batch;
    size_t assigned; /* bytes of the batch that jobs cover */
    LIST(Job) jobs;
    size_t lines;  /* that the file being reported has had so far */
    bool skipping; /* the rest of that file, which has failed */
} Counter;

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

static Span format_ids(Arena *arena, const TokenIds *ids)
{
    size_t room = ids->count * sizeof "4294967295";
    char *end = (char *)arena_alloc(arena, room) + room, *at = end;
    for (size_t i = ids->count; i--; *--at = ',') {
        uint32_t id = ids->items[i];
        do
            *--at = (char)('0' + id % 10);
        while (id /= 10);
    }
    return span_between(at, end);
}

static bool start_worker(const Counter *counter, Worker *worker, Error *err)
{
    if (!worker->tokenizer) {
        worker->results = arena_child(worker->arena);
        worker->tokenizer = tokenizer_open(worker->arena, counter->options->tokenizer, err);
    }
    return worker->tokenizer != NULL;
}

static bool run_job(void *context, size_t number, size_t thread, Error *err)
{
    Counter *counter = context;
    Worker *worker = &counter->workers[thread];
    Job *job = &counter->jobs.items[number];
    Span text = {counter->batch.data + job->start, job->size};
    job->valid = valid_prefix(text, &job->lines);
    if (job->valid < text.size)
        return true;
    if (!start_worker(counter, worker, err))
        return false;
    if (counter->options->with_ids) {
        worker->ids.count = 0;
        token_encode(worker->tokenizer, text, worker->arena, &worker->ids);
        job->segment.tokens = worker->ids.count;
        job->segment.ids = format_ids(worker->results, &worker->ids);
    } else {
        job->segment.tokens = token_count(worker->tokenizer, text);
    }
    return tokenizer_check(worker->tokenizer, err);
}

static bool report_job(Counter *counter, const Job *job, Error *err)
{
    CountedSegment segment = job->segment;
    Error not_utf8;
    if (job->valid < job->size) {
        Span text = {counter->batch.data + job->start, job->size};
        Place start = {file_label(segment.path), counter->lines + 1};
        utf8_check((Span){text.data + job->valid, text.size - job->valid},
                   place_within(start, text, job->valid), &not_utf8);
        segment = (CountedSegment){segment.path, true, &not_utf8};
    }
    bool ok =
        counter->skipping || counter->options->receive(counter->options->context, &segment, err);
    counter->skipping = !job->segment.last && (counter->skipping || segment.failure);
    counter->lines = job->segment.last ? 0 : counter->lines + job->lines;
    return ok;
}

/* Runs and reports the jobs, and leaves in the batch only what none of them covered. */
static bool run_batch(Counter *counter, Error *err)
{
    size_t worth = 1 + counter->assigned / (BYTES_PER_THREAD / 2);
    size_t threads = worth < counter->options->threads ? worth : counter->options->threads;
    bool ok = parallel_run(counter->jobs.count, threads, run_job, counter, err);
    for (size_t i = 0; ok && i < counter->jobs.count; i++)
        ok = report_job(counter, &counter->jobs.items[i], err);
    for (size_t i = 0; i < threads; i++) {
        if (counter->workers[i].results)
            arena_reset(counter->workers[i].results);
    }
    size_t left = counter->batch.size - counter->assigned;
    memmove(counter->batch.data, counter->batch.data + counter->assigned, left);
    buf_resize(&counter->batch, left);
    counter->assigned = counter->jobs.count = 0;
    return ok;
}

static Span unassigned(const Counter *counter)
{
    return (Span){counter->batch.data + counter->assigned, counter->batch.size - counter->assigned};
}

static void add_job(Counter *counter, CountedSegment segment, size_t size)
{
    assert(size <= unassigned(counter).size);
    LIST_PUSH(counter->arena, &counter->jobs, (Job){segment, counter->assigned, size});
    counter->assigned += size;
}

/* Makes jobs of the text that was read, but for an end that more may follow. */
static void cut_jobs(Counter *counter, const char *path)
{
    for (size_t sought = JOB_BYTES; sought <= unassigned(counter).size;) {
        Span text = {unassigned(counter).data, sought};
        size_t cut = token_last_cut(counter->workers[0].tokenizer, text);
        if (cut)
            add_job(counter, (CountedSegment){path}, cut);
        sought = cut ? JOB_BYTES : 2 * sought;
    }
}

static bool is_not_utf8(Span text)
{
    return text.size - utf8_valid_prefix(text.data, text.size) >= LONGEST_CHAR;
}

/* Reads to the file's end or first fault, running each batch that fills on the way. */
static bool read_file(Counter *counter, const char *path, int fd, Error *failure, Error *err)
{
    Buf *batch = &counter->batch;
    for (size_t full = counter->batch_bytes; !counter->skipping;) {
        ssize_t got = read(fd, buf_reserve(batch, full - batch->size), full - batch->size);
        if (got < 0 && errno != EINTR)
            error_set_errno(failure, file_label(path), "read");
        if (!got || failure->status)
            break;
        buf_resize(batch, batch->size + (size_t)(got < 0 ? 0 : got));
        if (batch->size < full)
            continue;
        cut_jobs(counter, path);
        if (!run_batch(counter, err))
            return false;
        if (counter->skipping || is_not_utf8(unassigned(counter)))
            break;
        if (batch->size >= FILE_SIZE_LIMIT) {
            error_set_at(failure, (Place){file_label(path), counter->lines + 1}, "limit",
                         "%zu MiB of text with no place to cut it for this tokenizer",
                         FILE_SIZE_LIMIT >> 20);
            break;
        }
        for (full = counter->batch_bytes; full < 2 * batch->size && full < FILE_SIZE_LIMIT;)
            full *= 2;
    }
    return true;
}

static bool count_file(Counter *counter, const char *path, Error *err)
{
    Error failure = {STATUS_OK};
    bool is_input = str_equal(path, "-");
    int fd = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        error_set_errno(&failure, path, "open");
    bool ok = fd < 0 || read_file(counter, path, fd, &failure, err);
    if (fd >= 0 && !is_input)
        close(fd);
    if (!ok)
        return false;

    if (failure.status || counter->skipping)
        buf_resize(&counter->batch, counter->assigned);
    cut_jobs(counter, path);
    add_job(counter, (CountedSegment){path, true, failure.status ? &failure : NULL},
            unassigned(counter).size);
    bool must_run = failure.status || counter->skipping || counter->jobs.count >= MOST_JOBS ||
                    counter->batch.size >= counter->batch_bytes;
    return !must_run || run_batch(counter, err);
}

bool count_files(Arena *arena, const CountOptions *options, const Strings *paths, Error *err)
{
    Counter counter = {arena, options, NEW_ARRAY(arena, Worker, options->threads),
                       options->threads > 1 ? options->threads * BYTES_PER_THREAD
                                            : 4 * (size_t)JOB_BYTES,
                       buf_new(arena)};
    for (size_t i = 0; i < options->threads; i++)
        counter.workers[i].arena = i ? arena_child(arena) : arena;
    if (!start_worker(&counter, &counter.workers[0], err))
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        if (!count_file(&counter, paths->items[i], err))
            return false;
    }
    return run_batch(&counter, err);
}
