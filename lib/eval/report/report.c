#include "eval/report/report.h"

#include "base/utf8.h"

#include <math.h>
#include <string.h>

/* Replaces each byte of `special` by its spelling, and whatever cannot be shown by '?'. */
static void add_escaped(Buf *out, Span text, const char *special, const char *const *spellings)
{
    size_t valid = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *at = text.data + i;
        valid = valid > i ? valid : i + utf8_valid_prefix(at, text.size - i);
        const char *found = strchr(special, *at);
        bool noncharacter = valid >= i + 3 && !memcmp(at, "\xEF\xBF", 2) && (uint8_t)at[2] >= 0xBE;
        size_t control = *at == '\t' ? 0 : utf8_control_size(at);
        if (found)
            buf_add(out, spellings[found - special]);
        else if (valid == i || noncharacter || control)
            buf_add_char(out, '?');
        else
            buf_add_char(out, *at);
        i += noncharacter ? 2 : control == 2;
    }
}

void tap_test(Buf *out, bool ok, size_t number, const char *name)
{
    buf_format(out, "%sok %zu - ", ok ? "" : "not ", number);
    add_escaped(out, span_of(name), "#\\\n", (const char *[]){"\\#", "\\\\", " "});
    buf_add_char(out, '\n');
}

void tap_comment(Buf *out, const char *text)
{
    buf_add(out, "# ");
    add_escaped(out, span_of(text), "\n", (const char *[]){"\n# "});
    buf_add_char(out, '\n');
}

static const char *failure_line(Arena *arena, const CaseFailure *failure)
{
    return str_format(arena, "%s:%zu: %s: %s", failure->place.file, failure->place.line,
                      failure->check, failure->message);
}

static const char *or_none(const char *text)
{
    return text ? text : "none";
}

static void tap_totals(const Totals *totals, Buf *out)
{
    buf_format(out, "# %zu passed, %zu failed, %zu errors", totals->counts[OUTCOME_PASSED],
               totals->counts[OUTCOME_FAILED], totals->counts[OUTCOME_ERROR]);
    const char *group = NULL;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Score ratio = metrics_value(&totals->metrics, metric);
        if (!ratio.set)
            continue;
        if (str_equal(group, metric_names[metric].group))
            buf_add_char(out, ',');
        else
            buf_format(out, "\n# %s:", group = metric_names[metric].group);
        int decimals = str_starts(metric_names[metric].name, "mean_") ? 1 : 3;
        buf_format(out, " %s %.*f", metric_names[metric].name,
                   metric == METRIC_DOLLARS ? 6 : decimals, ratio.value);
        if (metric == METRIC_DOLLARS)
            buf_format(out, ", dollars %.6f", totals->metrics.part[metric]);
    }
    buf_add_char(out, '\n');
    tap_comment(out,
                str_format(out->arena, "model %s, tokenizer %s, commit %s", or_none(totals->model),
                           or_none(totals->tokenizer), or_none(totals->commit)));
}

void report_tap(const EvalReport *report, Buf *out)
{
    buf_format(out, "TAP version 13\n1..%zu\n", report->results.count);
    for (size_t i = 0; i < report->results.count; i++) {
        const CaseResult *result = &report->results.items[i];
        tap_test(out, result->outcome == OUTCOME_PASSED, i + 1, result->name);
        for (size_t f = 0; f < result->failures.count; f++)
            tap_comment(out, failure_line(out->arena, &result->failures.items[f]));
        if (result->explanation)
            tap_comment(out, result->explanation);
    }
    tap_totals(&report->totals, out);
    if (report->comparison)
        tap_comment(out, report->comparison);
    for (size_t i = 0; i < report->regressions.count; i++)
        tap_comment(out, str_format(out->arena, "regression: %s", report->regressions.items[i]));
}

static void put_ratio(Buf *out, const Metrics *metrics, Metric metric)
{
    Score ratio = metrics_value(metrics, metric);
    if (ratio.set && metric == METRIC_DOLLARS) {
        json_put_number(out, metric_names[metric].name, round(ratio.value * 1e8) / 1e8);
        json_put_number(out, "dollars", round(metrics->part[metric] * 1e8) / 1e8);
        return;
    }
    if (ratio.set)
        json_put_rounded(out, metric_names[metric].name, ratio.value);
    else
        json_put_null(out, metric_names[metric].name);
}

void totals_put(const Totals *totals, Buf *out)
{
    json_put_integer(out, "passed", (int64_t)totals->counts[OUTCOME_PASSED]);
    json_put_integer(out, "failed", (int64_t)totals->counts[OUTCOME_FAILED]);
    json_put_integer(out, "errors", (int64_t)totals->counts[OUTCOME_ERROR]);
    put_ratio(out, &totals->metrics, METRIC_ACCURACY);
    json_put_rounded(out, "mean_tokens", metrics_value(&totals->metrics, METRIC_TOKENS).value);
    json_put_string(out, "model", totals->model);
    json_put_string(out, "tokenizer", totals->tokenizer);
    json_put_string(out, "commit", totals->commit);
    for (Metric metric = 0; metric < METRIC_COUNT;) {
        const char *group = metric_names[metric].group;
        json_open_object(out, group);
        for (; metric < METRIC_COUNT && str_equal(metric_names[metric].group, group); metric++)
            put_ratio(out, &totals->metrics, metric);
        json_close_object(out);
    }
}

static void write_result(const CaseResult *result, Buf *out)
{
    record_open(out, "result");
    json_put_string(out, "case", result->name);
    json_put_bool(out, "ok", result->outcome == OUTCOME_PASSED);
    if (result->outcome == OUTCOME_ERROR)
        json_put_bool(out, "error", true);
    json_open_array(out, "failures");
    LIST_EACH (failure, &result->failures) {
        json_open_object(out, NULL);
        json_put_string(out, "check", failure->check);
        json_put_string(out, "message", failure->message);
        json_put_string(out, "file", failure->place.file);
        json_put_integer(out, "line", (int64_t)failure->place.line);
        json_close_object(out);
    }
    json_close_array(out);
    json_put_string(out, "explanation", result->explanation);
    json_put_integer(out, "tokens", result->tokens);
    json_put_string(out, "model", result->model);
    json_put_string(out, "pack", result->hash);
    record_close(out);
}

void report_records(const EvalReport *report, Buf *out)
{
    for (size_t i = 0; i < report->results.count; i++)
        write_result(&report->results.items[i], out);
    record_open(out, "totals");
    totals_put(&report->totals, out);
    if (report->comparison)
        json_put_strings(out, "regressions", &report->regressions);
    record_close(out);
}

static void add_xml(Buf *out, const char *before, const char *text, const char *after)
{
    buf_add(out, before);
    add_escaped(out, span_of(text), "<>&\"\n\t",
                (const char *[]){"&lt;", "&gt;", "&amp;", "&quot;", "&#10;", "&#9;"});
    buf_add(out, after);
}

static void junit_case(Buf *out, const char *file, const char *name, const char *element,
                       const Strings *lines)
{
    add_xml(out, "    <testcase classname=\"", file, "\"");
    add_xml(out, " name=\"", name, lines->count ? "\">\n" : "\"/>\n");
    if (!lines->count)
        return;
    buf_format(out, "      <%s", element);
    add_xml(out, " message=\"", lines->items[0], "\">");
    add_xml(out, "", strings_join(out->arena, lines, "\n"), "");
    buf_format(out, "</%s>\n    </testcase>\n", element);
}

void report_junit(const EvalReport *report, Buf *out)
{
    const Totals *totals = &report->totals;
    bool regressed = report->regressions.count > 0;
    const char *counts =
        str_format(out->arena, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                   report->results.count + regressed, totals->counts[OUTCOME_FAILED] + regressed,
                   totals->counts[OUTCOME_ERROR]);
    buf_format(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
               "  <testsuite name=\"ctx-eval\" %s>\n    <properties>\n",
               counts, counts);
    add_xml(out, "      <property name=\"model\" value=\"", or_none(totals->model), "\"/>\n");
    add_xml(out, "      <property name=\"tokenizer\" value=\"", or_none(totals->tokenizer),
            "\"/>\n");
    add_xml(out, "      <property name=\"commit\" value=\"", or_none(totals->commit), "\"/>\n");
    buf_add(out, "    </properties>\n");
    LIST_EACH (result, &report->results) {
        Strings lines = {0};
        for (size_t f = 0; f < result->failures.count; f++)
            LIST_PUSH(out->arena, &lines, failure_line(out->arena, &result->failures.items[f]));
        if (result->explanation)
            LIST_PUSH(out->arena, &lines, result->explanation);
        junit_case(out, result->place.file, result->name,
                   result->outcome == OUTCOME_ERROR ? "error" : "failure", &lines);
    }
    if (regressed)
        junit_case(out, "ctx-eval", "baseline", "failure", &report->regressions);
    buf_add(out, "  </testsuite>\n</testsuites>\n");
}
