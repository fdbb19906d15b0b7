/* Puts a branch's condition into the terms of protocol/graph.h: what each way needs, and where the
 * tested value comes from. */
#ifndef MOBFUZZ_PASS_CONDITIONS_H
#define MOBFUZZ_PASS_CONDITIONS_H

#include <optional>
#include <string>

#include <llvm/IR/Instructions.h>

#include "protocol/graph.h"

namespace mobfuzz
{

/* A global variable or a part of one, or a member of a structure in whatever object. */
struct Variable {
    std::string name;
    bool is_shared;
};

/* Takes the address, and the load, store or call that uses it. */
std::optional<Variable> variable_at(llvm::Value *address, const llvm::Instruction &user);

struct Way {
    llvm::BasicBlock *to;
    relation needs;
    uint64_t low = 0;
    uint64_t high = 0;
};

struct Condition {
    llvm::Value *test;    /* what the terminator is given */
    llvm::Value *subject; /* what that compares */
    llvm::SmallVector<Way, 2> ways;

    /* The origins of the test. */
    llvm::SmallVector<Variable, 1> variables = {};
    llvm::SmallVector<llvm::CallBase *, 1> calls = {};
    llvm::SmallVector<llvm::Instruction *, 1>
        locals = {}; /* phis, and unoptimised code's allocas */
    unsigned sources = 0;
};

/* None if the terminator decides nothing that the program's author wrote. */
std::optional<Condition> condition_of(llvm::Instruction &terminator);

} // namespace mobfuzz

#endif
