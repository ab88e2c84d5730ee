#include "provider/body.h"
#include "provider/gemini/gemini.h"
#include "provider/openai/openai.h"

static const char *system_role(const Prompt *prompt)
{
    return prompt->model->reasoning ? "developer" : "system";
}

/* Neither API has a flag for a failed call. */
const char *openai_result_text(Arena *arena, const Turn *turn)
{
    const char *text = turn_text(arena, turn);
    return turn->is_error ? str_format(arena, "Error: %s", text) : text;
}

void openai_put_plain(Buf *out, const char *role, const char *text)
{
    json_open_object(out, NULL);
    json_put_string(out, "role", role);
    json_put_string(out, "content", text);
    json_close_object(out);
}

void openai_put_function(Buf *out, const Prompt *prompt, const ToolCall *call)
{
    body_put_name(out, prompt, call->name);
    json_put_string(out, "arguments", call->arguments_text);
}

void openai_put_file(Buf *out, const Media *media)
{
    json_put_string(out, "file_id", media->file_id);
    json_put_string(out, "file_url", media->url);
    if (!media->data)
        return;
    json_put_string(out, "filename", media->name ? media->name : "document.pdf");
    json_put_string(out, "file_data", media_url(out->arena, media));
}

void openai_put_schema(Buf *out, const OutputSchema *schema)
{
    json_put_string(out, "name", "answer");
    json_put_value(out, "schema", schema->json);
    json_put_bool(out, "strict", schema->strict);
}

void openai_put_cap_and_cache_key(Buf *out, const Prompt *prompt, const char *cap_key)
{
    if (prompt->output_cap)
        json_put_integer(out, cap_key, prompt->output_cap);
    if (prompt->model->hosted && prompt->model->cache_key)
        json_put_string(out, "prompt_cache_key", prompt->cache_key);
}

static void put_tools(Buf *out, const Prompt *prompt)
{
    if (!prompt->tools.count)
        return;
    json_open_array(out, "tools");
    for (size_t i = 0; i < prompt->tools.count; i++) {
        json_open_object(out, NULL);
        json_put_string(out, "type", "function");
        json_open_object(out, "function");
        body_put_tool(out, prompt, &prompt->tools.items[i], "parameters");
        json_close_object(out);
        json_close_object(out);
    }
    json_close_array(out);
}

/* Gemini, behind this API, wants each call's "extra_content" back, and the first call signed. */
static void put_chat_calls(Buf *out, const Prompt *prompt, const Turn *turn)
{
    static const char stand_in[] = "{\"google\":{\"thought_signature\":\"" NO_SIGNATURE "\"}}";
    const Json *saved = json_get(turn->provider, "tool_calls");
    saved = json_count(saved) == turn->tool_calls.count ? json_first(saved) : NULL;
    json_open_array(out, "tool_calls");
    for (size_t i = 0; i < turn->tool_calls.count; i++) {
        json_open_object(out, NULL);
        json_put_string(out, "id", turn->tool_calls.items[i].id);
        json_put_string(out, "type", "function");
        json_open_object(out, "function");
        openai_put_function(out, prompt, &turn->tool_calls.items[i]);
        json_close_object(out);
        if (json_get(saved, "extra_content"))
            json_put_value(out, "extra_content", json_get(saved, "extra_content"));
        else if (i == 0 && prompt->model->thinking == THINKING_SIGNED)
            json_put_raw(out, "extra_content", span_of(stand_in));
        saved = json_next(saved);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_media(Buf *out, const Media *media)
{
    const char *type = media->is_image ? "image_url" : media_is_pdf(media) ? "file" : "input_audio";
    json_put_string(out, "type", type);
    json_open_object(out, type);
    if (media->is_image) {
        json_put_string(out, "url", media_url(out->arena, media));
        json_put_string(out, "detail", media->detail);
    } else if (media_is_pdf(media)) {
        openai_put_file(out, media);
    } else {
        json_put_string(out, "data", media->data);
        json_put_string(out, "format", str_ends(media->media_type, "wav") ? "wav" : "mp3");
    }
    json_close_object(out);
}

static void put_chat_message(Buf *out, const Prompt *prompt, const Turn *turn)
{
    static const char *const ours[] = {"role", "content", "tool_calls", NULL};
    json_open_object(out, NULL);
    json_put_string(out, "role", turn->role);
    if (turn->answers)
        json_put_string(out, "tool_call_id", turn->answers->id);
    if (turn->tool_calls.count && !*turn_text(out->arena, turn))
        json_put_null(out, "content");
    else if (content_has_media(&turn->content))
        content_put_parts_with(out, "content", &turn->content, put_media);
    else
        json_put_string(out, "content", openai_result_text(out->arena, turn));
    if (turn->tool_calls.count)
        put_chat_calls(out, prompt, turn);
    JSON_EACH (member, turn->provider) {
        if (names_find(ours, json_key(member)) < 0)
            json_put_value(out, json_key(member), member);
    }
    json_close_object(out);
}

void openai_write_body(Buf *out, const Prompt *prompt)
{
    json_put_string(out, "model", prompt->model->name);
    put_tools(out, prompt);
    json_open_array(out, "messages");
    if (*prompt->system)
        openai_put_plain(out, system_role(prompt), prompt->system);
    TurnList turns = body_move_media(out->arena, &prompt->turns);
    LIST_EACH (turn, &turns)
        put_chat_message(out, prompt, turn);
    json_close_array(out);
    if (prompt->schema.json) {
        json_open_object(out, "response_format");
        json_put_string(out, "type", "json_schema");
        json_open_object(out, "json_schema");
        openai_put_schema(out, &prompt->schema);
        json_close_object(out);
        json_close_object(out);
    }
    /* Ollama reads only the old name, and OpenAI's reasoning models only the new. */
    openai_put_cap_and_cache_key(out, prompt,
                                 prompt->model->hosted ? "max_completion_tokens" : "max_tokens");
}
