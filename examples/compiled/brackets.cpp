// A feature in C++: it counts the round brackets that a translation leaves without a partner.

#include <lmsearch.h>

#include <algorithm>

namespace {

const LmsApi* lms;

enum { UNCLOSED, UNOPENED };
const char* const NAMES[] = {"Unclosed", "Unopened"};

// What is left of some words' brackets once the pairs are gone: ")))((" has 3 and 2.
struct Loose {
    uint32_t closing = 0, opening = 0;

    static Loose of(uint64_t state) { return {uint32_t(state >> 32), uint32_t(state)}; }
    uint64_t state() const { return uint64_t(closing) << 32 | opening; }

    void append(Loose next) {
        const uint32_t pairs = std::min(opening, next.closing);
        closing += next.closing - pairs;
        opening += next.opening - pairs;
    }
};

bool is(const LmsSymbol& symbol, char bracket) {
    return symbol.kind == LMS_WORD && symbol.word.size == 1 && symbol.word.start[0] == bracket;
}

int score(void*, const LmsEdge* edge, const uint64_t* children, double*, uint64_t* state) {
    LmsSide target;
    if (lms->target(edge, &target)) return LMS_FAILED;
    Loose loose;
    for (size_t i = 0; i < target.size; ++i) {
        const LmsSymbol& symbol = target.symbols[i];
        loose.append(symbol.kind >= 0 ? Loose::of(children[symbol.kind])
                                      : Loose{is(symbol, ')'), is(symbol, '(')});
    }
    *state = loose.state();
    return LMS_OK;
}

int finish(void*, uint64_t state, double* values) {
    values[UNCLOSED] = Loose::of(state).opening;
    values[UNOPENED] = Loose::of(state).closing;
    return LMS_OK;
}

PyObject* make_feature(PyObject*, PyObject*) {
    const LmsFeature feature = {NAMES, 2, score, finish, nullptr, nullptr, nullptr};
    return lms->feature(&feature);
}

PyMethodDef FUNCTIONS[] = {{"feature", make_feature, METH_NOARGS, "For `features=`."}, {}};
PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, "brackets", nullptr, -1, FUNCTIONS};

}  // namespace

PyMODINIT_FUNC PyInit_brackets() {
    lms = lms_import();
    return lms ? PyModule_Create(&MODULE) : nullptr;
}
