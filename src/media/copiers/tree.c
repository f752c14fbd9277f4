#include "src/media/copiers/tree.h"

enum {
    MAX_MERGED = 4096, /* nodes of one level; merging takes the square of that */
    ELEMENT_SIZE_BYTES = 8,
};

static NodeHead read_box_head(Bytes bytes)
{
    const uint64_t short_size = bytes_be(bytes, 0, 4);
    const size_t head = short_size == 1 ? 16 : 8;
    const uint64_t size = short_size == 1 ? bytes_be(bytes, 8, 8) : short_size;
    const uint32_t type = bytes_be(bytes, 4, 4);
    if (bytes.size < head || !type || (short_size && size < head) || size > INT64_MAX / 2)
        return (NodeHead){0};
    return (NodeHead){type, (int)head, size ? (int64_t)(size - head) : TREE_UNKNOWN_SIZE};
}

static size_t begin_box(Buffer *out, uint32_t id)
{
    buffer_put_be(out, 8, id);
    return out->len - 8;
}

static void end_box(Buffer *out, size_t begun)
{
    buffer_set_number(out, begun, 4, out->len - begun, true);
}

const TreeSyntax tree_of_boxes = {read_box_head, begin_box, end_box};

/* The zeros that such a number starts with say how many more bytes it has. */
static int length_of_number(Bytes bytes)
{
    const unsigned first = bytes_be(bytes, 0, 1);
    return first ? 8 - av_log2(first) : INT8_MAX;
}

static NodeHead read_element_head(Bytes bytes)
{
    const int id_length = length_of_number(bytes);
    const int size_length = length_of_number(bytes_from(bytes, id_length));
    if (id_length > 4 || size_length > 8 || bytes.size < (size_t)id_length + size_length)
        return (NodeHead){0};
    const uint64_t all_ones = (UINT64_C(1) << 7 * size_length) - 1;
    const uint64_t size = bytes_be(bytes, id_length, size_length) & all_ones;
    return (NodeHead){bytes_be(bytes, 0, id_length), id_length + size_length,
                      size == all_ones ? TREE_UNKNOWN_SIZE : (int64_t)size};
}

static size_t begin_element(Buffer *out, uint32_t id)
{
    buffer_put_be(out, av_log2(id) / 8 + 1, id);
    buffer_put_be(out, ELEMENT_SIZE_BYTES, 0);
    return out->len;
}

static void end_element(Buffer *out, size_t begun)
{
    buffer_set_number(out, begun - ELEMENT_SIZE_BYTES, ELEMENT_SIZE_BYTES,
                      UINT64_C(1) << 7 * ELEMENT_SIZE_BYTES | (out->len - begun), true);
}

const TreeSyntax tree_of_elements = {read_element_head, begin_element, end_element};

bool tree_next(const TreeSyntax *syntax, Bytes *rest, Node *node)
{
    const NodeHead head = syntax->read_head(*rest);
    if (!head.size || head.body_size < 0 || (uint64_t)head.body_size > rest->size - head.size)
        return false;
    node->id = head.id;
    node->whole = bytes_take(rest, head.size + head.body_size);
    node->body = bytes_from(node->whole, head.size);
    return true;
}

Node tree_find(const TreeSyntax *syntax, Bytes nodes, uint32_t id)
{
    Node node;
    for (int i = 0; i < MAX_MERGED && tree_next(syntax, &nodes, &node); i++)
        if (node.id == id)
            return node;
    return (Node){0};
}

void tree_put(const TreeSyntax *syntax, Buffer *out, uint32_t id, Bytes body)
{
    const size_t begun = syntax->begin(out, id);
    buffer_put(out, body);
    syntax->end(out, begun);
}

int tree_read_head(const TreeSyntax *syntax, const FileView *view, int64_t offset, NodeHead *head)
{
    Buffer bytes;
    buffer_open(&bytes);
    const int ret = file_view_read(view, offset, TREE_MAX_HEAD, &bytes);
    *head = syntax->read_head(buffer_bytes(&bytes));
    buffer_close(&bytes);
    if (head->body_size == TREE_UNKNOWN_SIZE)
        head->body_size = view->size - offset - head->size;
    return ret;
}

/* Those with this ID, but for any that the rules turn down by their contents. */
static void put_originals(const Merge *merge, uint32_t parent, Bytes original, uint32_t id)
{
    for (Node node; tree_next(merge->syntax, &original, &node);)
        if (node.id == id && merge->origin(merge, parent, &node) != FROM_NEITHER)
            buffer_put(merge->out, node.whole);
}

void tree_merge(Merge *merge, uint32_t parent, Bytes made, Bytes original)
{
    const TreeSyntax *syntax = merge->syntax;
    Node node;
    for (Bytes rest = made; tree_next(syntax, &rest, &node);) {
        const Origin origin = merge->origin(merge, parent, &node);
        const bool replaced = origin == FROM_ORIGINAL || (origin == FROM_ORIGINAL_OR_MADE &&
                                                          tree_find(syntax, original, node.id).id);
        if (origin == FROM_BOTH)
            merge->combine(merge, &node, original);
        else if (!replaced && origin != FROM_NEITHER)
            buffer_put(merge->out, node.whole);
        else if (replaced && tree_find(syntax, made, node.id).whole.data == node.whole.data)
            put_originals(merge, parent, original, node.id);
    }
    while (tree_next(syntax, &original, &node)) {
        const Origin origin = merge->origin(merge, parent, &node);
        if (origin == FROM_NEITHER || origin == FROM_MADE || tree_find(syntax, made, node.id).id)
            continue;
        if (origin == FROM_BOTH)
            merge->combine(merge, &(Node){.id = node.id}, node.whole);
        else
            buffer_put(merge->out, node.whole);
    }
}

void tree_merge_node(Merge *merge, const Node *made, Bytes original)
{
    const size_t begun = merge->syntax->begin(merge->out, made->id);
    tree_merge(merge, made->id, made->body, original);
    merge->syntax->end(merge->out, begun);
}
