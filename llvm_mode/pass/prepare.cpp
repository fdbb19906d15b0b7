#include "llvm_mode/pass/prepare.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "llvm_mode/pass/operand_library.h"

using namespace llvm;

namespace mobfuzz
{

static const char EXCLUDED[] = "mobfuzz-no-probes";

bool wants_probes(const Function &function)
{
    return !function.isDeclaration() && !function.hasFnAttribute(EXCLUDED) &&
           !function.hasFnAttribute(Attribute::Naked) &&
           !function.hasFnAttribute(Attribute::NoSanitizeCoverage);
}

void exclude_from_probes(Function &function)
{
    function.addFnAttr(EXCLUDED);
}

/* As in clang, a function must be allowed both by its file and by its name. */
static bool clang_lists_permit(const Function &function, const Settings &settings)
{
    auto permit = [&](StringRef kind, StringRef name) {
        const auto &allowed = settings.clang_allowed, &ignored = settings.clang_ignored;
        return (!allowed || allowed->inSection("coverage", kind, name)) &&
               (!ignored || !ignored->inSection("coverage", kind, name));
    };
    return permit("src", function.getParent()->getSourceFileName()) &&
           permit("fun", function.getName());
}

static bool lists_permit(const Function &function, const Settings &settings)
{
    if (!clang_lists_permit(function, settings) ||
        (settings.denied && settings.denied->matches(function)))
        return false;
    return !settings.allowed || settings.allowed->matches(function);
}

/* Probes go in after inlining, when a listed function could have become part of an unlisted one. */
static void forbid_inlining_across_lists(Function &caller)
{
    for (Instruction &instruction : instructions(caller)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        Function *callee = call ? call->getCalledFunction() : nullptr;
        if (callee && !callee->isDeclaration() && !call->hasFnAttr(Attribute::AlwaysInline) &&
            wants_probes(*callee) != wants_probes(caller))
            call->addFnAttr(Attribute::NoInline);
    }
}

static void apply_lists(Module &module, const Settings &settings)
{
    for (Function &function : module) {
        if (wants_probes(function) && !lists_permit(function, settings))
            exclude_from_probes(function);
    }
    for (Function &function : module)
        forbid_inlining_across_lists(function);
}

/* Our harness driver needs the same hook: see runtime/harness.h. A weak one loses to ours. */
static void share_print_hook(Module &module)
{
    Function *hook = module.getFunction("__sanitizer_on_print");
    if (!hook || hook->isDeclaration() || !hook->hasExternalLinkage())
        return;
    IRBuilder<> builder(&*hook->getEntryBlock().getFirstInsertionPt());
    builder.CreateCall(module.getOrInsertFunction("__mobfuzz_on_print", builder.getVoidTy()));
    auto *mark = cast<GlobalVariable>(
        module.getOrInsertGlobal("__mobfuzz_has_print_hook", builder.getInt8Ty()));
    mark->setInitializer(builder.getInt8(1));
    mark->setLinkage(GlobalValue::WeakAnyLinkage);
    mark->setVisibility(GlobalValue::HiddenVisibility);
}

void prepare_module(Module &module, const Settings &settings)
{
    apply_lists(module, settings);
    share_print_hook(module);

    /* The loader may call a resolver before it has relocated the pointers in our chunks. */
    for (GlobalIFunc &ifunc : module.ifuncs()) {
        if (Function *resolver = ifunc.getResolverFunction())
            exclude_from_probes(*resolver);
    }

    /* Otherwise nested tests are merged into one branch, which leaves no steps to climb. */
    for (Function &function : module) {
        if (wants_probes(function))
            function.addFnAttr(Attribute::OptForFuzzing);
    }

    for (Function &function : module) {
        if (settings.cmp && wants_probes(function))
            keep_library_calls(function);
    }

    /* Loop rotation would copy the call, and give the first input edges that no other has. */
    if (Function *loop = module.getFunction("__afl_persistent_loop"))
        loop->addFnAttr(Attribute::NoDuplicate);
}

} // namespace mobfuzz
