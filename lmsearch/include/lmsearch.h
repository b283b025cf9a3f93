/* The C interface of lmsearch, for a decoder, a feature or a model in C, C++ or Cython.
 *
 * Compile a Python extension module with `lmsearch.get_include()` among its include folders. There
 * is nothing to link. Cython takes the same names with `from lmsearch_c cimport ...`. A decoder:
 *
 *     const LmsApi* lms = lms_import();             // Once, as your module is imported.
 *
 *     LmsChart* chart = lms->open_chart(object);    // An ls.Chart: the models, weights and search.
 *     Py_BEGIN_ALLOW_THREADS
 *     bundle = lms->add_bundle(chart, rules, n);    // Once for each set of rules that you use.
 *     LmsApplication edges[] = {{bundle, children}};
 *     cell = lms->fill(chart, edges, 1, &place);    // For each cell, children first.
 *     lms->finish(chart, cell);
 *     lms->derivation(chart, 0, &best);
 *     Py_END_ALLOW_THREADS
 *     lms->close_chart(chart);                      // Once you have copied what you need of `best`.
 *
 * A function that fails sets a Python exception and returns -1 or NULL. Those marked GIL need it.
 * The others run with or without it, on any thread that Python knows. A scorer or a chart serves one
 * thread at a time. Text is UTF-8, and is copied. Scores of models are log10.
 */
#ifndef LMSEARCH_H
#define LMSEARCH_H

#include <Python.h>
#include <stddef.h>
#include <stdint.h>

#define LMS_VERSION 1

typedef struct LmsScorer LmsScorer;
typedef struct LmsChart LmsChart;

typedef struct {
    const char* start;
    size_t size;
} LmsText;

/* ---- Words and states ---- */

/* Every model numbers these alike. A backend's own words follow, in the order that it lists them. */
enum { LMS_UNKNOWN_ID, LMS_START_ID, LMS_END_ID, LMS_FIRST_WORD_ID };

/* All zero is the state of no words. Fragments whose states are equal can recombine. A state means
 * something only to the scorer or chart that made it. */
typedef struct {
    uint32_t left, right;
} LmsState;

/* ---- Rules and cells ---- */

enum { LMS_WORD = -1, LMS_BOS = -2, LMS_EOS = -3 };

typedef struct {
    int kind; /* One of those three or, for a gap, the number from 0 of the child that fills it. */
    LmsText word;
} LmsSymbol;

typedef struct {
    const LmsSymbol* symbols;
    size_t size;
} LmsSide;

typedef struct {
    LmsText name;
    double value;
} LmsValue;

typedef struct {
    LmsSide target;
    LmsSide source; /* Optional: only features and explanations read it. */
    const LmsValue* features;
    size_t feature_count;
    double score; /* Added as it is, where features are weighted. -INFINITY masks the rule. */
    uint64_t tag; /* Yours. It comes back in derivations. */
} LmsRule;

typedef struct {
    size_t bundle;
    const size_t* children; /* A cell for each gap. */
} LmsApplication;

typedef struct {
    LmsText label;         /* Empty for none. */
    ptrdiff_t start, stop; /* The source words that a cell covers, or -1 twice. */
} LmsPlace;

typedef struct {
    double score;
    LmsState state;
} LmsHypothesis;

/* Its arrays last until the next call on the chart. */
typedef struct {
    double score;
    const LmsText* words;
    size_t word_count;
    const LmsValue* features;
    size_t feature_count;
    const uint64_t* tags; /* Of its rules: parents first, and then in output order. */
    size_t tag_count;
} LmsDerivation;

/* ---- Your features and models ---- */

/* What your functions return. To fail, `return lms->fail("why")`. They run without the GIL, on as
 * many threads as search with them, and must give the same answer whenever they are asked. */
enum { LMS_OK = 0, LMS_NO = 1, LMS_FAILED = -1 };

/* `lms->target` and `lms->source` give its sides. All lasts until your function returns. */
typedef struct {
    size_t arity;
    LmsPlace place; /* `estimate` gets none. */
} LmsEdge;

/* Each function adds to `values`, which start as a 0 for each name. LMS_NO rejects the hypothesis or
 * sentence. Only hypotheses with equal states recombine. All functions but `score` may be NULL. */
typedef struct {
    const char* const* names;
    size_t name_count;
    int (*score)(void* data, const LmsEdge* edge, const uint64_t* children, double* values,
                 uint64_t* state);
    int (*finish)(void* data, uint64_t state, double* values);
    int (*estimate)(void* data, const LmsEdge* edge, double* values);
    void (*release)(void* data);
    void* data;
} LmsFeature;

/* As `lmsearch.seams.NgramEntry`. It arrives with no backoff, NaN for `rest` and both flags set. */
typedef struct {
    float prob, backoff, rest;
    int extends_left, extends_right;
} LmsEntry;

/* A backoff model. `lookup` returns LMS_NO for an n-gram that it lacks. Every word id needs an
 * entry, and so do the prefix and the suffix of every n-gram. `release` may be NULL. */
typedef struct {
    int order;
    const LmsText* words;
    size_t word_count;
    int (*lookup)(void* data, const uint32_t* ngram, size_t length, LmsEntry* entry);
    void (*release)(void* data);
    void* data;
} LmsBackend;

/* ---- The functions ---- */

typedef struct {
    /* GIL. Of an ls.LanguageModel or an ls.MappedModel. */
    LmsScorer* (*open_scorer)(PyObject* model);
    void (*close_scorer)(LmsScorer* scorer); /* GIL. */
    /* LMS_UNKNOWN_ID if the model lacks the word. */
    ptrdiff_t (*word_id)(LmsScorer* scorer, LmsText word);
    /* Puts a word after `state`, and adds its score to `score`. To score a sentence from left to
     * right, append LMS_START_ID to the state of no words, then the words, then LMS_END_ID. */
    int (*append)(LmsScorer* scorer, LmsState* state, size_t word, double* score);
    /* Puts a fragment after `state`, and adds to `score` what that changes: not its own score. */
    int (*join)(LmsScorer* scorer, LmsState* state, LmsState after, double* score);

    /* GIL. Until the chart is closed, on the same thread, Python's calls on it wait or fail. */
    LmsChart* (*open_chart)(PyObject* chart);
    void (*close_chart)(LmsChart* chart); /* GIL. */
    /* Rules that have the same gaps. It returns the bundle's number. */
    ptrdiff_t (*add_bundle)(LmsChart* chart, const LmsRule* rules, size_t count);
    /* Makes a cell from competing edges, searches it and returns its number. `place` may be NULL. */
    ptrdiff_t (*fill)(LmsChart* chart, const LmsApplication* edges, size_t count,
                      const LmsPlace* place);
    /* A cell's hypotheses, best first. Like `derivation`, it returns LMS_NO past the last. */
    int (*hypothesis)(LmsChart* chart, size_t cell, size_t rank, LmsHypothesis* found);
    /* Takes a cell's hypotheses as whole sentences, for `derivation` to list, best first. */
    int (*finish)(LmsChart* chart, size_t root);
    int (*derivation)(LmsChart* chart, size_t rank, LmsDerivation* found);
    PyObject* (*cell)(LmsChart* chart, size_t cell); /* GIL. An ls.Cell, for Python to go on with. */

    /* GIL. What `features=` and `ls.LanguageModel` take. Once it is made, it owns `data`. */
    PyObject* (*feature)(const LmsFeature* feature);
    PyObject* (*backend)(const LmsBackend* backend);
    int (*target)(const LmsEdge* edge, LmsSide* side);
    int (*source)(const LmsEdge* edge, LmsSide* side); /* Empty if its rule has none. */
    /* Gives the cause of your function's failure, and returns LMS_FAILED. */
    int (*fail)(const char* cause);
} LmsApi;

/* GIL. It fails with an ImportError if lmsearch has another version of this interface. */
static inline const LmsApi* lms_import(void) {
    PyObject* module = PyImport_ImportModule("lmsearch._c_interface");
    PyObject* table = module ? PyObject_CallMethod(module, "table_for", "i", LMS_VERSION) : NULL;
    const LmsApi* api = table ? (const LmsApi*)PyCapsule_GetPointer(table, "lmsearch.h") : NULL;
    Py_XDECREF(table);
    Py_XDECREF(module);
    return api;
}

#endif
