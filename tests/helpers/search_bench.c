/* usage: search_bench chunks FOLDER TOKENS   prints its chunks as documents, for other engines
 *        search_bench time INDEX <QUERIES    prints the mean processor ms of a top-10 query */
#include "base/file.h"
#include "base/os.h"
#include "evidence/format/reader.h"
#include "evidence/search/search.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool print_chunks(Arena *arena, const char *folder, size_t tokens, Error *err)
{
    Source source = source_from_operand(arena, folder);
    Listing listing = {0};
    FilePartList parts = {0};
    DocumentList documents = {0};
    DocumentReader *reader = document_reader_new(arena, &(ReadOptions){tokens}, err);
    bool ok = reader && source_list(arena, &source, &listing, err);
    for (size_t i = 0; ok && i < listing.files.count; i++)
        ok = file_parts(arena, &source, &listing.files.items[i], &parts, err);
    for (size_t i = 0; ok && i < parts.count; i++)
        ok = document_read(reader, arena, &parts.items[i], &documents, &(SkippedList){0}, err);
    Buf out = buf_new(arena);
    for (size_t i = 0; i < documents.count; i++) {
        for (size_t n = 0; n < documents.items[i].chunks.count; n++) {
            const Chunk *chunk = &documents.items[i].chunks.items[n];
            record_open(&out, "chunk");
            json_put_string(&out, "title", chunk->headings);
            json_put_span(&out, "text", chunk->text);
            record_close(&out);
        }
    }
    return ok && file_write_all(1, "standard output", buf_span(&out), err);
}

static bool time_queries(Arena *arena, const char *index, Error *err)
{
    Span text;
    SearchOptions options = {.count = 10};
    LIST_PUSH(arena, &options.sources, index);
    Retriever *retriever = retriever_open(arena, &options, err);
    if (!retriever || !file_read_text(arena, "-", &text, err))
        return false;
    Strings queries = strings_split(arena, text.data, '\n');
    Arena *scratch = arena_child(arena);
    double least = INFINITY;
    for (int round = 0; round < 5; round++) {
        clock_t start = clock();
        for (size_t i = 0; i < queries.count; i++) {
            if (!retriever_search(retriever, scratch, &(Request){.task = queries.items[i]},
                                  &(Retrieved){0}, err))
                return false;
            arena_reset(scratch);
        }
        least = fmin(least, (double)(clock() - start) * 1000 / CLOCKS_PER_SEC);
    }
    printf("%f\n", least / (double)queries.count);
    return true;
}

int main(int argc, char **argv)
{
    os_keep_freed_memory();
    Arena *arena = arena_new();
    Error err = {.message = "bad usage"};
    bool ok = argc == 4 ? print_chunks(arena, argv[2], strtoul(argv[3], NULL, 10), &err)
                        : argc == 3 && time_queries(arena, argv[2], &err);
    if (!ok)
        fprintf(stderr, "search_bench: %s\n", err.message);
    arena_free(arena);
    return !ok;
}
