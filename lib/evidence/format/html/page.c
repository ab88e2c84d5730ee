#include "evidence/format/html/page.h"

#include "base/buf.h"
#include "evidence/format/html/table.h"
#include "text/talk.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT_LIMIT = 24 };

#define DIVISIONS " div section article aside header footer body td form main table center "
#define BLOCKS                                                                                     \
    " p dl dt dd tr th caption blockquote figure figcaption address details summary fieldset"      \
    " legend hr html li ul ol menu pre h1 h2 h3 h4 h5 h6" DIVISIONS

typedef struct {
    Arena *arena;
    const PageContent *content;
    PageBlocks blocks;
    Buf text;        /* of the open block */
    const char *gap; /* what is due before its next word */
    bool one_line;   /* within a cell or a heading, where blocks only leave a gap */
    bool unquoted;   /* code gets no backticks */
    const xmlNode *container;
    int indent;         /* within lists */
    const char *marker; /* of the list item whose first block is yet to come */
    bool in_list;       /* the last block was in the same list */
    long number;        /* of the next item of an ordered list */
} Writer;

static void write_node(Writer *writer, const xmlNode *node);

static void write_children(Writer *writer, const xmlNode *node)
{
    for (const xmlNode *child = node->children; child; child = child->next)
        write_node(writer, child);
}

static void push_block(Writer *writer, BlockKind kind, int level, Span text)
{
    LIST_PUSH(writer->arena, &writer->blocks,
              (PageBlock){kind, level, text, writer->in_list && writer->marker, writer->container});
    writer->in_list = writer->indent > 0;
    writer->marker = NULL;
}

static void end_block(Writer *writer)
{
    Buf *text = &writer->text;
    if (writer->one_line) {
        bool stopped = !text->size || strchr(".,;:!?", text->data[text->size - 1]);
        writer->gap = stopped ? " " : "; ";
    } else if (text->size) {
        int marker = writer->marker ? (int)strlen(writer->marker) : 0;
        int indent = writer->indent < INDENT_LIMIT ? writer->indent : INDENT_LIMIT;
        push_block(
            writer, BLOCK_PROSE, 0,
            span_of(str_format(writer->arena, "%*s%s%s", indent > marker ? indent - marker : 0, "",
                               marker ? writer->marker : "", text->data)));
        buf_resize(text, 0);
    }
}

static void write_word(Writer *writer, Span word)
{
    if (writer->gap && writer->text.size)
        buf_add(&writer->text, writer->gap);
    writer->gap = NULL;
    buf_add_span(&writer->text, word);
}

static size_t space_size(const char *at)
{
    return isspace((unsigned char)*at) ? 1 : at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
}

static void write_text(Writer *writer, const char *text)
{
    while (*text) {
        const char *end = text;
        while (*end && !space_size(end))
            end++;
        if (end > text)
            write_word(writer, span_between(text, end));
        if (*end && !writer->gap)
            writer->gap = " ";
        text = end + space_size(end);
    }
}

/* Puts marks around what the element holds, if that is anything. */
static void write_between(Writer *writer, const xmlNode *element, const char *open,
                          const char *close)
{
    Writer inner = {writer->arena, writer->content, .text = buf_new(writer->arena),
                    .one_line = true, .unquoted = true};
    const char *first = element->children ? dom_text(element->children) : NULL;
    write_children(&inner, element);
    if (first && space_size(first) && !writer->gap)
        writer->gap = " ";
    if (!inner.text.size)
        return;
    write_word(writer, span_of(open));
    buf_add_span(&writer->text, buf_span(&inner.text));
    buf_add(&writer->text, close);
    writer->gap = inner.gap;
}

static void gather_code(const PageContent *content, const xmlNode *parent, Buf *code)
{
    for (const xmlNode *node = parent->children; node; node = node->next) {
        for (const char *at = dom_text(node); at && *at; at++) {
            if (*at != '\r' || at[1] != '\n')
                buf_add_char(code, (char)(*at == '\r' ? '\n' : *at));
        }
        if (node->type != XML_ELEMENT_NODE || content_leaves_out(content, node))
            continue;
        gather_code(content, node, code);
        if (dom_is(node, " br ") ||
            (dom_is(node, " div p ") && code->size && code->data[code->size - 1] != '\n'))
            buf_add_char(code, '\n');
    }
}

static void write_code(Writer *writer, const xmlNode *element)
{
    Buf code = buf_new(writer->arena);
    gather_code(writer->content, element, &code);
    Span own = span_trim(buf_span(&code));
    if (!own.size)
        return;
    for (; own.data > code.data && own.data[-1] != '\n'; own.size++)
        own.data--;
    const char *fence = strstr(code.data, "```") ? "~~~~" : "```";
    push_block(
        writer, BLOCK_CODE, 0,
        span_of(str_format(writer->arena, "%s\n%.*s\n%s", fence, (int)own.size, own.data, fence)));
}

static void write_item(Writer *writer, const xmlNode *item)
{
    const char *value = dom_attribute(item, "value");
    bool ordered = dom_is(item->parent, " ol ");
    writer->number = value ? (int)strtol(value, NULL, 10) : writer->number;
    writer->marker = ordered ? str_format(writer->arena, "%ld. ", writer->number++) : "- ";
    int width = (int)strlen(writer->marker);
    writer->indent += width;
    write_children(writer, item);
    end_block(writer);
    writer->indent -= width;
    writer->marker = NULL;
}

static void write_list(Writer *writer, const xmlNode *list)
{
    const char *start = dom_attribute(list, "start");
    long outer = writer->number;
    writer->number = start ? (int)strtol(start, NULL, 10) : 1;
    write_children(writer, list);
    writer->number = outer;
    writer->in_list = writer->in_list && writer->indent;
}

/* As in <div class="note"><h3>Note</h3>. The text after such a box is not part of the note. */
static bool titles_a_notice(Arena *arena, const xmlNode *heading, Span title)
{
    const char *classes = dom_attribute(heading->parent, "class");
    return classes && word_in(title, " note tip warning caution important ") &&
           word_in(title, str_format(arena, " %s ", classes));
}

/* False if it has no form of its own, as a heading, code, a list or a table has. */
static bool write_structure(Writer *writer, const xmlNode *element)
{
    if (dom_is(element, " h1 h2 h3 h4 h5 h6 ")) {
        Span title = page_line(writer->arena, writer->content, element);
        if (titles_a_notice(writer->arena, element, title))
            write_text(writer, str_format(writer->arena, "%.*s:", (int)title.size, title.data));
        else if (title.size)
            push_block(writer, BLOCK_HEADING, element->name[1] - '0', title);
    } else if (dom_is(element, " pre ")) {
        write_code(writer, element);
    } else if (dom_is(element, " li ")) {
        write_item(writer, element);
    } else if (dom_is(element, " ul ol ")) {
        write_list(writer, element);
    } else {
        return dom_is(element, " table ") &&
               table_blocks(writer->arena, writer->content, element, page_line, &writer->blocks);
    }
    return true;
}

static void write_block(Writer *writer, const xmlNode *element)
{
    const xmlNode *outer = writer->container;
    end_block(writer);
    if (dom_is(element, DIVISIONS))
        writer->container = element;
    if (writer->one_line || !write_structure(writer, element))
        write_children(writer, element);
    end_block(writer);
    writer->container = outer;
}

static void write_inline(Writer *writer, const xmlNode *element)
{
    if (dom_is(element, " br ")) {
        writer->gap = writer->one_line ? " " : "\n";
    } else if (dom_is(element, " img ")) {
        const char *words = dom_attribute(element, "alt");
        /* Generators put the file's name there, for want of a description. */
        if (words && !str_equal(words, dom_attribute(element, "src")))
            write_text(writer, str_format(writer->arena, " %s ", words));
    } else if (dom_is(element, " sup ")) {
        write_between(writer, element, "^", "");
    } else if (dom_is(element, " code ") && !writer->unquoted && !dom_find(element, " pre br ")) {
        write_between(writer, element, "`", "`");
    } else {
        write_children(writer, element);
        if (dom_is(element, " button label ") && !writer->gap)
            writer->gap = " ";
    }
}

static void write_node(Writer *writer, const xmlNode *node)
{
    if (dom_text(node))
        write_text(writer, dom_text(node));
    if (node->type != XML_ELEMENT_NODE || content_leaves_out(writer->content, node))
        return;
    if (dom_is(node, BLOCKS))
        write_block(writer, node);
    else
        write_inline(writer, node);
}

PageBlocks page_blocks(Arena *arena, const PageContent *content)
{
    Writer writer = {arena, content, .text = buf_new(arena), .container = content->root};
    write_children(&writer, content->root);
    end_block(&writer);
    return writer.blocks;
}

Span page_line(Arena *arena, const PageContent *content, const xmlNode *element)
{
    Writer writer = {arena, content, .text = buf_new(arena), .one_line = true,
                     .unquoted = !dom_is(element, " td ")};
    if (dom_is(element, " title ") || !content_leaves_out(content, element))
        write_children(&writer, element);
    return buf_span(&writer.text);
}
