#include "embed/transformer/network.h"

#include <math.h>
#include <string.h>

/* One walk over the network both places its parts in the block and, if asked, fills them. */
typedef enum { CHECK, CONVERT, PLACE } Pass;

typedef struct {
    Arena *arena;
    Pass pass;
    const TensorFile *file;
    const char *prefix; /* of the encoder's tensors */
    char *block;        /* NULL while checking */
    size_t size;
    bool failed;
    Error *err;
} Walk;

#define REFUSE(walk, ...)                                                                          \
    ((walk)->failed = true,                                                                        \
     FAIL_AT((walk)->err, (Place){(walk)->file->path, 0}, "bad_model", __VA_ARGS__))

static void *take(Walk *walk, size_t count, size_t size)
{
    char *start = walk->block ? walk->block + walk->size : NULL;
    walk->size += round_up(count * size, 64);
    return start;
}

static bool find(Walk *walk, const char *name, size_t rows, size_t columns, Tensor *tensor)
{
    walk->failed = walk->failed || !tensor_find(walk->file, name, tensor, walk->err);
    if (walk->failed)
        return false;
    if (!tensor->type)
        return REFUSE(walk, "it has no %s, which config.json calls for", name);
    if (!tensor_is_real(tensor))
        return REFUSE(walk, "%s holds integers; ctx reads weights in F32, F16 or BF16", name);
    return (tensor->rows == rows && tensor->columns == columns) ||
           REFUSE(walk, "%s is %zu by %zu, but config.json calls for %zu by %zu", name,
                  tensor->rows, tensor->columns, rows, columns);
}

static void read_row(Walk *walk, const char *name, const Tensor *tensor, size_t row, float *cells)
{
    bool finite = true;
    memset(cells, 0, tensor->columns * sizeof *cells);
    tensor_add_row(tensor, row, 1, cells);
    for (size_t i = 0; i < tensor->columns; i++)
        finite &= isfinite(cells[i]) != 0;
    if (!finite && !walk->failed)
        (void)REFUSE(walk, "%s holds a number that is not finite", name);
}

static void read_floats(Walk *walk, const char *name, size_t rows, size_t columns, float *cells)
{
    Tensor tensor;
    if (!find(walk, name, rows, columns, &tensor) || walk->pass != CONVERT)
        return;
    for (size_t row = 0; row < rows; row++)
        read_row(walk, name, &tensor, row, cells + row * columns);
}

/* The name of a tensor in a layer, or with a `layer` of -1 in the embeddings. */
static const char *name_of(const Walk *walk, long layer, const char *part, const char *ending)
{
    return layer < 0 ? str_format(walk->arena, "%sembeddings.%s.%s", walk->prefix, part, ending)
                     : str_format(walk->arena, "%sencoder.layer.%ld.%s.%s", walk->prefix, layer,
                                  part, ending);
}

/* Some downloaders give a file its full size first, and then fill it. */
static bool are_zeros(const float *cells, size_t count)
{
    while (count && cells[count - 1] == 0)
        count--;
    return !count;
}

static LayerNorm walk_norm(Walk *walk, const Network *network, long layer, const char *part)
{
    LayerNorm norm = {network->config.width, network->config.epsilon};
    norm.gain = take(walk, network->width, sizeof(float));
    norm.bias = take(walk, network->width, sizeof(float));
    if (walk->pass != PLACE) {
        bool old = json_get(walk->file->header, name_of(walk, layer, part, "gamma"));
        const char *gain = name_of(walk, layer, part, old ? "gamma" : "weight");
        read_floats(walk, gain, norm.width, 1, norm.gain);
        if (walk->pass == CONVERT && !walk->failed && are_zeros(norm.gain, norm.width))
            (void)REFUSE(walk, "%s is all zeros; was its download cut off?", gain);
        read_floats(walk, name_of(walk, layer, part, old ? "beta" : "bias"), norm.width, 1,
                    norm.bias);
    }
    return norm;
}

/* The outputs of several `parts`, which commas divide, are padded and set side by side. */
static Linear walk_linear(Walk *walk, long layer, const char *parts, size_t inputs, size_t outputs)
{
    Strings names = strings_split(walk->arena, parts, ',');
    size_t padded = round_up(outputs, GROUP);
    Linear linear = {round_up(inputs, GROUP), names.count * padded};
    linear.blocks =
        take(walk, linear.inputs / GROUP * (linear.outputs / PANEL), sizeof(WeightBlock));
    linear.bias = take(walk, linear.outputs, sizeof(float));
    for (size_t i = 0; walk->pass != PLACE && i < names.count; i++) {
        const char *name = name_of(walk, layer, names.items[i], "weight");
        Tensor weights;
        if (!find(walk, name, outputs, inputs, &weights))
            break;
        read_floats(walk, name_of(walk, layer, names.items[i], "bias"), outputs, 1,
                    linear.bias ? linear.bias + i * padded : NULL);
        float *cells = NEW_ARRAY(walk->arena, float, linear.inputs);
        for (size_t row = 0; walk->pass == CONVERT && !walk->failed && row < outputs; row++) {
            read_row(walk, name, &weights, row, cells);
            if (!walk->failed)
                linear_set_weights(&linear, i * padded + row, cells);
        }
    }
    return linear;
}

static void walk_layer(Walk *walk, Network *network, long number)
{
    size_t width = network->config.width, inner = network->config.inner_width;
    Layer *layer = &network->layers[number];
    layer->project = walk_linear(
        walk, number, "attention.self.query,attention.self.key,attention.self.value", width, width);
    layer->mix = walk_linear(walk, number, "attention.output.dense", width, width);
    layer->after_attention = walk_norm(walk, network, number, "attention.output.LayerNorm");
    layer->expand = walk_linear(walk, number, "intermediate.dense", width, inner);
    layer->contract = walk_linear(walk, number, "output.dense", inner, width);
    layer->after_feed_forward = walk_norm(walk, network, number, "output.LayerNorm");
}

static float *walk_floats(Walk *walk, const char *part, const char *ending, size_t rows,
                          size_t columns)
{
    float *cells = take(walk, rows * columns, sizeof *cells);
    if (walk->pass != PLACE)
        read_floats(walk, str_format(walk->arena, "%s.%s", part, ending), rows, columns, cells);
    return cells;
}

static void walk_classifier(Walk *walk, Network *network)
{
    size_t width = network->config.width;
    bool roberta = json_get(walk->file->header, "classifier.out_proj.weight");
    const char *pooler =
        roberta ? "classifier.dense" : str_format(walk->arena, "%spooler.dense", walk->prefix);
    const char *classifier = roberta ? "classifier.out_proj" : "classifier";
    network->classifier = walk_floats(walk, classifier, "weight", 1, width);
    network->classifier_bias = walk_floats(walk, classifier, "bias", 1, 1);
    network->pooler = walk_floats(walk, pooler, "weight", width, width);
    network->pooler_bias = walk_floats(walk, pooler, "bias", width, 1);
}

static bool walk_network(Walk *walk, const TransformerConfig *config, Network *network)
{
    static const char *const prefixes[] = {"bert.", "roberta.", ""};
    const char *words = NULL;
    for (size_t i = 0; i < COUNT_OF(prefixes) && !(words && json_get(walk->file->header, words));
         i++) {
        walk->prefix = prefixes[i];
        words = name_of(walk, -1, "word_embeddings", "weight");
    }
    *network = (Network){*config, round_up(config->width, GROUP),
                         .layers = NEW_ARRAY(walk->arena, Layer, config->layers)};
    find(walk, words, config->vocabulary, config->width, &network->words);
    find(walk, name_of(walk, -1, "position_embeddings", "weight"), config->positions, config->width,
         &network->positions);
    find(walk, name_of(walk, -1, "token_type_embeddings", "weight"), config->types, config->width,
         &network->types);
    network->after_embedding = walk_norm(walk, network, -1, "LayerNorm");
    for (long layer = 0; layer < config->layers; layer++)
        walk_layer(walk, network, layer);
    if (config->pooling == POOL_CLASSIFY)
        walk_classifier(walk, network);
    if (!walk->failed &&
        json_get(walk->file->header, name_of(walk, config->layers, "output.dense", "weight")))
        return REFUSE(walk, "it has more than the %u layers of config.json", config->layers);
    return !walk->failed;
}

bool network_convert(Arena *arena, const TransformerConfig *config, const TensorFile *file,
                     Buf *out, Error *err)
{
    Network network;
    Walk check = {arena, CHECK, file, .err = err};
    if (!walk_network(&check, config, &network))
        return false;
    Walk convert = {arena, CONVERT, file, .block = buf_reserve(out, check.size), .err = err};
    memset(convert.block, 0, check.size);
    buf_resize(out, out->size + check.size);
    return walk_network(&convert, config, &network);
}

bool network_open(Arena *arena, const TransformerConfig *config, const TensorFile *file,
                  Span *bytes, Network *network, Error *err)
{
    Walk walk = {arena, PLACE, file, .block = (char *)bytes->data, .err = err};
    if (!walk_network(&walk, config, network))
        return false;
    if (walk.size > bytes->size)
        return REFUSE(&walk, "its converted form is cut off");
    *bytes = (Span){bytes->data + walk.size, bytes->size - walk.size};
    return true;
}
