#include "evidence/index/sqlite/writer.h"

#include "rank/vector.h"

#include <stdlib.h>
#include <string.h>

/* A blob that is read for one chunk's sake is small, and one that is scanned is large. The limit
 * on postings bounds the memory that a segment takes to build. */
enum { FETCHED_BYTES = 1900, SCANNED_BYTES = 32 * 1024, SEGMENT_POSTINGS = 6 << 20 };

typedef struct {
    BlobKind kind;
    uint32_t first;
    Buf bytes;
} OpenBlob;

typedef struct {
    uint64_t digest;
    uint32_t segment, number;
} OldVector;

struct SegmentWriter {
    Arena *arena;
    Db *db;
    Manifest *manifest;
    uint32_t first_id; /* of its segments */
    LIST(OldVector) old_vectors;
    size_t sorted; /* how many of those there were when they were last sorted by digest */
    PostingsBuilder *postings;
    OpenBlob chunks, vectors, sketches, dates;
    LIST(ChunkColumns) columns;
    Buf document; /* the last one in the open blob of chunks */
    const CatalogFile *file;
    Segment segment; /* its id is 0 until it has a chunk */
    Arena *segment_arena;
    Map labels;
};

SegmentWriter *writer_new(Arena *arena, Db *db, Manifest *manifest, bool puts)
{
    SegmentWriter *writer = NEW(arena, SegmentWriter);
    *writer = (SegmentWriter){arena,
                              db,
                              manifest,
                              puts ? FIRST_PUT_SEGMENT : 1,
                              .postings = postings_builder_new(arena),
                              .chunks = {BLOB_CHUNKS, 0, buf_new(arena)},
                              .vectors = {BLOB_VECTORS, 0, buf_new(arena)},
                              .sketches = {BLOB_SKETCHES, 0, buf_new(arena)},
                              .dates = {BLOB_DATES, 0, buf_new(arena)},
                              .document = buf_new(arena),
                              .segment_arena = arena_child(arena)};
    return writer;
}

static void note_old_vectors(SegmentWriter *writer, Extent extent)
{
    size_t size = vector_record_size(writer->manifest->model.dimension);
    for (uint64_t number = extent.first; number < extent.first + extent.count;) {
        Blob blob =
            blob_get_array(writer->db, extent.segment, BLOB_VECTORS, (uint32_t)number, size);
        for (size_t at = 0; at < blob.bytes.size; at += size) {
            OldVector old = {0, extent.segment, blob.first + (uint32_t)(at / size)};
            memcpy(&old.digest, blob.bytes.data + at, sizeof old.digest);
            LIST_PUSH(writer->arena, &writer->old_vectors, old);
        }
        number = (uint64_t)blob.last + 1;
    }
}

static void kill_chunk(Segment *segment, ChunkColumns *chunk)
{
    if (chunk->label == LABEL_DEAD)
        return;
    Label *label = &segment->labels.items[chunk->label];
    label->chunks--;
    label->length -= chunk->length;
    chunk->label = LABEL_DEAD;
    segment->live--;
}

static void remove_extent(SegmentWriter *writer, Segment *segment, ChunkColumns *columns,
                          Extent extent)
{
    for (uint32_t i = extent.first; i < extent.first + extent.count; i++) {
        if (i >= segment->count) {
            db_damaged(writer->db, "its catalog names a chunk that is not there");
            return;
        }
        kill_chunk(segment, &columns[i]);
    }
    blobs_delete(writer->db, segment->id, BLOB_CHUNKS, extent.first,
                 extent.first + extent.count - 1);
    if (writer->manifest->model.dimension)
        note_old_vectors(writer, extent);
}

static void remove_from_segment(SegmentWriter *writer, Segment *segment, const Catalog *stored)
{
    ChunkColumns *columns = NULL;
    for (size_t i = 0; i < stored->files.count; i++) {
        const CatalogFile *file = &stored->files.items[i];
        for (size_t n = 0; !file->retained && n < file->extents.count; n++) {
            if (file->extents.items[n].segment != segment->id)
                continue;
            if (!columns && !(columns = columns_read(writer->db, writer->segment_arena, segment)))
                return;
            remove_extent(writer, segment, columns, file->extents.items[n]);
        }
    }
    if (columns)
        labels_write(writer->db, writer->segment_arena, segment, columns);
    arena_reset(writer->segment_arena);
}

static int by_digest(const void *a, const void *b)
{
    return ORDER(((const OldVector *)a)->digest, ((const OldVector *)b)->digest);
}

void writer_remove(SegmentWriter *writer, const Catalog *stored)
{
    for (size_t i = 0; i < writer->manifest->segments.count; i++)
        remove_from_segment(writer, &writer->manifest->segments.items[i], stored);
}

void writer_remove_chunks(SegmentWriter *writer, Segment *segment, const ChunkNumbers *numbers)
{
    Arena *scratch = writer->segment_arena;
    ChunkColumns *columns = numbers->count ? columns_read(writer->db, scratch, segment) : NULL;
    if (!columns)
        return;
    LIST_SORT(numbers, order_uint32);
    LIST_EACH (number, numbers) {
        kill_chunk(segment, &columns[*number]);
        if (writer->manifest->model.dimension)
            note_old_vectors(writer, (Extent){segment->id, *number, 1});
    }
    uint64_t erased = 0;
    for (size_t i = 0; segment->live && i < numbers->count; i++) {
        if (numbers->items[i] >= erased)
            erased = 1 + (uint64_t)chunks_erase_dead(writer->db, scratch, segment, columns,
                                                     numbers->items[i]);
    }
    labels_write(writer->db, scratch, segment, columns);
    arena_reset(scratch);
}

const char *writer_old_vector(SegmentWriter *writer, Arena *arena, uint64_t digest)
{
    if (!writer->old_vectors.count)
        return NULL;
    if (writer->sorted < writer->old_vectors.count)
        LIST_SORT(&writer->old_vectors, by_digest);
    writer->sorted = writer->old_vectors.count;
    const OldVector *old = bsearch(&(OldVector){digest}, writer->old_vectors.items,
                                   writer->old_vectors.count, sizeof *old, by_digest);
    if (!old)
        return NULL;
    size_t size = vector_record_size(writer->manifest->model.dimension);
    Blob blob = blob_get_array(writer->db, old->segment, BLOB_VECTORS, old->number, size);
    return blob.bytes.size
               ? str_of(arena, (Span){blob.bytes.data + (old->number - blob.first) * size, size})
               : NULL;
}

/* Ends a blob before the next chunk. */
static void close_blob(SegmentWriter *writer, OpenBlob *blob)
{
    if (blob->bytes.size)
        blob_put(writer->db, writer->segment.id, blob->kind,
                 (Blob){blob->first, writer->segment.count - 1, buf_span(&blob->bytes)});
    buf_resize(&blob->bytes, 0);
}

static void make_room(SegmentWriter *writer, OpenBlob *blob, size_t size, size_t most)
{
    if (blob->bytes.size + size > most)
        close_blob(writer, blob);
    if (!blob->bytes.size)
        blob->first = writer->segment.count;
}

static void put_postings(void *context, uint32_t first, uint32_t last, Span bytes)
{
    SegmentWriter *writer = context;
    blob_put(writer->db, writer->segment.id, BLOB_POSTINGS, (Blob){first, last, bytes});
}

static void close_segment(SegmentWriter *writer)
{
    Segment *segment = &writer->segment;
    close_blob(writer, &writer->chunks);
    close_blob(writer, &writer->vectors);
    close_blob(writer, &writer->sketches);
    close_blob(writer, &writer->dates);
    postings_finish(writer->postings, put_postings, writer);
    labels_write(writer->db, writer->segment_arena, segment, writer->columns.items);
    writer->columns.count = 0;
    LIST_PUSH(writer->arena, &writer->manifest->segments,
              (Segment){segment->id, segment->count, segment->count, segment->full,
                        segment->first_expiry});
    *segment = (Segment){0};
    arena_reset(writer->segment_arena);
}

static uint32_t free_segment_id(const Manifest *manifest, uint32_t first)
{
    for (uint32_t id = first;; id++) {
        size_t i = 0;
        while (i < manifest->segments.count && manifest->segments.items[i].id != id)
            i++;
        if (i == manifest->segments.count)
            return id;
    }
}

static uint16_t add_label(SegmentWriter *writer, const PreparedChunk *chunk)
{
    Arena *arena = writer->segment_arena;
    uint16_t *number = map_get(&writer->labels, chunk->label);
    if (!number) {
        Label label = {{str_of(arena, chunk->label), chunk->label.size}};
        number = *map_slot(&writer->labels, label.encoded) = NEW(arena, uint16_t);
        *number = (uint16_t)writer->segment.labels.count;
        LIST_PUSH(arena, &writer->segment.labels, label);
    }
    writer->segment.labels.items[*number].chunks++;
    writer->segment.labels.items[*number].length += chunk->length;
    return *number;
}

static void add_text(SegmentWriter *writer, const PreparedChunk *chunk)
{
    Buf *bytes = &writer->chunks.bytes;
    if (chunk->file != writer->file)
        close_blob(writer, &writer->chunks);
    writer->file = chunk->file;
    make_room(writer, &writer->chunks, chunk->chunk.size, FETCHED_BYTES);
    bool as_before = bytes->size && writer->document.size == chunk->document.size &&
                     memcmp(writer->document.data, chunk->document.data, chunk->document.size) == 0;
    packed_put_span(bytes, as_before ? span_of("") : chunk->document);
    packed_put_span(bytes, chunk->chunk);
    buf_resize(&writer->document, 0);
    buf_add_span(&writer->document, chunk->document);
}

static void add_vector(SegmentWriter *writer, const char *record)
{
    size_t dimension = writer->manifest->model.dimension;
    make_room(writer, &writer->vectors, vector_record_size(dimension), FETCHED_BYTES);
    buf_add_bytes(&writer->vectors.bytes, record, vector_record_size(dimension));
    make_room(writer, &writer->sketches, vector_sketch_size(dimension), SCANNED_BYTES);
    buf_add_bytes(&writer->sketches.bytes, record + sizeof(uint64_t),
                  vector_sketch_size(dimension));
}

static void extend_file(SegmentWriter *writer, CatalogFile *file)
{
    Extent next = {writer->segment.id, writer->segment.count};
    size_t count = file->extents.count;
    const Extent last = count ? file->extents.items[count - 1] : (Extent){0};
    if (!count || last.segment != next.segment || last.first + last.count != next.first)
        LIST_PUSH(writer->arena, &file->extents, next);
    file->extents.items[file->extents.count - 1].count++;
}

void writer_add(SegmentWriter *writer, const PreparedChunk *chunk)
{
    Segment *segment = &writer->segment;
    if (!segment->id) {
        segment->id = free_segment_id(writer->manifest, writer->first_id);
        writer->labels = map_new(writer->segment_arena);
    }
    add_text(writer, chunk);
    if (chunk->vector)
        add_vector(writer, chunk->vector);
    postings_add(writer->postings, segment->count, chunk->tiebreak, chunk->terms, chunk->impacts,
                 chunk->term_count);
    ChunkColumns columns = {add_label(writer, chunk), chunk->length};
    LIST_PUSH(writer->arena, &writer->columns, columns);
    make_room(writer, &writer->dates, sizeof chunk->dates, SCANNED_BYTES);
    buf_add_bytes(&writer->dates.bytes, &chunk->dates, sizeof chunk->dates);
    int64_t expiry = chunk->dates.expires_at;
    if (expiry != NO_DATE && (!segment->first_expiry.set || expiry < segment->first_expiry.seconds))
        segment->first_expiry = time_at(expiry);
    extend_file(writer, chunk->file);

    segment->full = ++segment->count == POSTINGS_ITEM_LIMIT ||
                    postings_added(writer->postings) >= SEGMENT_POSTINGS;
    if (segment->full)
        close_segment(writer);
}

void writer_finish(SegmentWriter *writer)
{
    Manifest *manifest = writer->manifest;
    if (writer->segment.id)
        close_segment(writer);
    size_t kept = 0;
    for (size_t i = 0; i < manifest->segments.count; i++) {
        if (manifest->segments.items[i].live)
            manifest->segments.items[kept++] = manifest->segments.items[i];
        else
            segment_delete(writer->db, manifest->segments.items[i].id);
    }
    manifest->segments.count = kept;
}
