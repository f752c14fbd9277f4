/* MP4's boxes and Matroska's elements are both trees of tagged bytes, and are merged alike. */
#ifndef SRC_MEDIA_COPIERS_TREE_H
#define SRC_MEDIA_COPIERS_TREE_H

#include "src/media/copiers/copier.h"

enum {
    TREE_MAX_HEAD = 16,
    TREE_MAX_HEADER = 256 << 20, /* a file with a larger one is left to libav alone */
    TREE_UNKNOWN_SIZE = -1,
};

typedef struct Node {
    uint32_t id; /* 0 for one that is not there */
    Bytes whole, body;
} Node;

typedef struct NodeHead {
    uint32_t id;
    int size;          /* 0 if it is malformed */
    int64_t body_size; /* may be TREE_UNKNOWN_SIZE */
} NodeHead;

typedef struct TreeSyntax {
    NodeHead (*read_head)(Bytes bytes);
    /* The first returns what the second needs to fill in the size. */
    size_t (*begin)(Buffer *out, uint32_t id);
    void (*end)(Buffer *out, size_t begun);
} TreeSyntax;

extern const TreeSyntax tree_of_boxes, tree_of_elements;

/* Stops at the end, or before what is malformed. */
bool tree_next(const TreeSyntax *syntax, Bytes *rest, Node *node);
Node tree_find(const TreeSyntax *syntax, Bytes nodes, uint32_t id);
void tree_put(const TreeSyntax *syntax, Buffer *out, uint32_t id, Bytes body);

/* The head of a node in a file. One of unknown size is taken to fill the rest. */
int tree_read_head(const TreeSyntax *syntax, const FileView *view, int64_t offset, NodeHead *head);

/* Where the merged file takes the nodes with one ID from. */
typedef enum Origin {
    FROM_NEITHER,
    FROM_MADE,
    FROM_ORIGINAL,
    FROM_MADE_OR_ORIGINAL,
    FROM_ORIGINAL_OR_MADE,
    FROM_BOTH,
} Origin;

typedef struct Merge Merge;
struct Merge {
    const TreeSyntax *syntax;
    Origin (*origin)(const Merge *merge, uint32_t parent, const Node *node);
    /* For FROM_BOTH. `siblings` are the original's nodes at that level. */
    void (*combine)(Merge *merge, const Node *made, Bytes siblings);
    const Remake *remake;
    Buffer *out;
    TrackForm form; /* of the track at hand */
};

/* Writes the made nodes and the original ones, as their origins say. */
void tree_merge(Merge *merge, uint32_t parent, Bytes made, Bytes original);

/* The same, inside a node with the made one's ID. */
void tree_merge_node(Merge *merge, const Node *made, Bytes original);

#endif
