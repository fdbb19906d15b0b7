#include "llvm_mode/pass/flow_graph.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace mobfuzz
{

constexpr size_t LITERAL_MAX_BYTES = 64;

/* Code, and the tables that may lead to some. */
static void for_each_symbol(Value *value, function_ref<void(GlobalValue &)> visit)
{
    if (auto *global = dyn_cast<GlobalValue>(value)) {
        auto *variable = dyn_cast<GlobalVariable>(global);
        if (!variable || !variable->hasInitializer() ||
            !isa<ConstantData>(variable->getInitializer()))
            visit(*global);
    } else if (isa<ConstantAggregate, ConstantExpr>(value)) {
        for (Value *part : cast<Constant>(value)->operands())
            for_each_symbol(part, visit);
    }
}

unsigned FlowGraph::symbol(const GlobalValue &global)
{
    return record.symbol(global.getValueType()->isFunctionTy() ? NODE_FUNCTION : NODE_DATA,
                         global.getName(), !global.hasLocalLinkage());
}

void FlowGraph::link(link_kind kind, BasicBlock *from, unsigned to, unsigned detail)
{
    if (links.insert({ kind, node_of.lookup(from), to, detail }).second)
        record.add_link(kind, node_of.lookup(from), to, detail);
}

/* For code that was inlined from a system header, the user's own line that called it. */
unsigned FlowGraph::place_of(const Instruction &instruction)
{
    /* One that the optimiser has merged has no line, but its neighbours may. */
    const DILocation *location = instruction.getDebugLoc();
    for (const Instruction *other = &instruction; other && (!location || !location->getLine());
         other = other->getPrevNode())
        if (other->getDebugLoc() && !isa<DbgInfoIntrinsic>(other))
            location = other->getDebugLoc();
    while (location && location->getInlinedAt() &&
           (location->getLine() == 0 || location->getFilename().contains("/include/c++/") ||
            location->getFilename().contains("/usr/include/")))
        location = location->getInlinedAt();
    return record.place(location, *instruction.getFunction());
}

/* Setting a flag in a word counts as storing a constant. */
static link_kind setting_of(Value *value)
{
    if (match(value, m_Zero()))
        return LINK_SET_ZERO;
    return isa<Constant>(value) || match(value, m_Or(m_Value(), m_ConstantInt()))
               ? LINK_SET_CONSTANT
               : LINK_SET;
}

void FlowGraph::add_write(Instruction &writer, Value *address, link_kind kind)
{
    /* The optimiser joins the stores of several cases into one. */
    if (auto *phi = dyn_cast<PHINode>(address)) {
        for (Use &choice : phi->incoming_values())
            if (isa<Constant>(choice))
                add_write(*phi->getIncomingBlock(choice)->getTerminator(), choice, kind);
    }
    if (std::optional<Variable> variable = variable_at(address, writer))
        link(kind, writer.getParent(),
             record.symbol(NODE_DATA, variable->name, variable->is_shared), place_of(writer));
}

void FlowGraph::add_call(CallBase &call)
{
    unsigned constants = 0;
    for (Use &argument : call.args()) {
        if (isa<Constant>(argument))
            constants |= source_parameter(call.getArgOperandNo(&argument));
        if (isa<Constant>(argument) && argument->getType()->isPointerTy())
            add_write(call, argument, LINK_SET);
    }
    auto *callee = dyn_cast<GlobalValue>(call.getCalledOperand()->stripPointerCasts());
    if (callee && !isa<IntrinsicInst>(call))
        link(LINK_CALL, call.getParent(), symbol(*callee), constants);
}

void FlowGraph::add_instruction(Instruction &instruction)
{
    BasicBlock *block = instruction.getParent();
    for (const DILocation *at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
        if (at->getLine() > 0)
            link(LINK_HOLD, block, record.place(at, *block->getParent()));

    auto *call = dyn_cast<CallBase>(&instruction);
    for (Use &operand : call ? call->args() : instruction.operands())
        for_each_symbol(operand,
                        [&](GlobalValue &global) { link(LINK_REFER, block, symbol(global)); });
    if (call)
        add_call(*call);
    if (auto *store = dyn_cast<StoreInst>(&instruction))
        add_write(*store, store->getPointerOperand(), setting_of(store->getValueOperand()));
}

/* A mere copy does not count as setting it, since the branch has the origins of that. */
unsigned FlowGraph::local(Instruction &variable)
{
    if (node_of.count(&variable))
        return node_of[&variable];
    unsigned node = node_of[&variable] = record.add_node(NODE_DATA);
    auto add = [&](Value *value, Instruction &writer) {
        if (isa<Constant, BinaryOperator>(value))
            link(setting_of(value), writer.getParent(), node, place_of(writer));
    };
    if (auto *phi = dyn_cast<PHINode>(&variable)) {
        for (Use &value : phi->incoming_values())
            add(value, *phi->getIncomingBlock(value)->getTerminator());
        return node;
    }
    for (User *user : variable.users())
        if (auto *store = dyn_cast<StoreInst>(user))
            add(store->getValueOperand(), *store);
    return node;
}

void FlowGraph::add_branch(Instruction &terminator)
{
    std::optional<Condition> condition = condition_of(terminator);
    if (!condition)
        return;
    BasicBlock *block = terminator.getParent();
    for (const Variable &variable : condition->variables)
        link(LINK_TEST, block, record.symbol(NODE_DATA, variable.name, variable.is_shared));
    for (Instruction *variable : condition->locals)
        link(LINK_TEST, block, local(*variable));
    for (CallBase *call : condition->calls)
        if (Function *callee = call->getCalledFunction())
            link(LINK_TEST, block, symbol(*callee));

    /* The branch has the line of the "&&" or the "if", and its test that of the operands. */
    auto *test = dyn_cast<CmpInst>(condition->test);
    bool has_line = test && test->getDebugLoc() && test->getDebugLoc().getLine() > 0;
    branches.push_back(
        { node_of.lookup(block), place_of(has_line ? *test : terminator), *condition });
}

void FlowGraph::add_function(Function &function, const BlockProofs &proofs)
{
    node_of.clear();
    links.clear();
    for (BasicBlock &block : function) {
        BlockProof proof = proofs.lookup(&block);
        node_of[&block] = proof.kind == NODE_COUNTED ? record.add_counted_block(proof.counter)
                                                     : record.add_node(proof.kind);
    }
    BasicBlock *entry = &function.getEntryBlock();
    record.add_link(LINK_FLOW, symbol(function), node_of.lookup(entry));
    if (!function.getSubprogram())
        link(LINK_HOLD, entry, record.place(nullptr, function));

    for (BasicBlock &block : function) {
        for (BasicBlock *next : successors(&block))
            link(LINK_FLOW, &block, node_of.lookup(next));
        for (Instruction &instruction : block)
            if (!is_instrumentation(instruction) && !isa<PHINode, DbgInfoIntrinsic>(instruction) &&
                !instruction.isLifetimeStartOrEnd())
                add_instruction(instruction);
        add_branch(*block.getTerminator());
    }
}

/* Of a global variable, or of the function that returned the value, with "()". */
static std::string name_of(Value *subject)
{
    if (auto *call = dyn_cast<CallBase>(subject); call && call->getCalledFunction())
        return isa<IntrinsicInst>(call) ? "" : (call->getCalledFunction()->getName() + "()").str();
    auto *load = dyn_cast<LoadInst>(subject);
    auto *global = load ? dyn_cast<GlobalVariable>(load->getPointerOperand()) : nullptr;
    return global ? global->getName().str() : "";
}

/* As in getenv("HOME") or strcmp(word, "-v"). */
static StringRef literal_of(const Condition &condition)
{
    StringRef text;
    for (CallBase *call : condition.calls)
        for (Value *argument : call->args())
            if (argument->getType()->isPointerTy() && getConstantStringInfo(argument, text))
                return text.take_front(LITERAL_MAX_BYTES);
    return "";
}

void FlowGraph::add_ways(const LoggedSites &sites)
{
    for (const auto &[block, place, condition] : branches) {
        auto site = sites.find(condition.subject);
        std::string name = name_of(condition.subject);
        bool is_readable = name.rfind("_Z", 0) != 0;
        for (const Way &way : condition.ways)
            record.add_way({ block, node_of.lookup(way.to), place, way.needs, way.low, way.high,
                             condition.subject->getType()->getScalarSizeInBits(),
                             record.text(is_readable ? name : ""),
                             record.text(literal_of(condition)),
                             site == sites.end() ? NO_SITE : site->second + 1, condition.sources });
    }
    branches.clear();
}

void FlowGraph::write(Module &module, const Chunks &chunks)
{
    for (GlobalVariable &table : module.globals()) {
        if (table.hasInitializer())
            for_each_symbol(table.getInitializer(), [&](GlobalValue &member) {
                record.add_link(LINK_REFER, symbol(table), symbol(member));
            });
    }
    for (GlobalAlias &alias : module.aliases())
        if (auto *function = dyn_cast_or_null<Function>(alias.getAliaseeObject()))
            record.add_link(LINK_FLOW, symbol(alias), symbol(*function));
    record.write(module, chunks);
}

} // namespace mobfuzz
