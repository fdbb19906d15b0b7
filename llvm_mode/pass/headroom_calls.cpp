#include "llvm_mode/pass/headroom_calls.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace mobfuzz
{

/* A letter for the result, 'a' if it is a new block, and then one for each leading parameter: a
 * buffer, a factor of the length (n), a text, a freed block, or '-' for anything else. */
static const struct {
    const char *roles;
    const char *names;
} SIGNATURES[] = {
    { "-bbn", "memcpy memmove mempcpy bcopy __memcpy_chk __memmove_chk __mempcpy_chk" },
    { "-b-n", "memset strncpy stpncpy __memset_chk __strncpy_chk __stpncpy_chk __fgets_chk" },
    { "-bn", "bzero explicit_bzero fgets fgets_unlocked" },
    { "-bnn", "fread fread_unlocked fwrite fwrite_unlocked" },
    { "-b-nn", "__fread_chk" },
    { "--bn", "read pread pread64 recv recvfrom write pwrite pwrite64 send gzread __read_chk" },
    { "-t", "strcpy stpcpy strcat strncat sprintf vsprintf __strcpy_chk __stpcpy_chk __strcat_chk "
            "__strncat_chk __sprintf_chk __vsprintf_chk" },
    { "an", "malloc valloc _Znwm _Znam _ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t "
            "_ZnwmSt11align_val_t _ZnamSt11align_val_t" },
    { "ann", "calloc" },
    { "a-n", "aligned_alloc memalign" },
    { "afn", "realloc" },
    { "afnn", "reallocarray" },
    { "-f", "free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t _ZdaPvSt11align_val_t "
            "_ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t" },
};

static StringRef roles_of(StringRef name)
{
    for (const auto &signature : SIGNATURES) {
        for (StringRef rest = signature.names; !rest.empty(); rest = rest.split(' ').second) {
            if (rest.split(' ').first == name)
                return signature.roles;
        }
    }
    return "";
}

/* A program may have a function of its own by one of these names. */
static bool fits(const CallBase &call, StringRef roles)
{
    if (roles.empty() || call.arg_size() < roles.size() - 1 ||
        (roles[0] == 'a' && !call.getType()->isPointerTy()))
        return false;
    for (unsigned i = 1; i < roles.size(); i++) {
        Type *type = call.getArgOperand(i - 1)->getType();
        if (roles[i] != '-' && !(roles[i] == 'n' ? type->isIntegerTy() : type->isPointerTy()))
            return false;
    }
    return true;
}

static StringRef allocator_shaped_like(const CallBase &call)
{
    for (StringRef name : { "malloc", "calloc", "realloc", "free" }) {
        StringRef roles = roles_of(name);
        if (fits(call, roles) && call.arg_size() == roles.size() - 1 &&
            (roles[0] == 'a' || call.getType()->isVoidTy()))
            return name;
    }
    return "";
}

static StringRef callee_name(const CallBase &call)
{
    if (isa<MemIntrinsic>(call))
        return isa<MemTransferInst>(call) ? "memcpy" : "memset";
    return call.getCalledOperand()->stripPointerCasts()->getName();
}

MemoryCall memory_call(CallBase &call)
{
    MemoryCall known;
    if (call.isIndirectCall())
        known.presumed_callee = allocator_shaped_like(call);
    StringRef roles = roles_of(call.isIndirectCall() ? known.presumed_callee : callee_name(call));
    if (!fits(call, roles))
        return {};

    known.allocates = roles[0] == 'a';
    for (unsigned i = 1; i < roles.size(); i++) {
        Value *argument = call.getArgOperand(i - 1);
        if (roles[i] == 'n')
            known.factors.push_back(argument);
        else if (roles[i] == 'b')
            known.buffers.push_back(argument);
        else if (roles[i] == 't')
            known.text = argument;
        else if (roles[i] == 'f')
            known.freed = argument;
    }
    return known;
}

} // namespace mobfuzz
